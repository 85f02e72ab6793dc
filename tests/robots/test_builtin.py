import io

import numpy as np
import pytest
from scipy.stats import spearmanr

from l2hd.tasks import load_task
from l2hd.tasks.robots.loading import ROBOTS
from l2hd.tasks.robots.offline import OfflineSet
from l2hd.tasks.robots.robot import DATA, EPISODE_STEPS


@pytest.fixture(scope="module", params=ROBOTS)
def task(request):
    return load_task(f"{request.param}-builtin")


def test_the_offline_data_is_the_lower_part(task):
    worst, best = task.score_range
    assert len(task.data.scores) == 10_004
    assert worst == task.data.scores.min() < task.data.scores.max() < best
    assert "do not compare" in task.note


def test_stored_scores_are_the_oracles(task):
    """Not equal on every machine, since the simulation is chaotic."""
    sample = task.data.take(np.argsort(task.data.scores)[::400])
    assert spearmanr(task.oracle(sample.designs), sample.scores).statistic > 0.7


@pytest.mark.parametrize(("name", "metres"), [("ant", 4.0), ("dkitty", 0.7)])
def test_the_controller_carries_robots_near_the_default_forward(name, metres):
    robot, rng = ROBOTS[name], np.random.default_rng(0)
    policy = OfflineSet.load(DATA / f"{name}-builtin.npz").policy
    runs = [list(robot.play(robot.unscale(robot.near_default(rng, 0.2)), policy)) for _ in range(5)]
    assert np.median([len(run) for run in runs]) == EPISODE_STEPS
    assert np.median([run[-1][0].data.qpos[robot.forward_axis] for run in runs]) > metres


def test_a_failed_design_gets_the_worst_score_and_is_counted(task):
    designs = task.data.designs.iloc[:2].copy()
    designs.iloc[0, 3] = np.nan
    scores = task.score(designs)
    assert scores.failed.tolist() == [True, False]
    assert scores.values[0] == 0


def test_the_drawing_shows_both_robots(task):
    best = task.data.designs.iloc[[task.data.scores.argmax()]]
    figure = task.draw(best.iloc[0], best.iloc[0] * np.nan)
    figure.savefig(io.BytesIO(), dpi=30)
    left, right, ground = figure.axes
    assert left.get_title().startswith(f"Best offline: reward {task.oracle(best)[0]:.0f}")
    assert len(left.collections[1].get_paths()) > 100
    assert right.get_title() == "Best proposed: cannot be simulated"
    assert len(ground.lines) == 1
