"""A penalty for leaving data that lie in tight clusters, as an optimiser's history does.

Such data say nothing about most directions, and a model's slope along those is mostly error.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.gp.posterior import PosteriorMean

LEAST_ROWS, CENTRES, PROBES = 500, 2048, 128
NEIGHBOUR = 10
# Data count as clustered if neighbours are this much nearer than with the columns shuffled.
CLUSTERED = 0.5
BANDWIDTH = 0.5
# Good rows where few have been tried are worth more than good rows in a crowd.
FRONTIER_BONUS = 0.75
TINY = 1e-30


@dataclass(frozen=True)
class Support:
    """weight × log Σ_i k(x, c_i) / density(c_i): level along the data, falling away from them.

    `tightness` is the distance between neighbours, relative to that in unclustered data.
    """

    cover: PosteriorMean
    weight: float
    tightness: float

    def __call__(self, x: Tensor) -> Tensor:
        return self.weight * (self.cover(x) + TINY).log()

    def with_gradient(self, x: Tensor) -> tuple[Tensor, Tensor]:
        value, gradient = self.cover.with_gradient(x)
        value = value + TINY
        return self.weight * value.log(), self.weight * gradient / value[:, None]


def find_support(best_first: Tensor, weight: float) -> Support | None:
    """The support of the best rows, or None if the rows are few or fill their space."""
    if len(best_first) < LEAST_ROWS or weight == 0:
        return None
    centres = best_first[:CENTRES]
    shuffled = centres.gather(0, torch.rand_like(centres).argsort(0))
    spacing, unclustered = _spacing(centres), _spacing(shuffled)
    if not 0 < spacing < CLUSTERED * unclustered:
        return None
    bandwidth = BANDWIDTH * spacing
    crowding = _density(best_first, centres, spacing)
    weights = (crowding.median() / crowding) ** FRONTIER_BONUS / _density(
        centres, centres, bandwidth
    )
    cover = PosteriorMean(centres / bandwidth, weights, bandwidth)
    return Support(cover, weight, float(spacing / unclustered))


def _density(rows: Tensor, points: Tensor, bandwidth: Tensor) -> Tensor:
    return PosteriorMean(rows / bandwidth, rows.new_ones(len(rows)), bandwidth)(points)


def _spacing(x: Tensor) -> Tensor:
    probes = x[:: max(1, len(x) // PROBES)]
    return torch.cdist(probes, x).kthvalue(NEIGHBOUR + 1).values.median()
