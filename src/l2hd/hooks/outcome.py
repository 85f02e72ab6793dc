"""Collects what a run made, for the other hooks and for callers."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import AbstractVersionedDataset, DataCatalog
from kedro.pipeline import Node, Pipeline


@dataclass
class Outcome:
    """`outputs` holds the datasets that no node reads. `marks` is each entry's `l2hd` metadata."""

    outputs: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    marks: dict[str, dict[str, Any]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    reused: dict[str, str] = field(default_factory=dict)
    run_id: str | None = None


class OutcomeHook:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._started: dict[str, float] = {}

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        self._catalog, self._final = catalog, pipeline.outputs()

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self._started[node.name] = time.perf_counter()

    @hook_impl(tryfirst=True)
    def after_node_run(self, node: Node) -> None:
        self._outcome.seconds[node.name] = time.perf_counter() - self._started[node.name]

    @hook_impl(tryfirst=True)
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        dataset = self._catalog[dataset_name]
        marks = (getattr(dataset, "metadata", None) or {}).get("l2hd", {})
        self._outcome.marks[dataset_name] = marks
        if dataset_name in self._final or marks.get("show"):
            self._outcome.outputs[dataset_name] = data
        if isinstance(dataset, AbstractVersionedDataset) and dataset.exists():
            self._outcome.files[dataset_name] = Path(dataset._get_load_path())
