"""The ablations' parameters, and the rows of each table."""

from dataclasses import dataclass

from l2hd.errors import L2HDError, require
from l2hd.methods.registry import L2HD
from l2hd.pipelines.benchmark.cells import Variant
from l2hd.pipelines.benchmark.settings import Names, check_tasks_and_seeds, listed
from l2hd.project.launch import Parameters
from l2hd.project.validation import check_names

TITLES = {
    "steps": "Table 2. Gradient steps",
    "starts": "Table 3. Number of starting points",
    "pairing": "Table 4. Pairs without a GP, and one function against many",
    "start_from": "Table 5. Kind of starting points",
    "few_shot": "Table 6. Few-shot",
    "guidance": "Guidance weight",
    "selection": "Selection off (raw) and on (selected)",
    "bridge": "The bridge against a search of the GP",
}
Numbers = tuple[float, ...] | float | str


@dataclass(frozen=True)
class Ablations:
    """conf/base/parameters_ablations.yml describes the fields."""

    tasks: Names = ("tfbind8", "ant-builtin")
    seeds: int = 8
    studies: Names = tuple(TITLES)
    steps: Numbers = (25, 50, 75, 100)
    starts: Numbers = (128, 256, 512, 1024)
    guidance: Numbers = (-1.5, 0, 1, 3)
    few_shot_fraction: float = 0.01

    def __post_init__(self) -> None:
        check_tasks_and_seeds(self.tasks, self.seeds)
        require(listed(self.studies), "Name at least one study.")
        check_names(listed(self.studies), TITLES, "ablations.studies=")
        require(0 < self.few_shot_fraction < 1, "few_shot_fraction must be between 0 and 1.")

    def variants(self, base: Parameters) -> list[Variant]:
        """A sweep always includes the value in `base`."""

        def sweep(name: str, values: Numbers) -> list[tuple[str, str, Parameters]]:
            return [(f"{v:g}", L2HD, {name: v}) for v in sorted({*_numbers(values), base[name]})]

        def choices(name: str, *values: str) -> list[tuple[str, str, Parameters]]:
            return [(value, L2HD, {name: value}) for value in values]

        def methods(*names: str, **changes: float) -> list[tuple[str, str, Parameters]]:
            return [(name, name, changes) for name in names]

        functions = [
            (f"GP, {n} function{'s' * (n > 1)}", L2HD, {"pairs.pairing": "gp", "kernels.draws": n})
            for n in sorted({1, base["kernels.draws"]})
        ]
        rows = {
            "steps": sweep("pairs.steps", self.steps),
            "starts": sweep("pairs.starts", self.starts),
            "pairing": [*choices("pairs.pairing", "halves", "bins"), *functions],
            "start_from": choices("pairs.start_from", "random", "lowest", "highest"),
            "few_shot": methods("expt", L2HD, labelled_fraction=self.few_shot_fraction),
            "guidance": sweep("adapt.guidance", self.guidance),
            "selection": methods("random-unseen", L2HD),
            "bridge": methods("gp-search", L2HD),
        }
        return [
            Variant(
                label + " (default)" * _is_default(changes, base),
                method,
                self.seeds,
                changes,
                study,
            )
            for study in listed(self.studies)
            for label, method, changes in rows[study]
        ]


def _is_default(changes: Parameters, base: Parameters) -> bool:
    return bool(changes) and changes.items() <= base.items()


def _numbers(values: Numbers) -> tuple[float, ...]:
    if isinstance(values, str):
        try:
            return tuple(map(float, values.split()))
        except ValueError as error:
            raise L2HDError(f"'{values}' is not a list of numbers, as in '25 50'.") from error
    return values if isinstance(values, tuple) else (values,)
