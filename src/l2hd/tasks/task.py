"""What a benchmark task is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from l2hd.errors import require
from l2hd.space import OfflineData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Scores:
    """Scaled scores, and which designs got the worst one because the oracle failed on them."""

    values: np.ndarray
    failed: np.ndarray


@dataclass(frozen=True)
class Task:
    """`oracle` maps designs to scores in the data's units, NaN where it cannot score one.

    `score_range` is mapped to [0, 1] in results, and `note` is printed under them. `draw` pictures
    the best offline design beside the best proposed one.
    """

    name: str
    data: OfflineData
    oracle: Callable[[pd.DataFrame], np.ndarray]
    score_range: tuple[float, float] = (0.0, 1.0)
    note: str = ""
    draw: Callable[[pd.Series, pd.Series], "Figure"] | None = None

    def __post_init__(self) -> None:
        worst, best = self.score_range
        require(-np.inf < worst < best < np.inf, f"{self.name}: score_range must be (worst, best).")

    def scaled(self, scores: np.ndarray) -> np.ndarray:
        worst, best = self.score_range
        return (scores - worst) / (best - worst)

    def score(self, designs: pd.DataFrame) -> Scores:
        scores = np.asarray(self.oracle(designs[self.data.space.names]), np.float64).ravel()
        require(
            len(scores) == len(designs),
            f"The oracle of {self.name} returned {len(scores)} scores for {len(designs)} designs.",
        )
        failed = ~np.isfinite(scores)
        return Scores(np.where(failed, 0.0, self.scaled(scores)), failed)
