"""Runs a stage once for all the cells that give it the same input."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from l2hd.atomic import replacing
from l2hd.datasets.records import read_record, write_record
from l2hd.errors import L2HDError
from l2hd.methods.settings import Settings
from l2hd.pipelines.benchmark.identity import content_digest, stage_code
from l2hd.pipelines.benchmark.source import Reader

SURROGATE_STAGES = ("encode", "fit_surrogate")


class SharedStages:
    """One cell's `l2hd.reuse.Runner`. It notes what each stage cost whoever first ran it.

    Pairs and bridges are large, so they are kept only with `keep_bridge`.
    """

    def __init__(self, folder: Path, read: Reader, keep_bridge: bool) -> None:
        self._folder, self._read, self._keep_bridge = folder, read, keep_bridge
        self._costs: dict[str, tuple[str, float]] = {}
        self.seconds_saved = 0.0

    @property
    def surrogate_seconds(self) -> float:
        return sum(seconds for stage, seconds in self._costs.values() if stage in SURROGATE_STAGES)

    def __call__(self, call: partial[Any], groups: tuple[str, ...]) -> Any:
        name = call.func.__name__
        if name not in SURROGATE_STAGES and not self._keep_bridge:
            return call()
        began = time.perf_counter()
        arguments = [_only(groups, value) for value in call.args]
        keywords = {key: _only(groups, value) for key, value in call.keywords.items()}
        key = content_digest(arguments, keywords, stage_code(call.func).digest(self._read))
        result, seconds = _stored(
            self._folder / f"{name}-{key}.safetensors", partial(call.func, *arguments, **keywords)
        )
        # A cell is charged once for a stage, and never for the keeping or fetching of it.
        self.seconds_saved += seconds * (key not in self._costs) - (time.perf_counter() - began)
        self._costs[key] = name, seconds
        return result


def _only(groups: tuple[str, ...], value: Any) -> Any:
    """Hides the settings that are not in the key, so that a stage cannot depend on them."""
    if isinstance(value, Settings):
        return SimpleNamespace(**{group: getattr(value, group) for group in groups})
    return value


def _stored(path: Path, make: Callable[[], Any]) -> tuple[Any, float]:
    if path.exists():
        with suppress(L2HDError):
            return read_record(path)
    began = time.perf_counter()
    record = make(), time.perf_counter() - began
    with replacing(path) as partial_path:
        write_record(record, partial_path)
    return record
