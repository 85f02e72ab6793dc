"""What the two robots have in common: a box of designs, and an episode that scores one of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import mujoco
import numpy as np

DATA = Path(__file__).with_name("data")
EPISODE_STEPS = 100
JOINTS = ("hip", "thigh", "ankle")
ACTIONS = 4 * len(JOINTS)

# MuJoCo resets a simulation that has blown up, and counts that under one of these.
_DIVERGED = [
    int(mujoco.mjtWarning.mjWARN_BADQPOS),
    int(mujoco.mjtWarning.mjWARN_BADQVEL),
    int(mujoco.mjtWarning.mjWARN_BADQACC),
]


class Episode(Protocol):
    """One robot in its world, from reset on."""

    model: mujoco.MjModel
    data: mujoco.MjData

    def observe(self) -> np.ndarray:
        """The observation, up to the scaled design that ends it."""

    def step(self, action: np.ndarray) -> tuple[float, bool]:
        """Apply one action; return its reward and whether the episode is over."""


@dataclass(frozen=True, eq=False)
class Robot:
    """A four-legged robot whose design is four equal blocks of numbers, one per leg."""

    name: str
    legs: tuple[str, str, str, str]
    leg_bounds: Mapping[str, tuple[float, float]]
    default: np.ndarray
    state_size: int
    forward_axis: int
    """The world axis, and entry of qpos, along which the robot should go."""
    restart_noise: float
    """Standard deviation, in scaled units, of where Design-Bench's searches begin."""
    reset: Callable[[np.ndarray], Episode]

    @property
    def variables(self) -> list[str]:
        return [f"{leg}_{entry}" for leg in self.legs for entry in self.leg_bounds]

    @property
    def lower(self) -> np.ndarray:
        return np.tile([low for low, _ in self.leg_bounds.values()], 4)

    @property
    def upper(self) -> np.ndarray:
        return np.tile([high for _, high in self.leg_bounds.values()], 4)

    @property
    def observation_size(self) -> int:
        return self.state_size + len(self.default)

    def clip(self, designs: np.ndarray) -> np.ndarray:
        return np.clip(np.asarray(designs, dtype=np.float64), self.lower, self.upper)

    def scale(self, designs: np.ndarray) -> np.ndarray:
        """Map the bounds to [-1, 1]; an entry whose bounds coincide goes to -1."""
        return 2 * (designs - self.lower) / np.maximum(self.upper - self.lower, 1e-5) - 1

    def unscale(self, scaled: np.ndarray) -> np.ndarray:
        return self.lower + (scaled + 1) / 2 * (self.upper - self.lower)

    def near_default(self, rng: np.random.Generator, fraction: float = 1.0) -> np.ndarray:
        """The scaled default design, with a fraction of the noise that a search starts with."""
        noise = fraction * self.restart_noise * rng.standard_normal(len(self.default))
        return self.scale(self.default) + noise

    def play(
        self, design: np.ndarray, policy: Callable[[np.ndarray], np.ndarray]
    ) -> Iterator[tuple[Episode, float]]:
        """Run one episode, yielding it and the reward after each action."""
        design = self.clip(design)
        episode = self.reset(design)
        observation = np.concatenate([np.zeros(self.state_size), self.scale(design)])
        for _ in range(EPISODE_STEPS):
            observation[: self.state_size] = episode.observe()
            reward, done = episode.step(policy(observation))
            yield episode, reward
            if done:
                return

    def score(self, design: np.ndarray, policy: Callable[[np.ndarray], np.ndarray]) -> float:
        """The rewards of one episode, summed in float32; NaN if it cannot be simulated.

        The design is rounded to float32, as Design-Bench stores it. The Ant is chaotic, so
        otherwise a design read back from a CSV file could score differently.
        """
        if np.isnan(design).any():
            return np.nan
        try:
            with quiet_mujoco(), np.errstate(all="ignore"):
                steps = list(self.play(design.astype(np.float32), policy))
                total = sum(np.float32(reward) for _, reward in steps)
        except (ValueError, mujoco.FatalError):  # The compiler's and the engine's errors.
            return np.nan
        diverged = steps[-1][0].data.warning.number[_DIVERGED].any()
        return np.nan if diverged or not np.isfinite(total) else float(total)


@contextmanager
def quiet_mujoco() -> Iterator[None]:
    """Without a handler, MuJoCo prints each warning and appends it to ./MUJOCO_LOG.TXT."""
    previous = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(previous)


@cache
def template(name: str) -> str:
    """A piece of MuJoCo XML with `str.format` fields."""
    return (DATA / f"{name}.xml").read_text(encoding="utf-8")


def limits(centre: float, half_range: float) -> str:
    """A MuJoCo `range` attribute."""
    return f"{centre - half_range} {centre + half_range}"
