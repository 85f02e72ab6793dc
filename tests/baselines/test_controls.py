from dataclasses import replace

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.methods.interface import Request
from l2hd.methods.registry import get_method
from l2hd.space import OfflineData, Sequence, Space


def draw(name, data, n=50, pool=200, seed=0):
    method = get_method(name)
    return method.propose(data, method.default, Request(n, pool, seed))


def measured(length, count):
    """The first `count` sequences of two letters."""
    space = Space((Sequence("s", "AC", length),))
    codes = (np.arange(count)[:, None] >> np.arange(length)) % 2
    return OfflineData(space, space.to_frame(codes), np.zeros(count))


def test_random_covers_the_space_evenly_and_ignores_the_data():
    shares = draw("random", measured(2, 3), pool=10_000)["s"].value_counts(normalize=True)
    assert shares.tolist() == pytest.approx([0.25] * 4, abs=0.02)


@pytest.mark.parametrize(("length", "count"), [(9, 256), (18, 2**17)], ids=["listed", "sampled"])
def test_random_unseen_is_distinct_and_unmeasured(length, count):
    designs = draw("random-unseen", measured(length, count))["s"]
    assert designs.nunique() == len(designs) == 200
    assert designs.str.endswith("C").all()


def test_random_unseen_repeats_only_when_the_space_runs_out():
    assert draw("random-unseen", measured(2, 3), n=4)["s"].tolist() == ["CC"] * 4
    with pytest.raises(L2HDError, match="No design is left"):
        draw("random-unseen", measured(2, 4))


def test_a_design_without_a_score_counts_as_unseen():
    data = replace(measured(2, 4), scores=np.array([np.nan, 0, 0, 0]))
    assert draw("random-unseen", data, n=1)["s"].tolist() == ["AA"]


@pytest.mark.parametrize("name", ["random", "random-unseen"])
def test_the_seed_decides_the_designs(name):
    data = measured(10, 5)
    assert draw(name, data).equals(draw(name, data))
    assert not draw(name, data).equals(draw(name, data, seed=1))
