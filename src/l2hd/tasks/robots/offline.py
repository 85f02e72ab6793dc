"""What a robot task is made of besides the simulator, and the file that holds a built-in one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from l2hd.errors import require
from l2hd.tasks.robots.policy import Policy

FORMAT = 1
OFFLINE_PERCENTILE = 40


@dataclass(frozen=True, eq=False)
class OfflineSet:
    policy: Policy
    designs: np.ndarray
    scores: np.ndarray
    score_range: tuple[float, float]
    """Of the full set, hidden rows included."""

    @classmethod
    def split(cls, policy: Policy, designs: np.ndarray, scores: np.ndarray) -> "OfflineSet":
        """Design-Bench's split: the rows at or below the 40th percentile, in stored order."""
        low = scores <= np.percentile(scores, OFFLINE_PERCENTILE)
        return cls(policy, designs[low], scores[low], (float(scores.min()), float(scores.max())))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            allow_pickle=False,
            format=FORMAT,
            designs=self.designs,
            scores=self.scores,
            score_range=self.score_range,
            **self.policy.to_arrays(),
        )

    @classmethod
    def load(cls, path: Path) -> "OfflineSet":
        with np.load(path) as arrays:
            require(arrays["format"] == FORMAT, f"{path} was written by another version of l2hd.")
            worst, best = arrays["score_range"].tolist()
            policy = Policy.from_arrays(arrays)
            return cls(policy, arrays["designs"], arrays["scores"], (worst, best))
