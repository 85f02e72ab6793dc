"""Kernel parameters by marginal likelihood, with GPyTorch."""

import math
from dataclasses import dataclass

import gpytorch
import torch
from torch import Tensor

from l2hd.neural import Adam

STEPS = 30
LEARNING_RATE = 0.25
# Standard deviations of the priors on the logarithms of the parameters.
SHARED_PRIOR, RELEVANCE_PRIOR, VARIANCE_PRIOR, NOISE_PRIOR = 1.0, 0.8, 1.0, 2.0
STARTING_NOISE, TYPICAL_NOISE, LEAST_NOISE = 0.8, 0.1, 1e-3


@dataclass(frozen=True)
class KernelFit:
    """A length-scale for each column, the signal variance and the noise variance."""

    lengthscale: Tensor
    variance: float
    noise: float

    @property
    def ratio(self) -> float:
        return self.noise / self.variance


def fit_kernel(x: Tensor, y: Tensor, counts: Tensor, groups: Tensor) -> KernelFit:
    """Columns with the same entry in `groups` share a length-scale.

    A prior pulls the groups' length-scales together, so that few rows in many dimensions do not
    pick out inputs by chance.
    """
    kernel = gpytorch.kernels.RBFKernel().to(x.device).requires_grad_(False)
    kernel.lengthscale = x.new_ones(())
    x, y, counts = x.double(), y.double(), counts.double()
    typical_distance = x.var(0, correction=0).sum().sqrt().clamp(min=1.0)
    logs = x.new_zeros(3 + int(groups.max()) + 1)
    # Started from little noise, the fit would explain noise by a very short length-scale.
    logs[2] = math.log(STARTING_NOISE / TYPICAL_NOISE)
    prior = torch.full_like(logs, RELEVANCE_PRIOR)
    prior[:3] = x.new_tensor([SHARED_PRIOR, VARIANCE_PRIOR, NOISE_PRIOR])

    def parameters() -> tuple[Tensor, Tensor, Tensor]:
        lengthscale = typical_distance * (logs[0] + logs[3:][groups]).exp()
        return lengthscale, logs[1].exp(), LEAST_NOISE + TYPICAL_NOISE * logs[2].exp()

    optimiser = Adam([logs])
    with gpytorch.settings.fast_computations(False, False, False):
        for step in range(STEPS):
            lengthscale, variance, noise = parameters()
            scaled = x / lengthscale
            covariance = variance * kernel(scaled).to_dense() + torch.diag(noise / counts)
            marginal = gpytorch.distributions.MultivariateNormal(torch.zeros_like(y), covariance)
            loss = (logs / prior).square().sum() / 2 - marginal.log_prob(y)
            optimiser.step(loss, LEARNING_RATE * min(1, 2 * (1 - step / STEPS)))
    optimiser.finish()
    lengthscale, variance, noise = parameters()
    return KernelFit(lengthscale.float(), float(variance), float(noise))
