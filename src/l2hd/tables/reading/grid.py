"""Finds the table among rows of text: its header, its body, and the rows that are neither."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from l2hd.errors import L2HDError, require
from l2hd.tables import limits
from l2hd.tables.notes import Note, loosely, rows_named
from l2hd.tables.reading.numbers import GAPS, looks_numeric
from l2hd.tables.reading.sources import HEAD_ROWS

CELLS_PER_CHUNK = 250_000
SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|avg|median|(min|max)(imum)?|std? ?(dev)?|sd|count"
)


def find_table(
    rows: Iterator[list[str]], target: str, notes: list[Note]
) -> tuple[list[str] | None, list[pa.ChunkedArray], pd.Index]:
    """The header if there is one, the columns of text below it, and the rows' numbers."""
    head = [[cell.strip() for cell in row] for row in itertools.islice(rows, HEAD_ROWS)]
    require(any(map(any, head)), "The file is empty.")
    top, named = _top_row(head, target)
    header = head[top] if named else None
    start = _body_start(head, top + 1, notes) if named else top
    width = max(len(head[top]), int(np.median([len(row) for row in head[top:] if any(row)])))
    require(width > 1, "Only one column was found. Separate columns by commas, semicolons or tabs.")
    limits.check_shape(0, width)
    columns = _columns(itertools.chain(head[start:], rows), width, start + 1)
    numbers = np.arange(len(columns[0])) + start + 1
    kept = _data_rows(columns, header, numbers, notes)
    require(kept.any(), "The table has a header but no rows below it.")
    for index in range(0 if kept.all() else width):
        columns[index] = columns[index].filter(kept)
    if header is not None:
        header = header + [""] * (width - len(header))
    return header, columns, pd.Index(numbers[kept])


def _top_row(head: list[list[str]], target: str) -> tuple[int, bool]:
    """The table's first row, and whether it holds names."""
    filled = [sum(map(bool, row)) for row in head]
    usual = np.percentile([count for count in filled if count], 75, method="lower")
    wide = [i for i, count in enumerate(filled) if count >= min(usual, max(2, 0.6 * usual))]
    if not looks_numeric(target):
        naming = [i for i in wide[:50] if loosely(target) in map(loosely, head[i])]
        if naming:
            return max(naming, key=filled.__getitem__), True
    top = next((i for i in wide[:20] if filled[i] >= usual - 1), wide[0])
    first, numeric = head[top], _numeric_columns(head[top + 1 :])
    counts_up = first in ([str(i + base) for i in range(len(first))] for base in (0, 1))
    words = sum(_is_word(first[j]) for j in numeric if j < len(first))
    return top, counts_up or words >= sum(map(looks_numeric, first))


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    columns = itertools.zip_longest(*rows[:25], fillvalue="")
    cells = ([cell for cell in column if loosely(cell) not in GAPS] for column in columns)
    return [j for j, cell in enumerate(cells) if 2 * sum(map(looks_numeric, cell)) > len(cell)]


def _is_word(cell: str) -> bool:
    return loosely(cell) not in GAPS and not looks_numeric(cell)


def _body_start(head: list[list[str]], start: int, notes: list[Note]) -> int:
    """Pass over rows of units or types: they have words wherever the rows below have numbers."""
    numeric = _numeric_columns(head[start + 1 :])
    for row in head[start : start + 3]:
        cells = [row[j] for j in numeric if j < len(row)]
        has_numbers = any(looks_numeric(cell) and not re.search("[a-zA-Z]", cell) for cell in cells)
        if has_numbers or any(map(looks_numeric, cells[:1])) or not any(map(_is_word, cells)):
            break
        # With a lone numeric column, such a row may as well be an experiment that failed.
        if len(numeric) == 1 and all(row) and not re.search(r"[%(\[]|DATA|unit", " ".join(row)):
            break
        start += 1
        notes.append(Note(f"Row {start} was read as part of the header."))
    return start


def _columns(rows: Iterator[list[str]], width: int, first: int) -> list[pa.ChunkedArray]:
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    done = 0
    while chunk := list(itertools.islice(rows, CELLS_PER_CHUNK // width)):
        for offset, row in enumerate(chunk):
            if len(row) != width:
                chunk[offset] = _fit(row, width, first + done + offset)
        cells = pa.array(list(itertools.chain.from_iterable(chunk)), pa.string())
        swallowed = pc.match_substring_regex(cells, r"[,;\t].*[\r\n].*[,;\t].*[\r\n]")
        require(
            not pc.any(swallowed).as_py() or not _holds_rows(cells.filter(swallowed), width),
            f"Row {first + done + pc.index(swallowed, True).as_py() // width} opens a quotation "
            "mark that swallows the rows below it. Close it or remove it.",
        )
        cells = pc.utf8_trim(cells, " \t\r\n\0\xa0\u2009\u202f\u200b\u3000\ufeff")
        for index, column in enumerate(chunks):
            column.append(cells.take(np.arange(index, len(cells), width)))
        done += len(chunk)
        limits.check_shape(done, width)
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _holds_rows(cells: pa.Array, width: int) -> bool:
    lines = (line for cell in cells.to_pylist() for line in cell.splitlines()[1:])
    return any(line.count(mark) == width - 1 for line in lines for mark in ",;\t")


def _fit(row: list[str], width: int, number: int) -> list[str]:
    if row and row[0].startswith("#") and len(row) != width:
        return [""] * width
    if any(cell.strip() for cell in row[width:]):
        raise L2HDError(
            f"Row {number} has {len(row)} cells, but the table has {width} columns. "
            "Put text or numbers that contain the separator in quotation marks."
        )
    return (row + [""] * width)[:width]


def _data_rows(
    columns: list[pa.ChunkedArray], header: list[str] | None, numbers: np.ndarray, notes: list[Note]
) -> np.ndarray:
    """All but blank rows, remarks, repeats of the header, and totals below the table."""
    filled, like_header = np.zeros((2, len(numbers)), int)
    used = 0
    for column, name in itertools.zip_longest(columns, header or []):
        present = pc.not_equal(column, "").to_numpy()
        filled += present
        used += bool(present.any())
        if name:
            like_header += pc.equal(column, name).to_numpy()
    other = (like_header == filled) | ((filled == 1) & (used > 2))
    for row in np.flatnonzero(filled)[:-9:-1]:
        first = next(text for column in columns if (text := column[row].as_py()))
        label = SUMMARY.fullmatch(loosely(first).rstrip(":"))
        is_level = any(pc.sum(pc.equal(column, first)).as_py() > 1 for column in columns[:3])
        remark = filled[row] == 1 and re.search(r"[ `#*]", first)
        if not (other[row] or remark or (label and not is_level)):
            break
        other[row] = True
    if len(skipped := numbers[other & (filled > 0)]):
        notes.append(Note(f"Passed over {rows_named(skipped)}: remarks, totals or headers."))
    return ~other
