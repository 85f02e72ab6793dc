"""The sizes beyond which a table is refused."""

from l2hd.errors import require

FILE_BYTES = 1_000_000_000
ROWS = 2_000_000
COLUMNS = 2_000
# Rows × columns, where each varying position of a sequence counts as a column.
CELLS = 60_000_000
# A number is one feature; a category or a varying position is one for each level or letter.
FEATURES = 25_000
LEVELS = 2_000
MAGNITUDE = 1e100
FEWEST_RESULTS = 5


def check_shape(rows: int, columns: int) -> None:
    cure = "Keep the best rows and a random sample of the others."
    require(rows <= ROWS, f"The table has more than {ROWS:,} rows, which is the limit. {cure}")
    require(
        columns <= COLUMNS,
        f"The table has {columns:,} columns, and the limit is {COLUMNS:,}. "
        "Keep the columns that you can set.",
    )
    check_cells(rows, columns)


def check_cells(rows: int, columns: int) -> None:
    require(
        rows * columns <= CELLS,
        f"The table holds more than {CELLS:,} values, which is the limit (each varying position of "
        f"a sequence is one value). Keep at most {CELLS // max(columns, 1):,} rows: "
        "the best, and a random sample of the others.",
    )
