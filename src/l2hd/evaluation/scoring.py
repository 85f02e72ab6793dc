"""Puts a run's designs, and random ones for comparison, before the oracle."""

import math

import numpy as np
import pandas as pd

from l2hd.methods.interface import Request
from l2hd.methods.registry import get_method
from l2hd.space import OfflineData
from l2hd.space.space import fingerprints
from l2hd.tasks.task import Task


def random_batches(data: OfflineData, n: int, seed: int) -> dict[str, pd.DataFrame]:
    """What the methods `random` and `random-unseen` answer with this seed."""

    def answer(name: str) -> pd.DataFrame:
        method = get_method(name)
        return method.propose(data, method.default, Request(n=n, pool=n, seed=seed)).head(n)

    random = answer("random")
    # In a continuous space every draw is unmeasured, and one batch spares a slow simulator.
    unseen = random if data.space.size == math.inf else answer("random-unseen")
    return {"random": random, "random-unseen": unseen}


def score_batches(task: Task, batches: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Every batch's designs, with the columns `batch`, `score` and `failed`.

    An oracle can be slow to start and to run, so it is called once, on the distinct designs.
    """
    space = task.data.space
    designs = pd.concat([batch[space.names] for batch in batches.values()], ignore_index=True)
    keys = fingerprints(space.to_codes(designs))
    _, first, original = np.unique(keys, return_index=True, return_inverse=True)
    scores = task.score(designs.iloc[first].reset_index(drop=True))
    return designs.assign(
        batch=np.repeat(list(batches), [len(batch) for batch in batches.values()]),
        score=scores.values[original],
        failed=scores.failed[original],
    )
