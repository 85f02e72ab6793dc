"""Lets long loops report progress without knowing whether a terminal is watching."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Tracker = Callable[[Sequence[Any], str], Iterable[Any]]

tracker: ContextVar[Tracker] = ContextVar("tracker", default=lambda items, label: items)


def track(items: Sequence[Item], label: str) -> Iterable[Item]:
    return tracker.get()(items, label)
