"""The benchmark's parameters. conf/base/parameters_benchmark.yml describes them."""

from dataclasses import dataclass, field
from typing import Any

from l2hd.errors import require
from l2hd.methods.registry import BASELINES, CONTROLS, L2HD, check_method_name
from l2hd.project.validation import check_names
from l2hd.tasks.listing import check_name

# `kedro run --params` splits at every comma, so a list can also be typed with spaces.
Names = tuple[str, ...] | str
MAX_SEEDS = 1000


def listed(names: Names) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names.split() if isinstance(names, str) else names))


def check_tasks_and_seeds(tasks: Names, *seed_counts: int) -> None:
    require(listed(tasks), "Name at least one task.")
    for task in listed(tasks):
        check_name(task)
    for count in seed_counts:
        require(1 <= count <= MAX_SEEDS, f"seeds must be from 1 to {MAX_SEEDS}, not {count}.")


@dataclass(frozen=True)
class Benchmark:
    tasks: Names = ("tfbind8", "tfbind10", "ant-builtin", "dkitty-builtin")
    methods: Names = (L2HD, *BASELINES, *CONTROLS)
    seeds: int = 8
    seeds_for: dict[str, int] = field(default_factory=dict)
    method_settings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_tasks_and_seeds(self.tasks, self.seeds, *self.seeds_for.values())
        methods = listed(self.methods)
        require(methods, "Name at least one method.")
        for method in methods:
            check_method_name(method)
        check_names(self.seeds_for, methods, "benchmark.seeds_for.")
        check_names(self.method_settings, set(methods) - {L2HD}, "benchmark.method_settings.")


@dataclass(frozen=True)
class Execution:
    """Where and whether cells run. None of this changes a cell's result."""

    workers: int | None = None
    scheduler: str | None = None
    patience: float = 600
    finished_only: bool = False
    any_code: bool = False

    def __post_init__(self) -> None:
        require(self.workers is None or self.workers > 0, "workers must be at least 1.")
        require(self.patience > 0, "patience must be positive.")
        require(
            not (self.workers and self.scheduler),
            "Give workers or scheduler, not both: a scheduler has its own workers.",
        )
