"""From the parameters in files and on the command line to the values that nodes receive."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any, Literal, get_type_hints

from kedro.pipeline import Pipeline

from l2hd.errors import require
from l2hd.methods.registry import L2HD, check_method_name, get_method
from l2hd.methods.settings import Settings
from l2hd.project.validation import build, check_names, flatten
from l2hd.tasks.listing import check_name


@dataclass(frozen=True)
class Run:
    """What to run. conf/base/parameters.yml describes the fields and holds their defaults."""

    task: str
    method: str
    seed: int
    preset: Literal["default", "paper"]
    labelled_fraction: float
    controls: bool
    design_bench_data: str | None
    design_bench_python: str | None

    def __post_init__(self) -> None:
        check_name(self.task)
        check_method_name(self.method)
        require(0 <= self.seed < 2**32, "'seed' must be between 0 and 4294967295.")
        require(0 < self.labelled_fraction <= 1, "'labelled_fraction' must be in (0, 1].")


# Users type these dataclasses' fields at the top level; nodes get each as `params:run` and so on.
BUNDLES: dict[str, type] = {"run": Run, "settings": Settings}
BUNDLED = {name: [field.name for field in fields(kind)] for name, kind in BUNDLES.items()}
SHARED = {"method_settings", *BUNDLED["run"], *BUNDLED["settings"]}


def resolve(raw: dict[str, Any], declared: Collection[str], pipeline: Pipeline) -> dict[str, Any]:
    """Check the shared parameters and `pipeline`'s own. `declared` are other pipelines' keys."""
    check_names(raw, {*SHARED, *declared})
    values = dict(raw)
    for name, keys in BUNDLED.items():
        values[name] = build(BUNDLES[name], {key: raw[key] for key in keys if key in raw}, "")
        values |= {key: getattr(values[name], key) for key in keys}
    for key, kind in _annotations(pipeline).items():
        if key == "method_settings":
            values[key] = _method_settings(values["run"], raw.get(key))
        elif key in declared:
            values[key] = build(kind, raw[key], key)
    return values


def keys_read(pipeline: Pipeline) -> list[str]:
    """The top-level parameters that reach a node."""
    inputs = [name for name in sorted(pipeline.inputs()) if name.startswith("params:")]
    roots = [name.removeprefix("params:").partition(".")[0] for name in inputs]
    return [key for root in roots for key in BUNDLED.get(root, [root])]


def flat_parameters(values: dict[str, Any], pipeline: Pipeline) -> dict[str, Any]:
    return flatten({key: values[key] for key in keys_read(pipeline)})


def _annotations(pipeline: Pipeline) -> dict[str, Any]:
    """The type that nodes ask for, for each parameter that they take."""
    kinds = {}
    for node in pipeline.nodes:
        hints = get_type_hints(node.func) if inspect.isfunction(node.func) else {}
        # Kedro lists a node's inputs in the order of its function's arguments.
        for name, argument in zip(node.inputs, inspect.signature(node.func).parameters):  # noqa: B905
            if name.startswith("params:") and argument in hints:
                kinds[name.removeprefix("params:")] = hints[argument]
    return kinds


def _method_settings(run: Run, overrides: Any) -> Any:
    require(run.method != L2HD, "The baseline pipeline needs a method, as in --params method=coms.")
    preset = getattr(get_method(run.method), run.preset)
    return build(type(preset), overrides, "method_settings", preset)
