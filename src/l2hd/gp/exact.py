"""Exact posterior means for many nearby kernel parameters, from few Cholesky factors."""

import math

import torch
from torch import Tensor

from l2hd.gp.conjugate import solve
from l2hd.gp.kernel import rbf, rbf_product
from l2hd.gp.posterior import PosteriorMean

TOLERANCE = 2e-4
MAX_ITERATIONS = 500
FACTOR_REACH = 0.08


class ExactFamily:
    """The mean depends on ℓ and the ratio r = noise / σ² alone: w = (K_ℓ + r I)⁻¹ y.

    One member's factor preconditions conjugate gradients for those with a similar ℓ. The factor is
    in single precision and the iteration in double: solved in single precision alone, the end
    points of long climbs are off by about 2%.
    """

    def __init__(self, x: Tensor, y: Tensor) -> None:
        self.x, self.y = x, y
        self.factor, self.factored_at = x.new_empty(0), math.inf

    def mean(self, lengthscale: float, ratio: float) -> PosteriorMean:
        if abs(self.factored_at / lengthscale - 1) > FACTOR_REACH:
            self._factorise(lengthscale, ratio)
        centres = self.x.double() / lengthscale
        weights = solve(
            lambda vector: rbf_product(centres, centres, vector) + ratio * vector,
            self._precondition,
            self.y[:, None].double(),
            TOLERANCE,
            MAX_ITERATIONS,
        )
        scale = self.x.new_tensor(lengthscale)
        return PosteriorMean(centres.to(scale), weights[:, 0].to(scale), scale)

    def _factorise(self, lengthscale: float, ratio: float) -> None:
        self.factored_at, scaled = lengthscale, self.x / lengthscale
        # Single precision cannot factorise every such matrix; the ridge only slows convergence.
        for ridge in (ratio, 10 * ratio, 100 * ratio, 1.0):
            del self.factor  # It may take a gigabyte.
            # Column-major, so that LAPACK can work in place.
            self.factor = rbf(scaled, scaled).T
            self.factor.diagonal().fill_(1 + ridge)
            failed = torch.zeros((), dtype=torch.int32, device=scaled.device)
            torch.linalg.cholesky_ex(self.factor, out=(self.factor, failed))
            if not failed:
                break

    def _precondition(self, vector: Tensor) -> Tensor:
        half = torch.linalg.solve_triangular(self.factor, vector.to(self.factor), upper=False)
        return torch.linalg.solve_triangular(self.factor.T, half, upper=True).double()
