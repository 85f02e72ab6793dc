"""The posterior mean of a GP whose prior mean is a weighted sum of trends."""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.gp.posterior import PosteriorMean
from l2hd.gp.trend import Trend

CHUNK_ROWS = 512


def trend_values(trend: Trend, x: Tensor) -> Tensor:
    """(members, n), in chunks whose activations stay in the cache."""
    return torch.cat([trend(chunk) for chunk in x.split(CHUNK_ROWS if x.is_cpu else 16384)], 1)


@dataclass(frozen=True)
class Function:
    """g(x) = Σ_j share_j trend_j(x) + the posterior mean of what the trends leave."""

    trends: tuple[Trend, ...]
    shares: tuple[float, ...]
    residual: PosteriorMean

    def __call__(self, x: Tensor) -> Tensor:
        return self.residual(x) + self._prior(x)

    def with_gradient(self, x: Tensor) -> tuple[Tensor, Tensor]:
        value, gradient = self.residual.with_gradient(x)
        if not self.trends:
            return value, gradient
        x = x.detach().requires_grad_()
        prior = self._prior(x)
        return value + prior.detach(), gradient + torch.autograd.grad(prior.sum(), x)[0]

    def _prior(self, x: Tensor) -> Tensor:
        total = x.new_zeros(len(x))
        for trend, share in zip(self.trends, self.shares, strict=True):
            total = total + share * trend_values(trend, x).mean(0)
        return total
