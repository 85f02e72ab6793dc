"""Robust model adaptation (Yu et al., 2021).

The surrogate is trained to withstand small changes of its weights. Before each ascent step, such
a change makes it as flat as it can be around the current designs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from l2hd.methods.baselines.parts.ascent import AdamAscent, last_first
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.distributions import gaussian_nll
from l2hd.methods.baselines.parts.networks import GaussianMLPs
from l2hd.methods.baselines.parts.training import Training, adam, batches
from l2hd.methods.baselines.parts.vae import fit_vae
from l2hd.methods.interface import Method, Request
from l2hd.progress import track

Weights = Sequence[Tensor]


@dataclass(frozen=True)
class Settings(Training):
    """The `_classes` settings, and the VAE, apply if the space has any category or letter.

    A `vae_kl_weight` below 1 stops the VAE from ignoring its input on near-uniform sequences.
    """

    hidden: int = 64
    batch: int = 128
    input_noise: float = 0.2
    radius_numbers: float = 5e-3
    radius_classes: float = 5e-4
    attack_steps: int = 20
    adapt_steps: int = 100
    alpha: float = 1.0
    ascent_steps: int = 500
    ascent_rate_numbers: float = 3e-3
    ascent_rate_classes: float = 2e-3
    latent: int = 32
    vae_hidden: int = 256
    vae_kl_weight: float = 1.0
    vae_epochs: int = 200
    vae_steps: int | None = None


def perturb(
    weights: Weights, loss: Callable[[Weights], Tensor], radius: float, steps: int
) -> Weights:
    """Lower `loss` (raise it, if `radius` < 0), moving each tensor W by at most |radius|·‖W‖."""
    lengths = [radius / steps * weight.detach().norm() for weight in weights]
    moved = [weight.detach().clone().requires_grad_() for weight in weights]
    for _ in range(steps):
        gradients = torch.autograd.grad(loss(moved), moved)
        for weight, gradient, length in zip(moved, gradients, lengths, strict=True):
            weight.detach().addcmul_(gradient, length / (gradient.norm() + 1e-12), value=-1)
    return moved


def nll(model: GaussianMLPs, x: Tensor, y: Tensor, weights: Weights) -> Tensor:
    return gaussian_nll(y[:, None], *model(x, weights)).mean()


def roughness(model: GaussianMLPs, x: Tensor, y: Tensor, alpha: float, weights: Weights) -> Tensor:
    """mean ‖∇ₓμ(x)‖ + α·NLL(y | x)."""
    x = x.detach().requires_grad_()
    mean, sd = model(x, weights)
    (slope,) = torch.autograd.grad(mean.sum(), x, create_graph=True)
    return slope.norm(dim=1).mean() + alpha * gaussian_nll(y[:, None], mean, sd).mean()


def fit_robust(data: Dataset, radius: float, settings: Settings) -> GaussianMLPs:
    model = GaussianMLPs([data.width, settings.hidden, settings.hidden, 1], functional.softplus)
    bounds = [model.low, model.high]
    optimiser = adam(model.parameters(), settings.learning_rate)
    for progress, batch in batches(len(data.x), settings, "Training the surrogate"):
        x = data.x[batch] + settings.input_noise * torch.randn_like(data.x[batch])
        loss = partial(nll, model, x, data.y[batch])
        worst = perturb(model.body.weights, loss, -radius, settings.attack_steps)
        gradients = torch.autograd.grad(loss(worst), [*worst, *bounds])
        for weight, gradient in zip([*model.body.weights, *bounds], gradients, strict=True):
            weight.grad = gradient.contiguous() / gradient.norm().clamp(min=1)
        optimiser.param_groups[0]["lr"] = settings.rate_at(progress)
        optimiser.step()
    return model.requires_grad_(False)


def search(data: Dataset, settings: Settings, request: Request) -> Tensor:
    radius = settings.radius_classes if data.has_classes else settings.radius_numbers
    rate = settings.ascent_rate_classes if data.has_classes else settings.ascent_rate_numbers
    model, top = fit_robust(data, radius, settings), data.top(request.n)
    ascent, targets, path = AdamAscent(data.x[top], rate), data.y[top], []
    at_start = model.body(ascent.x)[0, :, 0]

    def trusted_gain(weights: Weights, x: Tensor) -> Tensor:
        mean = model.body(x, weights)[0, :, 0]
        return mean - (mean - at_start).square() / 8

    for _ in track(range(settings.ascent_steps), "Ascending"):
        loss = partial(roughness, model, ascent.x, targets, settings.alpha)
        adapted = perturb(model.body.weights, loss, radius, settings.adapt_steps)
        path.append(ascent.step(partial(trusted_gain, adapted)))
        targets = model.body(ascent.x, adapted)[0, :, 0].detach()
    return last_first(path, request)


@on_tensors("onehot")
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    if not data.has_classes:
        return search(data, settings, request)
    training = replace(
        settings, hidden=settings.vae_hidden, epochs=settings.vae_epochs, steps=settings.vae_steps
    )
    vae = fit_vae(data, settings.latent, training, settings.vae_kl_weight).requires_grad_(False)
    z, _ = vae.sample_posterior(data.x)
    sd, mean = torch.std_mean(z, dim=0)
    found = search(replace(data, x=(z - mean) / sd), settings, request)
    return vae.decode(found * sd + mean).location


METHOD = Method(
    propose,
    Settings(
        steps=3000,
        learning_rate=3e-3,
        attack_steps=1,
        adapt_steps=5,
        vae_steps=1000,
        vae_hidden=128,
        vae_kl_weight=0.1,
    ),
    Settings(),
)
