import numpy as np
import pytest

from l2hd.methods import settings as s
from l2hd.space import OfflineData


@pytest.fixture
def quick():
    """The default method on a small budget."""
    return s.Settings(
        surrogate=s.SurrogateSettings(centres=96, trend_steps=150, trend_width=24),
        kernels=s.KernelSettings(draws=3),
        pairs=s.PairSettings(starts=96, steps=16),
        bridge=s.BridgeSettings(width=48, epochs=4, epoch_steps=40),
        adapt=s.AdaptSettings(samples=1024),
        select=s.SelectSettings(n=16),
    )


@pytest.fixture
def measure():
    """Random designs of a space, scored by a function of their codes."""

    def measure(space, function, rows, noise=0.0, aim=None):
        rng = np.random.default_rng(0)
        codes = space.sample(rows, rng)
        scores = function(codes) + noise * rng.standard_normal(len(codes))
        return OfflineData(space, space.to_frame(codes), scores, aim)

    return measure
