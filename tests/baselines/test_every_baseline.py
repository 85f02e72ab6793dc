"""What all the baselines promise."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
import torch

from l2hd.errors import L2HDError
from l2hd.methods.interface import Request
from l2hd.methods.registry import BASELINES, FEW_SHOT, get_method
from l2hd.progress import tracker
from l2hd.space import Number, OfflineData, Space

NAMES = BASELINES + FEW_SHOT
# These keep to designs like the better offline ones; the others try to pass the best.
IMITATORS = ("cbas", "mins", "ddom", "expt")
REQUEST = Request(n=16, pool=48, seed=0)
LOOPS = ("steps", "iterations", "rounds", "generations", "round_epochs")


@pytest.fixture
def brief(tiny):
    """Settings that take two turns of every loop."""

    def make(name):
        settings = tiny(name)
        loops = [f.name for f in fields(settings) if any(loop in f.name for loop in LOOPS)]
        return replace(settings, **dict.fromkeys(loops, 2))

    return make


@pytest.mark.parametrize("kind", ["numbers", "sequence"])
@pytest.mark.parametrize("name", NAMES)
def test_it_optimises(name, kind, problem, tiny):
    data, objective = problem(kind)
    designs = get_method(name).propose(data, tiny(name), REQUEST)
    scores = objective(designs[: REQUEST.n])
    if (name, kind) == ("expt", "sequence"):
        # Briefly trained, it leans to the commonest letter; reversed scores lean the same way.
        reverse = get_method(name).propose(replace(data, scores=-data.scores), tiny(name), REQUEST)
        assert objective(designs).mean() > objective(reverse).mean() + 0.6 * data.scores.std()
    elif name in IMITATORS:
        assert scores.mean() > data.scores.mean() + 0.6 * data.scores.std()
    else:
        assert scores.mean() > data.scores.max()


@pytest.mark.parametrize("name", NAMES)
def test_a_mixed_space_gives_allowed_designs_that_depend_on_the_seed_alone(name, problem, brief):
    data, _ = problem("mixed")
    propose, labels = get_method(name).propose, []
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    token = tracker.set(lambda items, label: labels.append(label) or items)
    designs = propose(data, brief(name), REQUEST)
    tracker.reset(token)

    assert labels
    assert torch.equal(torch.get_rng_state(), before[0])
    assert np.array_equal(np.random.get_state()[1], before[1])
    assert list(designs) == data.space.names
    assert REQUEST.n < len(designs) <= REQUEST.pool
    assert set(designs["heat"]) <= set(range(20, 85, 5))
    assert set(designs["solvent"]) <= {"water", "ethanol"}
    assert set(designs["fixed"]) == {7}
    torch.rand(1), np.random.rand()
    pd.testing.assert_frame_equal(designs, propose(data, brief(name), REQUEST))


@pytest.mark.parametrize("name", NAMES)
def test_only_expt_looks_at_unlabelled_designs(name, problem, brief):
    data = problem("numbers")[0].with_few_labels(0.2, np.random.default_rng(0))
    labelled = data.take(np.flatnonzero(data.labelled))
    first, second = (get_method(name).propose(d, brief(name), REQUEST) for d in (data, labelled))
    assert first.equals(second) == (name != "expt")


@pytest.mark.parametrize("name", NAMES)
def test_three_equal_scores_of_one_number_still_give_a_full_batch(name, brief, caplog):
    space = Space((Number("x", 0, 1),))
    data = OfflineData(space, pd.DataFrame({"x": [0.1, 0.5, 0.9]}), np.ones(3))
    designs = get_method(name).propose(data, brief(name), Request(n=24, pool=1, seed=0))
    assert len(designs) == 24
    assert designs["x"].between(0, 1).all()
    assert "diverged" not in caplog.text


@pytest.mark.parametrize("name", NAMES)
def test_the_default_budget_does_not_grow_with_the_rows(name):
    default = get_method(name).default
    assert default.step_count(100) == default.step_count(10**7)
    assert getattr(default, "vae_steps", 1)
    assert getattr(default, "offline_rows", 1)


@pytest.mark.parametrize("change", [{"steps": 0}, {"hidden": 2.5}, {"ascent_rate": -1.0}])
def test_impossible_settings_are_refused_by_name(change, tiny):
    with pytest.raises(L2HDError, match=next(iter(change))):
        tiny("gradient-ascent", **change)
