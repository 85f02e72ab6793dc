"""A penalty for leaving data that lie in tight clusters, as an optimiser's history does.

Such data say nothing about most directions, and a model's slope along those is mostly error. What
can be trusted are *anchors*: the best rows, each averaged with its neighbours, which cancels the
random steps that the optimiser took.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.gp.posterior import PosteriorMean

LEAST_ROWS, ANCHORS = 500, 256
AVERAGED, CROWD = 16, 100
# Data count as clustered if neighbours are this much nearer than with the columns shuffled.
CLUSTERED = 0.5
# As a part of the distance between neighbours.
BANDWIDTH = 0.3
# Good rows where few have been tried are worth more than good rows in a crowd.
FRONTIER_BONUS = 3.0
TINY = 1e-30


@dataclass(frozen=True)
class Support:
    """weight × log Σ_i w_i k(x, anchor_i): level among the anchors, falling away from them.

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

    def nearest_anchors(self, x: Tensor) -> Tensor:
        anchors = self.cover.centres * self.cover.lengthscale
        return anchors[torch.cdist(x, anchors).argmin(1)]


def find_support(best_first: Tensor, box: tuple[Tensor, Tensor], weight: float) -> Support | None:
    """None if the rows are few or fill their space."""
    if len(best_first) < LEAST_ROWS or weight == 0:
        return None
    shuffled = best_first.gather(0, torch.rand_like(best_first).argsort(0))
    distances, neighbours = _nearest(best_first)
    spacing = distances[:, AVERAGED].median()
    unclustered = _nearest(shuffled)[0][:, AVERAGED].median()
    if not 0 < spacing < CLUSTERED * unclustered:
        return None
    bandwidth = BANDWIDTH * spacing
    centres = best_first[neighbours[:, :AVERAGED]].mean(1).clamp(*box) / bandwidth
    density = PosteriorMean(centres, centres.new_ones(len(centres)), bandwidth)(centres * bandwidth)
    room = distances[:, CROWD] / distances[:, CROWD].median()
    cover = PosteriorMean(centres, room**FRONTIER_BONUS / density, bandwidth)
    return Support(cover, weight, float(spacing / unclustered))


def _nearest(x: Tensor) -> tuple[Tensor, Tensor]:
    """Distances to, and numbers of, the rows nearest to each of the first rows."""
    return torch.cdist(x[:ANCHORS], x).topk(CROWD + 1, largest=False)
