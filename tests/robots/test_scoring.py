import sys

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from l2hd.tasks.robots.ant import ANT
from l2hd.tasks.robots.dkitty import DKITTY
from l2hd.tasks.robots.scoring import on_all_cores, score_designs


def test_workers_score_alike_and_stay_light(traces, monkeypatch):
    trace = traces["ant"]
    alone = score_designs(ANT, trace.policy, trace.design)
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    if joblib.cpu_count() == 1:
        pytest.skip("needs two cores")
    assert np.array_equal(score_designs(ANT, trace.policy, trace.design), alone)

    def imported(name):
        return name in sys.modules

    assert not on_all_cores(imported, [("torch",), ("pandas",), ("kedro",)] * 4).any()


def test_designs_out_of_bounds_score_as_if_clipped(traces):
    trace = traces["ant"]
    design = np.tile(ANT.default, (3, 1))
    design[:, 7] = 5, -100, -np.inf
    assert len(set(score_designs(ANT, trace.policy, design))) == 1


def test_a_design_with_nan_scores_nan_and_the_rest_go_on(trace):
    designs = trace.design[:2].copy()
    designs[0, 4] = np.nan
    assert np.isnan(score_designs(trace.robot, trace.policy, designs)).tolist() == [True, False]


def test_a_simulation_that_blows_up_scores_nan_silently(trace, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    robot, reset = trace.robot, trace.robot.reset

    def explode(design):
        episode = reset(design)
        episode.data.qvel[:] = 1e11
        return episode

    monkeypatch.setitem(vars(robot), "reset", explode)
    assert np.isnan(robot.score(robot.default, trace.policy))
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


def test_no_designs(trace):
    assert score_designs(trace.robot, trace.policy, trace.design[:0]).shape == (0,)


@pytest.mark.parametrize("robot", [ANT, DKITTY], ids=lambda robot: robot.name)
@settings(max_examples=4, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_numbers_score_without_raising_and_repeatably(traces, robot, data):
    scaled = data.draw(arrays(float, len(robot.default), elements=st.floats(-1.5, 1.5)))
    designs = np.tile(robot.unscale(scaled), (2, 1))
    first, second = score_designs(robot, traces[robot.name].policy, designs)
    np.testing.assert_equal(first, second)
    assert not np.isinf(first)
