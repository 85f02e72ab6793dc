"""Text files and workbooks as a stream of rows of text, numbered as a spreadsheet shows them."""

import csv
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from l2hd.errors import L2HDError, require
from l2hd.tables import limits
from l2hd.tables.notes import Note, find_name, listing, loosely, typed

HEAD_ROWS = 200
# In order of preference: a comma also turns up inside numbers and names.
SEPARATORS = "\t;|,"
# One odd letter cannot tell code pages apart, so any other has to be named by the user.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
LOOKS_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def text_rows(path: Path, encoding: str | None, notes: list[Note]) -> Iterator[list[str]]:
    cure = "Save it as CSV UTF-8, or name its encoding, as in --encoding cp1251."
    if encoding is None:
        matches = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1.0)
        fitting = [match.encoding for match in matches]
        del matches
        require(fitting, f"{path.name} is not text in a usual encoding. {cure}")
        # Text is never valid UTF-8 by accident, however odd its letters look.
        encoding = "utf_8" if fitting[0] == "cp1252" and "utf_8" in fitting else fitting[0]
        if encoding == "cp1252":
            notes.append(Note(f"Read as Windows-1252 text. Do names look garbled? {cure}"))
    try:
        with path.open(encoding=encoding, newline="") as file:
            head = [line.lstrip("\ufeff") for line in itertools.islice(file, HEAD_ROWS)]
            split = partial(csv.reader, delimiter=_separator(head), skipinitialspace=True)
            width = statistics.median_low([len(row) for row in split(head)] or [0])
            limits.check_shape(_line_count(path) - HEAD_ROWS, width)
            yield from split(itertools.chain(head, file))
    except (UnicodeError, LookupError) as error:
        raise L2HDError(f"{path.name} cannot be read as {encoding}. {cure}") from error
    except csv.Error as error:
        raise L2HDError(
            f"{path.name} is not a table ({error}). Look for a quotation mark that is never closed."
        ) from error


def _line_count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 22), b""))


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines, into the same number of cells."""

    def score(separator: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
        return widths.total() + max(widths.values(), default=0)

    best = max(SEPARATORS, key=score)
    return best if score(best) > 2 or score(" ") <= score(best) else " "


def sheet_rows(
    path: Path, sheet: str | None, target: str, notes: list[Note]
) -> Iterator[list[str]]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(book, sheet, target)
            if len(book.sheet_names) > 1:
                notes.append(Note(f"Read the sheet '{name}'."))
            # OpenDocument files do not tell which cells are merged.
            merges = path.suffix.lower() != ".ods"
            cells = book.get_sheet_by_name(name, load_merged_cells=merges)
            rows = cells.to_python(skip_empty_area=False)
            # A value merged down a column holds for each of its rows.
            for (top, left), (bottom, right) in cells.merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
                    row[left] = rows[top][left]
    except CalamineError as error:
        raise L2HDError(
            f"{path.name} cannot be opened as a workbook ({error}). "
            "Save it again, without a password, or export it as CSV."
        ) from error
    for row in rows:
        yield [_cell_text(cell) for cell in row]


def _choose_sheet(book: CalamineWorkbook, sheet: str | None, target: str) -> str:
    names = book.sheet_names
    if sheet is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        return find_name(sheet if sheet in names else by_number.get(sheet, sheet), names, "sheet")
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    heads = {cells.name: cells.to_python(nrows=HEAD_ROWS) for cells in sheets}
    filled = [name for name in names if heads[name]]
    with_target = [
        name
        for name in filled
        if any(loosely(str(cell)) == loosely(target) for row in heads[name] for cell in row)
    ]
    choices = with_target or filled or names[:1]
    require(
        len(choices) == 1,
        f"The table could be on any of the sheets {listing(choices, 20)}. Choose with --sheet.",
    )
    return choices[0]


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = typed(cell)
    # A stored number is never ambiguous, even beside text with decimal commas.
    return text + "0" if LOOKS_LIKE_THOUSANDS.fullmatch(text) else text
