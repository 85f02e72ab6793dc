"""Where the tensors live, and where the randomness comes from."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np
import torch

from l2hd.space import Space

Record = TypeVar("Record")
FEW_VALUES = 20_000


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def moved(record: Record, target: torch.device | str) -> Record:
    """A tree of dataclasses and tuples with all its tensors on `target`."""

    def move(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.to(target)
        if isinstance(value, tuple):
            return tuple(map(move, value))
        if is_dataclass(value) and not isinstance(value, type | Space):
            return replace(value, **{f.name: move(getattr(value, f.name)) for f in fields(value)})
        return value

    return move(record)


@contextmanager
def seeded(seed: int, stage: str) -> Iterator[np.random.Generator]:
    """Seed torch for one stage, and give the caller's random state back afterwards.

    Each stage has a stream of its own, so that a run resumed halfway gives the same result.
    """
    rng = np.random.default_rng([seed, zlib.crc32(stage.encode())])
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng


@contextmanager
def threads_for(values: int) -> Iterator[None]:
    """One thread for work on few values, where waking the others costs more than they save."""
    before = torch.get_num_threads()
    if values > FEW_VALUES or before == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
