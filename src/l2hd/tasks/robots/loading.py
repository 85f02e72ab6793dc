"""The four robot tasks: each simulator with Design-Bench's files, or with the packaged ones."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError, require
from l2hd.space import Number, OfflineData, Space
from l2hd.tasks import sources
from l2hd.tasks.robots import agreement, pickles
from l2hd.tasks.robots.ant import ANT
from l2hd.tasks.robots.dkitty import DKITTY
from l2hd.tasks.robots.offline import OfflineSet
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import DATA, Robot
from l2hd.tasks.robots.scoring import score_designs
from l2hd.tasks.task import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROBOTS = {robot.name: robot for robot in (ANT, DKITTY)}
BUILTIN_NOTE = "The controller and designs are l2hd's own: published scores do not compare."
ALTERED_NOTE = "The score range differs from Design-Bench's, so published scores do not compare."
PUBLISHED_RANGES = {"ant": (-386.90036, 590.24445), "dkitty": (-880.4585, 340.90985)}


def load_builtin(name: str) -> Task:
    offline = OfflineSet.load(DATA / f"{name}-builtin.npz")
    return _task(f"{name}-builtin", ROBOTS[name], offline, BUILTIN_NOTE)


def load_published(name: str, design_bench_data: str | Path | None) -> Task:
    robot = ROBOTS[name]
    x_path, y_path, policy_path = (
        sources.design_bench_file(f"{name}_morphology/{name}_{file}", design_bench_data)
        for file in ("morphology-x-0.npy", "morphology-y-0.npy", "oracle.pkl")
    )
    designs, scores = _read_designs(robot, x_path, y_path)
    policy = _read_policy(robot, policy_path)
    found = agreement.measure_agreement(robot, policy, designs, scores)
    require(
        found.good,
        f"Scores of '{name}' would not compare with published ones: {found}. That needs at least "
        f"{agreement.MIN_RANK_CORRELATION}, at most {agreement.MAX_MEDIAN_ERROR} and within "
        f"±{agreement.MAX_MEDIAN_SHIFT}. Check that {policy_path.parent} holds Design-Bench's own "
        f"files, or use the task '{name}-builtin'.",
    )
    offline = OfflineSet.split(policy, designs, scores)
    unaltered = np.allclose(offline.score_range, PUBLISHED_RANGES[name], atol=0.01)
    return _task(name, robot, offline, f"{found}." + ("" if unaltered else f" {ALTERED_NOTE}"))


def _read_designs(robot: Robot, x_path: Path, y_path: Path) -> tuple[np.ndarray, np.ndarray]:
    designs, scores = sources.read_array(x_path), sources.read_array(y_path).ravel()
    require(
        designs.shape == (len(scores), len(robot.default))
        and all(a.dtype.kind == "f" and np.isfinite(a).all() for a in (designs, scores))
        and len(np.unique(scores)) > 1,
        f"{x_path} and {y_path} must hold {len(robot.default)} numbers and one score a row. "
        "Restore Design-Bench's files.",
    )
    return designs, scores


def _read_policy(robot: Robot, path: Path) -> Policy:
    try:
        return Policy.from_arrays(pickles.read_arrays(path), robot.observation_size)
    except ValueError as error:
        raise L2HDError(
            f"{path} is not a policy for the {robot.name}: {error}. Restore Design-Bench's file."
        ) from error


def _task(name: str, robot: Robot, offline: OfflineSet, note: str) -> Task:
    space = Space(tuple(map(Number, robot.variables, robot.lower.tolist(), robot.upper.tolist())))
    designs = pd.DataFrame(offline.designs.astype(np.float64), columns=robot.variables)
    return Task(
        name,
        OfflineData(space, designs, offline.scores.astype(np.float64)),
        partial(_oracle, robot, offline.policy),
        offline.score_range,
        note,
        partial(_draw, robot, offline.policy),
    )


def _oracle(robot: Robot, policy: Policy, designs: pd.DataFrame) -> np.ndarray:
    return score_designs(robot, policy, designs[robot.variables].to_numpy())


def _draw(robot: Robot, policy: Policy, offline: pd.Series, proposed: pd.Series) -> "Figure":
    from l2hd.tasks.robots.drawing import draw  # Matplotlib is slow to import.

    designs = {"Best offline": offline, "Best proposed": proposed}
    return draw(robot, policy, {k: v[robot.variables].to_numpy(float) for k, v in designs.items()})
