from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from l2hd.tasks.robots.loading import ROBOTS
from l2hd.tasks.robots.policy import Policy


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers costs more than these few episodes."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture(scope="session")
def traces():
    """Episodes of a random policy, recorded from Design-Bench 2.0.20 on MuJoCo 2.1.0."""

    def read(robot):
        arrays = dict(np.load(Path(__file__).with_name(f"{robot.name}_reference.npz")))
        policy = Policy.from_arrays(arrays, robot.observation_size)
        return SimpleNamespace(robot=robot, policy=policy, **arrays)

    return {name: read(robot) for name, robot in ROBOTS.items()}


@pytest.fixture(params=ROBOTS)
def trace(request, traces):
    return traces[request.param]
