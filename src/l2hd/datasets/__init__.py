"""Catalog datasets that are written whole or not at all, and that kedro-viz previews."""

from l2hd.datasets.files import FigureDataset, JSONDataset, RecordDataset, TableDataset, TextDataset

__all__ = ["FigureDataset", "JSONDataset", "RecordDataset", "TableDataset", "TextDataset"]
