"""Conditioning by adaptive sampling (Brookes, Park and Listgarten, 2019).

A VAE of the data is refitted again and again to its own most promising samples, with importance
weights that tie it to the first fit.
"""

import copy
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.ensemble import Ensemble, EnsembleTraining, fit_ensemble
from l2hd.methods.baselines.parts.training import adam, descend
from l2hd.methods.baselines.parts.vae import VAE, fit_vae
from l2hd.methods.interface import Method, Request
from l2hd.progress import track

# Far above any useful weight; only keeps Adam's squared gradients finite.
MAX_LOG_RATIO = 20.0


@dataclass(frozen=True)
class Settings(EnsembleTraining):
    learning_rate: float = 3e-4
    latent: int = 32
    vae_epochs: int = 200
    vae_steps: int | None = None
    rounds: int = 20
    samples: int = 800
    quantile: float = 0.8
    round_epochs: int = 10
    round_rate: float = 3e-4


@torch.no_grad()
def weighted_samples(
    prior: VAE, search: VAE, surrogate: Ensemble, settings: Settings
) -> tuple[Tensor, Tensor]:
    """x ~ q(x | z), and the weights p(x | z) / q(x | z) · P(y > γ | x)."""
    z = search.sample_prior(settings.samples)
    q = search.decode(z)
    x = q.sample()
    log_ratio = (prior.decode(z).log_prob(x) - q.log_prob(x)).clamp(max=MAX_LOG_RATIO)
    gamma = surrogate.mean(x).quantile(settings.quantile)
    return x, log_ratio.exp() * surrogate.probability_above(x, gamma)


@on_tensors("onehot")
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    surrogate = fit_ensemble(data, settings)
    vae_training = replace(settings, epochs=settings.vae_epochs, steps=settings.vae_steps)
    prior = fit_vae(data, settings.latent, vae_training)
    search = copy.deepcopy(prior)
    optimiser = adam(search.parameters(), settings.round_rate)
    for _ in track(range(settings.rounds), "Adapting the VAE"):
        x, weights = weighted_samples(prior, search, surrogate, settings)
        for _ in range(settings.round_epochs):
            for batch in torch.randperm(len(x), device=x.device).split(settings.batch):
                descend(optimiser, (weights[batch] * search.negative_elbo(x[batch])).mean())
    return search.decode(search.sample_prior(request.pool)).sample()


METHOD = Method(propose, Settings(steps=3000, vae_steps=2500, learning_rate=2e-3), Settings())
