"""Loads a table from a file or from a DataFrame."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from l2hd.errors import L2HDError, require
from l2hd.tables import limits
from l2hd.tables.notes import Note, find_name, loosely
from l2hd.tables.reading.columns import FORMULA_GUARD, Typed, as_text, type_columns
from l2hd.tables.reading.grid import find_table
from l2hd.tables.reading.numbers import tidy
from l2hd.tables.reading.sources import sheet_rows, text_rows
from l2hd.tables.reading.table import Table, make_table

OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(
    path: Path,
    target: str,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The file's first bytes decide its format, since exports often carry the wrong suffix."""
    require(path.is_file(), f"There is no file {path}.")
    require(
        path.stat().st_size <= limits.FILE_BYTES,
        f"{path.name} is larger than the limit of {limits.FILE_BYTES / 1e9:g} GB. "
        "Keep the best rows and a random sample of the others.",
    )
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise L2HDError(f"{path} cannot be read: {error.strerror}.") from error
    workbook = magic in (OLD_EXCEL, b"PK\x03\x04")
    require(workbook or sheet is None, f"{path.name} is not a workbook, so it has no sheets.")
    if magic == b"PAR1":
        return from_frame(_read_parquet(path), target, decimal)
    notes: list[Note] = []
    rows = sheet_rows(path, sheet, target, notes) if workbook else text_rows(path, encoding, notes)
    header, cells, numbers = find_table(rows, target, notes)
    if header is None:
        notes.append(Note("There is no header row, so the columns are named by their place."))
    names = column_names(header or [""] * len(cells))
    named = {
        name: column
        for name, column, title in zip(names, cells, header or [""] * len(cells), strict=True)
        if title or pc.any(pc.not_equal(column, "")).as_py()
    }
    target = _find_target(target, list(named), header)
    return make_table(type_columns(named, numbers, decimal), numbers, target, notes)


def from_frame(frame: pd.DataFrame, target: str, decimal: str | None = None) -> Table:
    require(isinstance(frame, pd.DataFrame), "The table must be a pandas DataFrame.")
    limits.check_shape(*frame.shape)
    require(frame.size, "The table is empty.")
    header = [str(label).strip() for label in frame.columns]
    series = dict(zip(column_names(header), (s for _, s in frame.items()), strict=True))
    target = _find_target(target.strip(), list(series), header)
    numbers = {name: _numbers(column, name == target) for name, column in series.items()}
    texts = {name: _texts(column) for name, column in series.items() if numbers[name] is None}
    columns = type_columns(texts, frame.index, decimal)
    for name in texts:
        if isinstance(series[name].dtype, pd.CategoricalDtype) and name != target:
            columns[name] = Typed(text=as_text(texts[name]))
    columns = {name: columns.get(name) or Typed(numbers[name]) for name in series}
    return make_table(columns, frame.index, target, [])


def column_names(header: list[str]) -> list[str]:
    """A different, non-empty name for each column."""
    names: list[str] = []
    seen = Counter[str]()
    for place, title in enumerate(header, 1):
        title = " ".join(unicodedata.normalize("NFC", title).split()) or f"column_{place}"
        title = re.sub(FORMULA_GUARD, r"\1", title)
        seen[title] += 1
        names.append(title if seen[title] == 1 else f"{title} (column {place})")
    return names


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(path)
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        frame = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise L2HDError(f"{path.name} is a damaged Parquet file ({error}).") from error
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _numbers(column: pd.Series, is_target: bool) -> np.ndarray | None:
    if not types.is_any_real_numeric_dtype(column) and not (is_target and column.dtype == bool):
        return None
    if str(column.dtype).lower().startswith("float32"):
        # By way of text, a single-precision 0.1 becomes 0.1 and not 0.10000000149.
        as_typed = pa.array(column).cast(pa.string()).cast(pa.float64())
        return as_typed.to_numpy(zero_copy_only=False)
    return tidy(column.to_numpy(np.float64, na_value=np.nan))


def _texts(column: pd.Series) -> pa.ChunkedArray:
    texts = pa.array(column.astype("string").fillna(""), pa.string())
    return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


def _find_target(target: str, names: list[str], header: list[str] | None) -> str:
    """By name, or else by place: a number from 1, `first` or `last`."""
    places = {str(place): name for place, name in enumerate(names, 1)}
    places |= {"first": names[0], "last": names[-1], "-1": names[-1]}
    if loosely(target) not in map(loosely, names):
        require(
            header is not None or loosely(target) in places,
            f"The table has no header row, so no column is called '{target}'. Give the target by "
            f"its place: --target last, or a number from 1 to {len(names)}.",
        )
        target = places.get(loosely(target), target)
    target = find_name(target, names)
    require(
        (header or []).count(target) < 2,
        f"Several columns are called '{target}'. Rename all but the one to optimise.",
    )
    return target
