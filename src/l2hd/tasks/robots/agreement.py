"""Whether our simulator reproduces the scores stored in Design-Bench's files."""

from dataclasses import dataclass

import joblib
import mujoco
import numpy as np
from scipy.stats import rankdata

from l2hd.tasks import sources
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import Robot
from l2hd.tasks.robots.scoring import score_designs

SAMPLE = 100
# Single scores never agree, since the Ant is chaotic; ranks and typical errors must.
MIN_RANK_CORRELATION = 0.8
MAX_MEDIAN_ERROR = 0.05
MAX_MEDIAN_SHIFT = 0.02


@dataclass(frozen=True)
class Agreement:
    """Errors are on the scale of reported scores, where the full data set spans 1."""

    designs: int
    rank_correlation: float
    median_error: float
    median_shift: float

    @classmethod
    def between(cls, stored: np.ndarray, simulated: np.ndarray, span: float) -> "Agreement":
        simulated = np.nan_to_num(simulated, nan=stored.min())
        errors = (simulated - stored) / span
        with np.errstate(invalid="ignore"):
            correlation = np.corrcoef(rankdata(stored), rankdata(simulated))[0, 1]
        return cls(len(stored), correlation, np.median(np.abs(errors)), np.median(errors))

    @property
    def good(self) -> bool:
        return (
            self.rank_correlation >= MIN_RANK_CORRELATION
            and self.median_error <= MAX_MEDIAN_ERROR
            and abs(self.median_shift) <= MAX_MEDIAN_SHIFT
        )

    def __str__(self) -> str:
        return (
            f"{self.designs} stored designs, simulated again, agree with their stored scores with "
            f"rank correlation {self.rank_correlation:.3f}, median error {self.median_error:.3f} "
            f"and median shift {self.median_shift:+.3f} of the score range"
        )


def measure_agreement(
    robot: Robot, policy: Policy, designs: np.ndarray, scores: np.ndarray
) -> Agreement:
    """On designs evenly spaced in rank. Simulated once for these files and this MuJoCo."""
    ranks = np.linspace(0, len(scores) - 1, min(SAMPLE, len(scores))).round().astype(int)
    rows = np.argsort(scores, kind="stable")[ranks]
    key = joblib.hash((policy.fingerprint, designs[rows], mujoco.__version__))
    simulated = sources.cached_arrays(
        f"{robot.name}-agreement-{key}",
        lambda: {"scores": score_designs(robot, policy, designs[rows])},
    )
    return Agreement.between(scores[rows], simulated["scores"], float(np.ptp(scores)))
