"""Gives each column of text its type: numbers, or a categorical of clean text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from l2hd.errors import L2HDError
from l2hd.tables.reading.numbers import GAPS, Reading, read_plain, read_written, tidy

# Written before text that a spreadsheet would run, by us as by others.
FORMULA_GUARD = r"^'([-=+@])"


@dataclass(frozen=True)
class Typed:
    """`numbers` is None for text. `text` is None for numbers. A column that mixes them has both."""

    numbers: np.ndarray | None = None
    text: pd.Categorical | None = None
    unit: str = ""


def type_columns(
    columns: dict[str, pa.ChunkedArray], rows: pd.Index, decimal: str | None
) -> dict[str, Typed]:
    plain = {name: read_plain(column) for name, column in columns.items()}
    written = {name: as_text(columns[name]) for name in columns if plain[name] is None}
    readings = {name: _reading(text) for name, text in written.items()}
    if decimal == "," or any(
        r and ("," in r.marks or r.ambiguous.any()) for r in readings.values()
    ):
        # Beside decimal commas, even 1.250 may not be what it seems.
        written |= {name: as_text(columns[name]) for name in columns if name not in written}
        readings |= {name: _reading(written[name]) for name in columns if name not in readings}
    marks = {mark for reading in readings.values() if reading for mark in reading.marks}
    typed = {}
    for name, numbers in plain.items():
        if name not in written and numbers is not None:
            zero_padded = pc.any(pc.match_substring_regex(columns[name][:200], r"^0\d+$")).as_py()
            typed[name] = Typed(tidy(numbers), as_text(columns[name]) if zero_padded else None)
        elif reading := readings[name]:
            mark = decimal or _decimal_mark(name, written[name], reading, marks, rows)
            typed[name] = _mixed(written[name], reading.values(mark), reading.unit)
        else:
            typed[name] = Typed(text=written[name])
    return typed


def as_text(column: pa.ChunkedArray) -> pd.Categorical:
    encoded = pc.dictionary_encode(column).combine_chunks()
    clean = pc.utf8_trim_whitespace(pc.utf8_normalize(encoded.dictionary, "NFC"))
    merged = pc.dictionary_encode(pc.replace_substring_regex(clean, FORMULA_GUARD, r"\1"))
    codes = merged.indices.to_numpy()[encoded.indices.to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(merged.dictionary.to_pandas()))


def _reading(text: pd.Categorical) -> Reading | None:
    """None unless most of the column's different values are numbers."""
    levels = pa.array(text.categories, pa.string())
    for part in (levels[:500], levels):
        reading = read_written(part)
        gaps = text.categories[: len(part)].str.lower().isin(GAPS)
        numbers = ~np.isnan(reading.values("."))
        if not numbers.any() or numbers[~gaps].mean() < 0.5:
            return None
    return reading


def _decimal_mark(
    name: str, text: pd.Categorical, reading: Reading, table_marks: set[str], rows: pd.Index
) -> str:
    for marks in (reading.marks, table_marks):
        if len(marks) == 1:
            return next(iter(marks))
    doubtful = np.flatnonzero(reading.ambiguous & text.categories.str.contains(","))
    if len(doubtful):
        level = doubtful[0]
        raise L2HDError(
            f"Row {rows[text.codes == level][0]}, column '{name}': "
            f"'{text.categories[level]}' could be {reading.point[level]:g} or "
            f"{reading.comma[level]:g}. Give the decimal mark: --decimal . or --decimal ,"
        )
    return "."


def _mixed(text: pd.Categorical, values: np.ndarray, unit: str) -> Typed:
    words = ~text.categories[np.isnan(values)].str.lower().isin(GAPS)
    return Typed(tidy(values)[text.codes], text if words.any() else None, unit)
