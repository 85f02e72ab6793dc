"""The three numbers that summarise a batch."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Percentiles:
    p100: float
    p80: float
    p50: float

    @classmethod
    def of(cls, scores: np.ndarray) -> "Percentiles":
        """Between two scores the higher is taken, as in the paper's results."""
        return cls(*np.percentile(scores, [100, 80, 50], method="higher").tolist())
