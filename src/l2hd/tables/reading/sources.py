"""Text files and workbooks as a stream of rows of text, numbered as a spreadsheet shows them."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from l2hd.errors import L2HDError, require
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
        match = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1.0).best()
        if match is None:
            raise L2HDError(f"{path.name} is not text in a usual encoding. {cure}")
        encoding = match.encoding
        del match
        if encoding == "cp1252":
            notes.append(Note(f"Read as Windows-1252 text. Do names look garbled? {cure}"))
    try:
        with path.open(encoding=encoding, newline="") as file:
            head = [line.lstrip("\ufeff") for line in itertools.islice(file, HEAD_ROWS)]
            lines = itertools.chain(head, file)
            yield from csv.reader(lines, delimiter=_separator(head), skipinitialspace=True)
    except (UnicodeError, LookupError) as error:
        raise L2HDError(f"{path.name} cannot be read as {encoding}. {cure}") from error
    except csv.Error as error:
        raise L2HDError(
            f"{path.name} is not a table ({error}). Look for a quotation mark that is never closed."
        ) from error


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
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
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
    heads = {name: book.get_sheet_by_name(name).to_python(nrows=HEAD_ROWS) for name in names}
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
