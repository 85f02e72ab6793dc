"""The one interface behind which every method but L2HD's staged pipeline runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from l2hd.space import OfflineData

MethodSettings = TypeVar("MethodSettings")


@dataclass(frozen=True)
class Request:
    """`n` designs are the method's own answer; the selection step can use up to `pool`."""

    n: int
    pool: int
    seed: int


@dataclass(frozen=True)
class Method(Generic[MethodSettings]):
    """`propose` returns at least `n` designs: its own answer first, then any further samples.

    `default` and `paper` are frozen dataclasses: a short budget, and the published settings.
    """

    propose: Callable[[OfflineData, MethodSettings, Request], pd.DataFrame]
    default: MethodSettings
    paper: MethodSettings
