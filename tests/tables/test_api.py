import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import l2hd
from l2hd.methods.settings import Settings
from l2hd.project.validation import build


@pytest.fixture
def propose(quick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = build(Settings, quick, "")
    return lambda *args, **options: l2hd.propose(*args, settings=settings, **options)


def test_a_batch_is_new_feasible_and_in_the_frames_own_types(propose, runs, tmp_path):
    types = {"base": "category", "catalyst_mol_pct": "float32", "water": "Int16"}
    runs = runs.astype(types).rename(columns={"ligand": "source", "toluene": 7})
    runs.insert(3, "stirred", runs.run % 2 == 0)
    before = runs.copy()
    batch = propose(runs, "yield", n=10)
    inputs = list(runs.columns[1:-1])
    added = ["l2hd_predicted_yield", "l2hd_lower_95", "l2hd_upper_95", "l2hd_source"]
    assert list(batch.columns) == inputs + added
    assert batch[inputs].dtypes.equals(runs[inputs].dtypes)
    assert len(batch.drop_duplicates(inputs)) == 10
    assert batch.merge(runs, on=inputs).empty
    assert (batch.dioxane + batch.water + batch[7] == 100).all()
    assert batch.l2hd_predicted_yield.is_monotonic_decreasing
    assert batch.l2hd_predicted_yield.between(batch.l2hd_lower_95, batch.l2hd_upper_95).all()
    assert batch.equals(propose(runs, "yield", n=10))
    assert runs.equals(before)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("goal", "wanted"), [({}, 20), ({"minimize": True}, 10), ({"aim": 14}, 14)]
)
def test_each_goal_is_pursued_in_the_users_units(propose, rng, goal, wanted):
    x = rng.random(60).round(3)
    batch = propose(pd.DataFrame({"x": x, "y": 10 + 10 * x}), "y", n=1, **goal)
    assert np.allclose(10 + 10 * batch.x, wanted, atol=0.7)
    assert np.allclose(batch.predicted_y, wanted, atol=0.7)


def test_a_small_space_gives_what_is_left_and_says_so(propose, rng):
    frame = pd.MultiIndex.from_product([list("abcd"), [1, 2, 3], [5, 6]], names=list("pqr"))
    frame = frame.to_frame(index=False).assign(y=lambda f: f.q + rng.random(24))
    with pytest.warns(UserWarning, match="Nothing is left"):
        assert propose(frame, "y").empty
    frame.loc[5, "y"] = np.nan
    with pytest.warns(UserWarning, match="Only 2 designs"):
        batch = propose(frame.drop([0, 9]), "y")
    assert sorted(batch[list("pqr")].to_numpy().tolist()) == [["a", 1, 5], ["b", 2, 6]]


def test_a_batch_can_be_measured_and_appended(propose, runs):
    first = propose(runs, "yield", n=5)
    both = pd.concat([runs[:6], first.assign(**{"yield": 50.0}), runs[6:]], ignore_index=True)
    assert list(propose(both, "yield", n=5).columns) == list(first.columns)


def test_the_call_needs_neither_kedro_nor_plots():
    heavy = "{'kedro', 'mlflow', 'matplotlib', 'jinja2'} & set(sys.modules)"
    script = f"import sys, l2hd; l2hd.propose; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_results_that_are_only_noise_raise_a_warning(propose, runs, rng):
    shuffled = runs.assign(**{"yield": rng.permutation(runs["yield"])})
    with pytest.warns(UserWarning, match="no better than chance"):
        propose(shuffled, "yield")
    assert not any("chance" in note for note in propose(runs, "yield").attrs["notes"])
