"""Past experiments: all that a method is given."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from l2hd.errors import require
from l2hd.space.space import Space


@dataclass(frozen=True)
class OfflineData:
    """Designs with their scores, NaN where there is no result.

    Higher scores are better, unless `aim` is set: then the best score is the one nearest to it.
    """

    space: Space
    designs: pd.DataFrame
    scores: np.ndarray
    aim: float | None = None

    def __post_init__(self) -> None:
        require(self.scores.shape == (len(self.designs),), "Each design needs exactly one score.")
        require(not np.isinf(self.scores).any(), "Scores must be finite, or NaN for no result.")

    @property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.scores)

    def take(self, rows: np.ndarray) -> "OfflineData":
        designs = self.designs.iloc[rows].reset_index(drop=True)
        return replace(self, designs=designs, scores=self.scores[rows])

    def with_few_labels(self, fraction: float, rng: np.random.Generator) -> "OfflineData":
        """The few-shot setting: every design, but the scores of a random fraction only."""
        kept = max(2, round(fraction * len(self.scores)))
        scores = self.scores.astype(np.float64)
        scores[rng.permutation(len(scores))[kept:]] = np.nan
        return replace(self, scores=scores)
