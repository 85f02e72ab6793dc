"""The three regression networks that ICT and Tri-mentoring refine and then climb."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.methods.baselines.parts.dataset import Dataset
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.training import Training, adam, batches, descend

PROXIES = 3
MAX_HELD_OUT = 5000


@dataclass(frozen=True)
class ProxyTraining(Training):
    """`offline_rows` is the size of the sample that judges a simulated step; None takes all."""

    hidden: int = 2048
    batch: int = 128
    learning_rate: float = 0.1
    epochs: int = 200
    cosine_span: float | None = 1.0
    offline_rows: int | None = None
    ascent_rate_numbers: float = 1e-3
    ascent_rate_classes: float = 0.1

    def ascent_rates(self, data: Dataset) -> Tensor:
        return data.by_column(self.ascent_rate_numbers, self.ascent_rate_classes)


def fit_proxies(data: Dataset, settings: ProxyTraining) -> MLPs:
    """Each proxy ends as it was when it correlated best with the tenth of the rows held out."""
    proxies = MLPs([data.width, settings.hidden, settings.hidden, 1], torch.relu, PROXIES)
    order = torch.randperm(len(data.x), device=data.x.device)
    held_out, kept = order.tensor_split([min(len(order) // 10, MAX_HELD_OUT)])
    best = [weight.detach().clone() for weight in proxies.weights]
    best_correlation = data.y.new_full((PROXIES,), -1.0)
    optimiser, epoch = adam(proxies.parameters(), settings.learning_rate), 0
    # Equal weights give each proxy batches of its own.
    weights = data.y.new_ones(PROXIES, len(kept))
    for progress, batch in batches(len(kept), settings, "Training the proxies", weights):
        errors = proxies(data.x[kept[batch]])[..., 0] - data.y[kept[batch]]
        descend(optimiser, errors.square().mean(1).sum(), settings.rate_at(progress))
        if int(progress * settings.epochs) > epoch:
            epoch = int(progress * settings.epochs)
            with torch.no_grad():
                correlation = _correlation(proxies(data.x[held_out])[..., 0], data.y[held_out])
                better = correlation >= best_correlation
                best_correlation[better] = correlation[better]
                for stored, weight in zip(best, proxies.weights, strict=True):
                    stored[better] = weight[better]
    for stored, weight in zip(best, proxies.weights, strict=True):
        weight.detach().copy_(stored)
    return proxies


def _correlation(predicted: Tensor, y: Tensor) -> Tensor:
    """Zero where there is no spread, so that the latest weights win if nothing can be judged."""
    return torch.cosine_similarity(predicted - predicted.mean(1, keepdim=True), y - y.mean(), dim=1)


def stepped(weights: Sequence[Tensor], loss: Tensor, rate: float, simulate: bool) -> list[Tensor]:
    """The weights after one plain step; a simulated step can be differentiated."""
    gradients = torch.autograd.grad(loss, weights, create_graph=simulate)
    moved = [w.add(g, alpha=-rate) for w, g in zip(weights, gradients, strict=True)]
    return moved if simulate else [weight.detach().requires_grad_() for weight in moved]


def offline_error(
    proxies: MLPs, weights: Sequence[Tensor], data: Dataset, rows: int | None
) -> Tensor:
    """The mean squared error on the offline data, summed over the networks in `weights`."""
    x, y = data.x, data.y
    if rows is not None and rows < len(x):
        sample = torch.randint(len(x), (rows,), device=x.device)
        x, y = x[sample], y[sample]
    return (proxies(x, weights)[..., 0] - y).square().mean(1).sum()
