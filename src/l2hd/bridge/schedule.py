"""The Brownian bridge from a high design x_0 (m = 0) to a low design x_T (m = 1)."""

import torch
from torch import Tensor

STEPS = 1000
# Keeping m inside (0, 1) keeps δ, which the reverse step divides by, above zero.
FIRST_M, LAST_M = 0.001, 0.999


def mixing(step: Tensor) -> Tensor:
    """m_t, for step numbers 0 … STEPS − 1."""
    return FIRST_M + (LAST_M - FIRST_M) * step / (STEPS - 1)


def variance(m: Tensor) -> Tensor:
    """δ_t = 2 (m_t − m_t²)."""
    return 2 * m * (1 - m)


def forward(x_0: Tensor, x_T: Tensor, m: Tensor, noise: Tensor) -> Tensor:
    """x_t = (1 − m_t) x_0 + m_t x_T + √δ_t ε."""
    return torch.lerp(x_0, x_T, m) + variance(m).sqrt() * noise


def reverse(
    x_t: Tensor, x_0: Tensor, x_T: Tensor, m_t: Tensor, m_s: Tensor, noise: Tensor, eta: float
) -> Tensor:
    """Step back to an earlier time s.

    With η = 1 this samples q(x_s | x_t, x_0, x_T), whose variance is δ̃ = 2 m_s (m_t − m_s) / m_t.
    A smaller η takes η² δ̃ of fresh noise and the rest from x_t, which keeps the marginal of x_s.
    """
    posterior_variance = 2 * m_s * (m_t - m_s) / m_t
    kept = ((variance(m_s) - eta**2 * posterior_variance) / variance(m_t)).sqrt()
    residual = x_t - torch.lerp(x_0, x_T, m_t)
    return torch.lerp(x_0, x_T, m_s) + kept * residual + eta * posterior_variance.sqrt() * noise
