"""A task small enough that a whole run takes a fraction of a second."""

import numpy as np

from l2hd.space import OfflineData, Sequence, Space
from l2hd.tasks.task import Task

SPACE = Space((Sequence("sequence", "ACGT", 5),))
WEIGHTS = np.random.default_rng(0).uniform(size=(5, 4))


def oracle(designs):
    return WEIGHTS[np.arange(5), SPACE.to_codes(designs).astype(int)].mean(1)


def make(seed):
    designs = SPACE.to_frame(SPACE.every_design(1024)[::3])
    scores = oracle(designs)
    lower_half = np.flatnonzero(scores <= np.median(scores))
    return Task("tiny", OfflineData(SPACE, designs, scores).take(lower_half), oracle)
