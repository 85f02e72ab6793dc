"""What chance alone achieves: random designs, and random designs that have no score yet."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from l2hd.errors import require
from l2hd.methods.interface import Method, Request
from l2hd.methods.runtime import seeded
from l2hd.space import OfflineData, Space
from l2hd.space.space import fingerprints

LISTABLE = 200_000
DRAWS_PER_ROUND = 8192
MAX_ROUNDS = 50


@dataclass(frozen=True)
class Settings:
    """The controls have nothing to set."""


def propose_any(data: OfflineData, settings: Settings, request: Request) -> pd.DataFrame:
    with seeded(request.seed, "random") as rng:
        codes = _sample(data.space, request, lambda codes: codes, rng)
    require(len(codes), "No random design satisfies the constraints.")
    return data.space.to_frame(_fit_to(codes, request))


def propose_unseen(data: OfflineData, settings: Settings, request: Request) -> pd.DataFrame:
    measured = fingerprints(data.space.to_codes(data.designs[data.labelled]))

    def new_among(codes: np.ndarray) -> np.ndarray:
        keys = fingerprints(codes)
        return codes[~np.isin(keys, measured) & ~pd.Index(keys).duplicated()]

    with seeded(request.seed, "random-unseen") as rng:
        if (listed := data.space.every_design(LISTABLE)) is not None:
            codes = rng.permutation(new_among(listed))
        else:
            codes = _sample(data.space, request, new_among, rng)
    require(len(codes), "No design is left that is both unmeasured and allowed.")
    return data.space.to_frame(_fit_to(codes, request))


def _sample(
    space: Space,
    request: Request,
    keep: Callable[[np.ndarray], np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw until a pool of designs has passed the constraints and `keep`, or give up."""
    codes = np.empty((0, len(space.classes)))
    for _ in range(MAX_ROUNDS):
        codes = keep(np.vstack([codes, space.sample(DRAWS_PER_ROUND, rng)]))
        if len(codes) >= max(request.n, request.pool):
            break
    return codes


def _fit_to(codes: np.ndarray, request: Request) -> np.ndarray:
    """At most the pool; designs repeat only if there are fewer than `n`."""
    count = max(request.n, min(len(codes), request.pool))
    return codes[np.arange(count) % len(codes)]


RANDOM = Method(propose_any, Settings(), Settings())
RANDOM_UNSEEN = Method(propose_unseen, Settings(), Settings())
