"""Denoising diffusion optimisation models (Krishnamoorthy, Mashkaria and Grover, 2023).

A diffusion model of designs given their score is sampled, with guidance, at the best score.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.score_weights import score_weights
from l2hd.methods.baselines.parts.training import Training, train
from l2hd.methods.interface import Method, Request
from l2hd.progress import track

# (x_t, t, y) ↦ ∇ log p_t(x_t | y), where y = 0 stands for no condition.
Score = Callable[[Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Settings(Training):
    """Sampling is costly, so the pool stops at `max_pool`."""

    hidden: int = 1024
    batch: int = 256
    epochs: int = 1000
    warmup: float = 0.5
    beta_min: float = 0.01
    beta_max: float = 2.0
    drop_condition: float = 0.15
    guidance: float = 2.0
    sampling_steps: int = 1000
    max_pool: int | None = None


def fit_score(data: Dataset, settings: Settings) -> Score:
    network = MLPs([data.width + 2, *[settings.hidden] * 3, data.width], functional.silu)

    def score(x_t: Tensor, t: Tensor, y: Tensor) -> Tensor:
        return network(torch.cat([x_t, t, y], dim=1))[0]

    def loss(batch: Tensor) -> Tensor:
        x, y = data.x[batch], data.y[batch, None]
        t, noise = torch.rand_like(y), torch.randn_like(x)
        integral = settings.beta_min * t + (settings.beta_max - settings.beta_min) * t**2 / 2
        sigma_t = (-torch.expm1(-integral)).sqrt()
        x_t = (-integral / 2).exp() * x + sigma_t * noise
        y = y * (torch.rand_like(y) >= settings.drop_condition)
        return (sigma_t * score(x_t, t, y) + noise).square().sum(1).mean() / 2

    weights = score_weights(data.y, float(data.y.max() - data.y.quantile(0.9)))
    train(network, loss, len(data.x), settings, "Training the diffusion", weights)
    return score


@torch.no_grad()
def reverse_diffusion(score: Score, x: Tensor, target: float, settings: Settings) -> Tensor:
    """Euler–Maruyama from t = 1 to 0, with classifier-free guidance."""
    delta, ones = 1 / settings.sampling_steps, torch.ones_like(x[:, :1])
    for step in track(range(settings.sampling_steps), "Sampling"):
        t = 1 - step * delta
        beta = settings.beta_min + (settings.beta_max - settings.beta_min) * t
        conditioned, free = score(x, t * ones, target * ones), score(x, t * ones, 0 * ones)
        guided = conditioned + settings.guidance * (conditioned - free)
        x = x + delta * beta * (guided + x / 2) + math.sqrt(beta * delta) * torch.randn_like(x)
    return x


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    score = fit_score(data, settings)
    count = max(request.n, min(request.pool, settings.max_pool or request.pool))
    noise = torch.randn(count, data.width, device=data.x.device)
    return reverse_diffusion(score, noise, float(data.y.max()), settings)


METHOD = Method(
    propose,
    Settings(
        hidden=256,
        batch=128,
        steps=4000,
        learning_rate=3e-3,
        warmup=0.05,
        cosine_span=1.0,
        sampling_steps=100,
        max_pool=2048,
    ),
    Settings(),
)
