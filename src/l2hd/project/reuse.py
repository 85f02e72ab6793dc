"""Lets a benchmark hand a stage's result from one run to the next. Other runs are not affected."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

Stage = Callable[..., Any]

stage_runner: ContextVar[Callable[[Stage, tuple[Any, ...]], Any]] = ContextVar(
    "stage_runner", default=lambda stage, arguments: stage(*arguments)
)


def reusable(stage: Stage) -> Stage:
    """For a node named as `stage` is, whose tags and earlier nodes' name all that shapes it."""

    @wraps(stage)
    def run(*arguments: Any) -> Any:
        return stage_runner.get()(stage, arguments)

    return run
