"""Design-Bench's surrogate: Gaussian networks, each trained on its own bootstrap resample."""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.methods.baselines.parts.dataset import Dataset
from l2hd.methods.baselines.parts.distributions import gaussian_nll
from l2hd.methods.baselines.parts.networks import GaussianMLPs, leaky_relu
from l2hd.methods.baselines.parts.training import Training, train


@dataclass(frozen=True)
class EnsembleTraining(Training):
    members: int = 5
    layers: int = 1


@dataclass(frozen=True)
class Ensemble:
    """The equal mixture of the members' Gaussians."""

    networks: GaussianMLPs

    def mean(self, x: Tensor) -> Tensor:
        return self.networks.body(x)[..., 0].mean(0)

    def probability_above(self, x: Tensor, threshold: Tensor) -> Tensor:
        mean, sd = self.networks(x)
        return torch.special.ndtr((mean - threshold) / sd).mean(0)[:, 0]


def fit_ensemble(data: Dataset, settings: EnsembleTraining) -> Ensemble:
    sizes = [data.width, *[settings.hidden] * settings.layers, 1]
    networks = GaussianMLPs(sizes, leaky_relu, settings.members)
    rows = len(data.x)
    resamples = torch.randint(rows, (settings.members, rows), device=data.x.device)
    counts = torch.stack([resample.bincount(minlength=rows) for resample in resamples])

    def loss(batch: Tensor) -> Tensor:
        return gaussian_nll(data.y[batch, None], *networks(data.x[batch])).mean(1).sum()

    train(networks, loss, rows, settings, "Training the surrogate", counts.float())
    return Ensemble(networks.requires_grad_(False))
