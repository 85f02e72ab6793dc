"""GP regression through a set of centres (Nyström). With every row as a centre it is exact."""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.gp.kernel import rbf
from l2hd.gp.posterior import PosteriorMean

JITTER = 1e-5


@dataclass(frozen=True)
class Basis:
    """Features φ(x) = k(x, c) L⁻ᵀ, where L Lᵀ = k(c, c), under which the GP is ridge regression."""

    centres: Tensor
    lengthscale: Tensor
    whitening: Tensor

    @classmethod
    def around(cls, centres: Tensor, lengthscale: Tensor) -> "Basis":
        centres = centres / lengthscale
        identity = torch.eye(len(centres), dtype=torch.float64, device=centres.device)
        factor = torch.linalg.cholesky(rbf(centres.double(), centres.double()) + JITTER * identity)
        whitening = torch.linalg.solve_triangular(factor.T, identity, upper=True)
        return cls(centres, lengthscale, whitening.to(centres.dtype))

    def __call__(self, x: Tensor) -> Tensor:
        return rbf(x / self.lengthscale, self.centres) @ self.whitening

    def mean(self, coefficients: Tensor) -> PosteriorMean:
        return PosteriorMean(self.centres, self.whitening @ coefficients, self.lengthscale)


@dataclass(frozen=True)
class Evidence:
    """Φᵀ W Φ and Φᵀ W Y: all that the regression needs of the rows. W counts replicates."""

    gram: Tensor
    moments: Tensor

    @classmethod
    def of(cls, features: Tensor, targets: Tensor, counts: Tensor) -> "Evidence":
        weighted = (features * counts[:, None]).T
        return cls((weighted @ features).double(), (weighted @ targets).double())

    def without(self, part: "Evidence") -> "Evidence":
        return Evidence(self.gram - part.gram, self.moments - part.moments)

    def coefficients(self, ratio: float) -> Tensor:
        """One column for each target; `ratio` is the noise variance over the signal variance."""
        return torch.cholesky_solve(self.moments, self._factor(ratio)).float()

    def explained(self, ratio: float) -> Tensor:
        """E such that the posterior variance is σ² (1 − φ E φᵀ)."""
        explained = -ratio * torch.cholesky_inverse(self._factor(ratio))
        explained.diagonal().add_(1)
        return explained.float()

    def _factor(self, ratio: float) -> Tensor:
        matrix = self.gram.clone()
        # The floor covers the rounding of a Gram matrix summed in single precision.
        matrix.diagonal().add_(max(ratio, 1e-6 * float(matrix.trace())))
        return torch.linalg.cholesky(matrix)
