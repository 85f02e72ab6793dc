"""A variational autoencoder of one-hot encoded designs."""

import torch
from torch import Tensor, nn

from l2hd.methods.baselines.parts.dataset import Dataset
from l2hd.methods.baselines.parts.distributions import Factorised, kl_from_standard
from l2hd.methods.baselines.parts.networks import GaussianMLPs, leaky_relu
from l2hd.methods.baselines.parts.training import Training, train
from l2hd.methods.runtime import device
from l2hd.space.encoding import Encoder


class VAE(nn.Module):
    def __init__(self, encoder: Encoder, latent: int, hidden: int) -> None:
        super().__init__()
        self.encoder, self.latent = encoder, latent
        self.recognition = GaussianMLPs([encoder.width, hidden, latent], leaky_relu)
        self.generation = GaussianMLPs([latent, hidden, encoder.width], leaky_relu)

    def sample_prior(self, n: int) -> Tensor:
        return torch.randn(n, self.latent, device=device())

    def sample_posterior(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """z ~ q(z | x), and the KL divergence of q from the prior."""
        (mean,), (sd,) = self.recognition(x)
        return mean + sd * torch.randn_like(mean), kl_from_standard(mean, sd).sum(-1)

    def decode(self, z: Tensor) -> Factorised:
        (location,), (sd,) = self.generation(z)
        return Factorised(self.encoder, location, sd)

    def negative_elbo(self, x: Tensor, kl_weight: float = 1.0) -> Tensor:
        z, kl = self.sample_posterior(x)
        return kl_weight * kl - self.decode(z).log_prob(x)


def fit_vae(data: Dataset, latent: int, training: Training, kl_weight: float = 1.0) -> VAE:
    vae = VAE(data.encoder, latent, training.hidden)

    def loss(batch: Tensor) -> Tensor:
        return vae.negative_elbo(data.x[batch], kl_weight).mean()

    train(vae, loss, len(data.x), training, "Training the VAE")
    return vae
