"""Finished and failed cells, a JSON file each: what a benchmark resumes from."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from l2hd.atomic import replacing
from l2hd.evaluation.comparison import Measurement
from l2hd.pipelines.benchmark.cells import Cell
from l2hd.project.context import slug

FORMAT = 1


class CellStore:
    def __init__(self, project: Path) -> None:
        self.project = project

    def find(self, cell: Cell, any_code: bool = False) -> Measurement | None:
        """A result if there is one, else a failure; today's code before the newest other."""
        found = [each for each in self._read(cell) if any_code or each.code == cell.code]
        return min(found, key=lambda each: (bool(each.error), each.code != cell.code), default=None)

    def add(self, cell: Cell, measurement: Measurement) -> None:
        record = {"format": FORMAT, "parameters": cell.parameters, "result": asdict(measurement)}
        name = f"{measurement.code}{'.failed' if measurement.error else ''}.json"
        with replacing(self._folder(cell) / name) as path:
            path.write_text(json.dumps(record, default=str))

    def _folder(self, cell: Cell) -> Path:
        names = (slug(cell.task), slug(cell.method), f"seed{cell.seed}", cell.key)
        return self.project.joinpath("data", "cells", *names)

    def _read(self, cell: Cell) -> Iterator[Measurement]:
        files = self._folder(cell).glob("[!.]*.json")
        for path in sorted(files, key=lambda path: -path.stat().st_mtime_ns):
            # A damaged file is a cell to run again.
            with suppress(ValueError, KeyError, TypeError):
                record = json.loads(path.read_bytes())
                if record["format"] == FORMAT:
                    yield Measurement(**record["result"])


class CellStoreDataset(AbstractDataset[None, CellStore]):
    """Hands the store to a node. Cells are added one at a time, so that a killed run loses none."""

    def __init__(self, path: str, metadata: dict[str, Any] | None = None) -> None:
        self._project, self.metadata = Path(path), metadata

    def load(self) -> CellStore:
        return CellStore(self._project)

    def save(self, data: None) -> None:
        raise NotImplementedError("Add cells through the loaded store.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": "data/cells"}
