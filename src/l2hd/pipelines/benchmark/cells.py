"""From the rows of a table to the runs that fill it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from l2hd.methods.registry import L2HD
from l2hd.methods.settings import AdaptSettings, Settings
from l2hd.pipelines.benchmark.identity import cell_code, cell_pipeline, content_digest
from l2hd.project.launch import Parameters, cell_parameters
from l2hd.project.parameters import BUNDLED
from l2hd.project.validation import flatten
from l2hd.tasks import load_task


@dataclass(frozen=True)
class Variant:
    """A row of a table. `changes` are parameters, by dotted name, that it alone sets."""

    label: str
    method: str
    seeds: int
    changes: Parameters = field(default_factory=dict)
    table: str = ""


@dataclass(frozen=True)
class Cell:
    """One run. `key` stands for its settings and data, and `code` for its source code."""

    task: str
    method: str
    seed: int
    parameters: Parameters
    key: str
    code: str

    @property
    def name(self) -> str:
        return f"{self.task} {self.method} seed {self.seed}"

    def shared_work(self) -> dict[str, str]:
        """Cells with equal values here have the same surrogate, or the same bridge."""

        def of(*groups: str) -> str:
            chosen = {k: v for k, v in self.parameters.items() if k.partition(".")[0] in groups}
            return content_digest(self.task, self.seed, chosen)

        surrogate = ("labelled_fraction", "encoding", "surrogate")
        bridge = {"bridge": of(*surrogate, "kernels", "pairs", "bridge")}
        return {"surrogate": of(*surrogate), **(bridge if self.method == L2HD else {})}


@dataclass(frozen=True)
class Plan:
    """Each variant's cells, seed by seed, so that a partial run is balanced."""

    tasks: tuple[str, ...]
    variants: tuple[Variant, ...]
    entries: tuple[tuple[Variant, Cell], ...]

    @property
    def cells(self) -> list[Cell]:
        """Variants with equal settings share their cells."""
        return list({cell.key: cell for _, cell in self.entries}.values())


def common_parameters(
    settings: Settings,
    preset: str,
    labelled_fraction: float,
    design_bench_data: str | None,
    design_bench_python: str | None,
) -> Parameters:
    """What every cell starts from. Selection is always on: the raw columns do without it."""
    if not settings.select.enabled:
        adapt = replace(settings.adapt, samples=max(settings.adapt.samples, AdaptSettings.samples))
        settings = replace(settings, adapt=adapt, select=replace(settings.select, enabled=True))
    return flatten(settings) | {
        "preset": preset,
        # The random controls are methods here, so no cell need score them as well.
        "controls": False,
        "labelled_fraction": labelled_fraction,
        "design_bench_data": design_bench_data,
        "design_bench_python": design_bench_python,
    }


def make_plan(tasks: tuple[str, ...], variants: Sequence[Variant], common: Parameters) -> Plan:
    """Checks every variant's settings and loads every task, so that mistakes show at once."""
    resolved = [
        cell_parameters(tasks[0], variant.method, 0, *for_launch(common | variant.changes))
        for variant in variants
    ]
    code = cache(lambda task, method: cell_code(task, method).digest())
    shaping = [_shaping(parameters) for parameters in resolved]
    entries = []
    for seed in range(max(variant.seeds for variant in variants)):
        for name in tasks:
            task = load_task(name, seed, common["design_bench_data"], common["design_bench_python"])
            data = content_digest(task.data, task.score_range)
            for variant, parameters, relevant in zip(variants, resolved, shaping, strict=True):
                if seed < variant.seeds:
                    own = {"task": name, "seed": seed}
                    key, method = content_digest(relevant | own, data), variant.method
                    cell = Cell(name, method, seed, parameters | own, key, code(name, method))
                    entries.append((variant, cell))
    return Plan(tasks, tuple(variants), tuple(entries))


def for_launch(parameters: Parameters) -> tuple[Parameters, str | None]:
    """Nested parameters, and the environment that gives their preset."""
    nested: dict[str, Any] = {}
    for name, value in parameters.items():
        *groups, last = name.split(".")
        level = nested
        for group in groups:
            level = level.setdefault(group, {})
        level[last] = value
    return nested, "paper" if nested.pop("preset") == "paper" else None


def _shaping(parameters: Parameters) -> Parameters:
    """Without those of L2HD's settings that no node of this method's pipeline is tagged with."""
    tags = tuple(f"{t}." for node in cell_pipeline(parameters["method"]).nodes for t in node.tags)
    return {
        name: value
        for name, value in parameters.items()
        if name.partition(".")[0] not in BUNDLED["settings"] or f"{name}.".startswith(tags)
    }
