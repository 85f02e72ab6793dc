"""Many episodes at once, on every core that this process may use."""

from collections.abc import Callable, Iterable

import numpy as np
from joblib import Parallel, delayed

from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import Robot


def on_all_cores(episode: Callable[..., float], arguments: Iterable[tuple]) -> np.ndarray:
    """joblib counts cores by CPU affinity and quota, and starts no worker when there is one.

    Workers import the simulators and nothing heavier.
    """
    return np.array(Parallel(n_jobs=-1)(delayed(episode)(*each) for each in arguments), np.float64)


def score_designs(robot: Robot, policy: Policy, designs: np.ndarray) -> np.ndarray:
    """One score per row, NaN where it cannot be simulated."""
    return on_all_cores(robot.score, ((design, policy) for design in designs))
