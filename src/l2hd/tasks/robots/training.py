"""Training a built-in controller by an evolution strategy with mirrored samples."""

from dataclasses import dataclass

import joblib
import numpy as np
from scipy.stats import rankdata

from l2hd.errors import require
from l2hd.progress import track
from l2hd.tasks import sources
from l2hd.tasks.robots.gaits import Gait
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import quiet_mujoco
from l2hd.tasks.robots.scoring import on_all_cores

SURVIVAL_BONUS = 5.0  # Per step. Without it, a D'Kitty that will fall does best to fall at once.


@dataclass(frozen=True)
class Training:
    iterations: int
    progress_bonus: float
    """Per metre, on top of the task's reward, under which standing still is a local optimum."""
    learning_rate: float = 0.06
    directions: int = 12
    exploration: float = 0.04
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.iterations >= 0, "iterations must not be negative.")
        require(self.directions >= 1, "directions must be at least 1.")


def _fitness(gait: Gait, parameters: np.ndarray, design: np.ndarray, per_metre: float) -> float:
    with quiet_mujoco():
        steps = list(gait.robot.play(design, gait.policy(parameters)))
    progress = steps[-1][0].data.qpos[gait.robot.forward_axis]
    return sum(reward + SURVIVAL_BONUS for _, reward in steps) + per_metre * progress


def train_controller(gait: Gait, settings: Training) -> Policy:
    """The result is cached, so making the data can be interrupted without training again."""
    start = gait.policy(gait.initial_parameters())
    key = joblib.hash((start.fingerprint, settings, gait.robot.score(gait.robot.default, start)))
    trained = sources.cached_arrays(
        f"{gait.robot.name}-controller-{key}", lambda: {"parameters": _evolve(gait, settings)}
    )
    return gait.policy(trained["parameters"])


def _evolve(gait: Gait, settings: Training) -> np.ndarray:
    """Each direction is tried both ways on a robot of its own, so that the controller suits many.

    Those robots range from the default design to as far from it as a search's starting point.
    """
    rng = np.random.default_rng(settings.seed)
    parameters = gait.initial_parameters()
    for iteration in track(range(settings.iterations), f"Training the {gait.robot.name}"):
        directions = rng.standard_normal((settings.directions, *parameters.shape))
        designs = [
            gait.robot.unscale(gait.robot.near_default(rng, rng.random())) for _ in directions
        ]
        trials = (
            (gait, parameters + sign * settings.exploration * way, design, settings.progress_bonus)
            for way, design in zip(directions, designs, strict=True)
            for sign in (1, -1)
        )
        gains = np.nan_to_num(on_all_cores(_fitness, trials).reshape(-1, 2) @ [1, -1])
        # Ranks keep one fall from outweighing everything else.
        votes = np.sign(gains) * rankdata(np.abs(gains)) / settings.directions**2
        rate = settings.learning_rate * (1 - iteration / settings.iterations)
        parameters = parameters + rate * np.tensordot(votes, directions, 1)
    return parameters
