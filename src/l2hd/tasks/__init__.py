"""Benchmark tasks: a design space, offline data and an oracle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from l2hd.tasks.loading import load_task
    from l2hd.tasks.task import Task

__all__ = ["Task", "load_task"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that listing the tasks does not wait for NumPy and pandas.
    if name in __all__:
        return getattr(import_module("l2hd.tasks.loading"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
