"""Design-Bench's recipe for a data set: every candidate of restarted CMA-ES runs."""

from dataclasses import dataclass
from functools import partial

import cma
import joblib
import numpy as np

from l2hd.errors import require
from l2hd.progress import track
from l2hd.tasks import sources
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import Robot
from l2hd.tasks.robots.scoring import score_designs


@dataclass(frozen=True)
class Search:
    """Design-Bench's values. It set no seed."""

    rows: int = 25_000
    generations: int = 250
    step_size: float = 0.02
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.rows >= 1 and self.generations >= 1, "rows and generations must be positive.")


def _restart(
    robot: Robot, policy: Policy, settings: Search, number: int, rows: int
) -> sources.Arrays:
    """One run, cut short once it has `rows` candidates. Each row is a design, then its score."""
    rng = np.random.default_rng([settings.seed, number])
    # These options silence cma and keep it off NumPy's global generator.
    options = {"verbose": -9, "seed": np.nan, "randn": lambda *shape: rng.standard_normal(shape)}
    strategy = cma.CMAEvolutionStrategy(robot.near_default(rng), settings.step_size, options)
    found = []
    generations = min(settings.generations, -(-rows // strategy.popsize))
    for _ in track(range(generations), f"Searching {robot.name} designs, run {number + 1}"):
        candidates = strategy.ask()
        designs = robot.unscale(np.array(candidates))
        scores = score_designs(robot, policy, designs)
        strategy.tell(candidates, np.nan_to_num(-scores, nan=1e9).tolist())
        found.append(np.column_stack([designs, scores]))
        if strategy.stop():
            break
    return {"rows": np.concatenate(found, dtype=np.float32)}


def search_designs(robot: Robot, policy: Policy, settings: Search) -> tuple[np.ndarray, np.ndarray]:
    """The default design, then the candidates: unclipped, in float32, with their scores.

    Each finished run is cached, so a search that was interrupted goes on from there. Designs that
    could not be simulated are left out.
    """
    default_score = score_designs(robot, policy, robot.default[None])
    # The default design's score stands for the simulator, so a changed one starts afresh.
    key = joblib.hash((policy.fingerprint, settings, default_score))
    found = np.append(robot.default, default_score)[None].astype(np.float32)
    number = 0
    while len(found) < settings.rows:
        run = partial(_restart, robot, policy, settings, number, settings.rows - len(found))
        rows = sources.cached_arrays(f"{robot.name}-search-{key}-{number}", run)["rows"]
        found, number = np.concatenate([found, rows]), number + 1
    found = found[np.isfinite(found[:, -1])]
    return found[:, :-1], found[:, -1]
