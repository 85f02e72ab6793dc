"""Lets a benchmark hand a stage's result from one run to the next. Other runs are not affected."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any, TypeVar, cast

Stage = TypeVar("Stage", bound=Callable[..., Any])
Runner = Callable[[partial[Any], tuple[str, ...]], Any]

stage_runner: ContextVar[Runner] = ContextVar("stage_runner", default=lambda call, groups: call())


def reusable(*groups: str) -> Callable[[Stage], Stage]:
    """Marks a stage whose result is fixed by its arguments, of the settings only by `groups`."""

    def mark(stage: Stage) -> Stage:
        @wraps(stage)
        def run(*arguments: Any, **keywords: Any) -> Any:
            return stage_runner.get()(partial(stage, *arguments, **keywords), groups)

        return cast(Stage, run)

    return mark
