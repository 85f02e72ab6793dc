"""The kinds of file in the catalog."""

import base64
import html
import json
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, NewType

import pandas as pd

from l2hd.datasets.base import AtomicDataset
from l2hd.datasets.records import read_record, write_record

# kedro-viz picks a viewer by the name of `preview`'s return type.
TablePreview = NewType("TablePreview", dict)
JSONPreview = NewType("JSONPreview", str)
ImagePreview = NewType("ImagePreview", str)
HTMLPreview = NewType("HTMLPreview", str)

PREVIEW_ROWS = 10
JSON_FORMAT = 1


class RecordDataset(AtomicDataset):
    """Our dataclasses, tables and arrays, as a checksummed safetensors file."""

    def read(self, path: Path) -> Any:
        return read_record(path)

    def write(self, data: Any, path: Path) -> None:
        write_record(data, path)

    def preview(self) -> TablePreview:
        data = self.load()
        if isinstance(data, pd.DataFrame):
            return _table_preview(data)
        if hasattr(data, "summary"):
            return _table_preview(data.summary())
        # The record's own table, beside the arrays that have one value for each of its rows.
        parts = {field.name: getattr(data, field.name) for field in fields(data)}
        table = next(part for part in parts.values() if isinstance(part, pd.DataFrame))
        columns = {k: v for k, v in parts.items() if getattr(v, "shape", ()) == (len(table),)}
        return _table_preview(table.assign(**columns))


class TableDataset(AtomicDataset):
    """A CSV file, for people. Later nodes should read a record, which keeps the types."""

    def read(self, path: Path) -> pd.DataFrame:
        return pd.read_csv(path, keep_default_na=False, na_values=[""])

    def write(self, data: pd.DataFrame, path: Path) -> None:
        data.to_csv(path, index=False)

    def preview(self) -> TablePreview:
        return _table_preview(self.load())


class JSONDataset(AtomicDataset):
    """A dictionary or a dataclass, with a `format` key added. It is read back as a dictionary."""

    def read(self, path: Path) -> Any:
        return json.loads(path.read_bytes())

    def write(self, data: Any, path: Path) -> None:
        plain = asdict(data) if is_dataclass(data) and not isinstance(data, type) else data
        path.write_text(json.dumps({"format": JSON_FORMAT, **plain}, indent=2) + "\n")

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


class FigureDataset(AtomicDataset):
    """A Matplotlib figure as a PNG file. It is read back as the file's bytes."""

    def read(self, path: Path) -> bytes:
        return path.read_bytes()

    def write(self, data: Any, path: Path) -> None:
        data.savefig(path, format="png", dpi=120)

    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self.load()).decode())


class TextDataset(AtomicDataset):
    def read(self, path: Path) -> str:
        return path.read_text("utf-8")

    def write(self, data: str, path: Path) -> None:
        path.write_text(data, "utf-8")

    def preview(self) -> HTMLPreview:
        return HTMLPreview(f"<pre>{html.escape(self.load()[:4000])}</pre>")


def _table_preview(table: pd.DataFrame) -> TablePreview:
    named = table.index.name or not pd.api.types.is_integer_dtype(table.index)
    head = table.head(PREVIEW_ROWS).reset_index(drop=not named)
    return TablePreview(json.loads(head.to_json(orient="split", double_precision=4)))
