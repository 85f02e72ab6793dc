"""What a result depends on besides its settings: the data and the code."""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from kedro.pipeline import Pipeline

from l2hd import plugins
from l2hd.methods import registry
from l2hd.pipelines import baseline, l2hd
from l2hd.pipelines.benchmark.source import PACKAGE, Code, Symbol
from l2hd.tasks import listing

# These reach every task and every method.
DISPATCHERS = ("l2hd.tasks.loading", "l2hd.methods.registry", "l2hd.project.parameters")
# Only defaults and their checks. The values in use are part of the key instead.
DEFAULTS = "l2hd.methods.settings"
# These add nothing to a score.
PRESENTATION = (
    "l2hd.evaluation.percentiles",
    "l2hd.evaluation.published",
    "l2hd.evaluation.results",
    "l2hd.tasks.robots.drawing",
    "l2hd.tasks.listing",
)


def content_digest(*values: Any) -> str:
    """The same for equal records, arrays and tables, in any process."""
    digest = hashlib.sha256()

    def add(value: Any) -> None:
        digest.update(f"<{type(value).__name__}>".encode())
        match value:
            case torch.Tensor():
                add(value.cpu().numpy())
            case np.ndarray() if value.dtype.kind in "biuf":
                digest.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
            case np.ndarray():
                digest.update(repr(value.tolist()).encode())
            case pd.DataFrame():
                add([(name, column.to_numpy()) for name, column in value.items()])
            case dict():
                add(sorted(value.items()))
            case tuple() | list():
                for item in (len(value), *value):
                    add(item)
            case _ if is_dataclass(value):
                add([getattr(value, field.name) for field in fields(value) if field.init])
            case _ if hasattr(value, "__dict__"):
                add(vars(value))
            case _:
                digest.update(repr(value).encode())

    add(values)
    return digest.hexdigest()[:16]


def cell_pipeline(method: str) -> Pipeline:
    return (l2hd if method == registry.L2HD else baseline).create_pipeline()


def stage_code(stage: Callable[..., Any]) -> Code:
    return Code((_symbol(stage),), (DEFAULTS,))


def cell_code(task: str, method: str) -> Code:
    """The nodes up to the scores, the task and the method."""
    roots = [_symbol(node.func) for node in cell_pipeline(method).to_nodes("evaluate").nodes]
    places: dict[str, Path] = {}
    files: list[Path] = []
    if listing.is_plugin(task):
        roots.append(_plugin(task, listing.ENTRY_POINTS, places, files))
    else:
        family = listing.family(task)
        roots.append((f"l2hd.tasks.{family}", ""))
        # An oracle's own files: the robots' models and controllers, or design-bench's script.
        files += (PACKAGE / "tasks").glob(f"{family}/data/*")
        files += (PACKAGE / "tasks").glob(f"{family}_script.py")
    plugin = method != registry.L2HD and method not in registry.LOCATIONS
    if plugin:
        roots.append(_plugin(method, registry.ENTRY_POINTS, places, files))
    elif method != registry.L2HD:
        roots.append((registry.LOCATIONS[method].partition(":")[0], ""))
    # These may run the stages with defaults that their own settings do not list.
    defaults = () if plugin or method in ("gp-search", registry.L2HD) else (DEFAULTS,)
    skipped = (*DISPATCHERS, *PRESENTATION, *defaults)
    return Code(tuple(roots), skipped, tuple(places.items()), tuple(files))


def _symbol(function: Callable[..., Any]) -> Symbol:
    return function.__module__, inspect.unwrap(function).__name__


def _plugin(name: str, group: str, places: dict[str, Path], files: list[Path]) -> Symbol:
    """The plug-in's module. Its package and the modules that it can see are added to `places`."""
    path = plugins.source_file(name, group)
    # A name such as task.v2.py cannot be followed as a module's.
    files += [path] * ("." in path.stem)
    parts, folder = [path.stem] * (path.stem != "__init__"), path.parent
    while (folder / "__init__.py").exists():
        parts, folder = [folder.name, *parts], folder.parent
    for home in (Path.cwd(), folder, path.parent):
        if not home.name.endswith("-packages"):
            places |= {beside.stem: home for beside in home.iterdir() if beside.stem.isidentifier()}
    places[parts[0]] = folder
    return ".".join(parts), ""
