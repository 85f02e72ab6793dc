"""A GP posterior mean and its gradient in closed form."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from l2hd.gp.kernel import rbf_product


@dataclass(frozen=True)
class PosteriorMean:
    """g(x) = Σ_i w_i k(x / ℓ, c_i), with the centres c already divided by ℓ."""

    centres: Tensor
    weights: Tensor
    lengthscale: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        return rbf_product(x / self.lengthscale, self.centres, self.weights[:, None])[:, 0]

    def with_gradient(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """∇g = (Σ_i w_i k_i c_i − g x / ℓ) / ℓ, so one product gives both."""
        scaled = x / self.lengthscale
        sums = rbf_product(scaled, self.centres, self._weighted_centres)
        value = sums[:, -1:]
        return value[:, 0], (sums[:, :-1] - value * scaled) / self.lengthscale

    @cached_property
    def _weighted_centres(self) -> Tensor:
        weights = self.weights[:, None]
        return torch.cat([weights * self.centres, weights], 1)
