"""Tables as files in which text stays text, whatever a spreadsheet would make of it."""

import io
import re
from typing import Any

import pandas as pd

FORMULA = re.compile(r"\s*[-=+@]")
HARMLESS = re.compile(r"[-+]|[-+]?[\d.]+(e[-+]?\d+)?%?", re.IGNORECASE)


def formula_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """For CSV files: an apostrophe before any text that a spreadsheet would run."""

    def guard(cell: Any) -> Any:
        risky = isinstance(cell, str) and FORMULA.match(cell) and not HARMLESS.fullmatch(cell)
        return f"'{cell}" if risky else cell

    return frame.apply(lambda c: c if c.dtype.kind in "iuf" else c.map(guard)).rename(columns=guard)


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    if suffix == ".parquet":
        return frame.to_parquet(index=False)
    if suffix == ".xlsx":
        return _workbook(frame)
    text = formula_safe(frame).to_csv(index=False, sep="\t" if suffix == ".tsv" else ",")
    # Without a byte-order mark, Excel garbles anything beyond ASCII.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _workbook(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    sheet = book.worksheets[0]
    for row, values in enumerate(
        [tuple(frame.columns), *frame.itertuples(index=False, name=None)], 1
    ):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("", value)).data_type = "s"
            elif not pd.isna(value):
                sheet.cell(row, column, value)
    book.save(file := io.BytesIO())
    return file.getvalue()
