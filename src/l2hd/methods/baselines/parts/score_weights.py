"""Row weights that turn a generative model's attention to the best scores."""

import torch
from torch import Tensor

BINS = 20
RARITY = 0.001
MAX_WEIGHT = 5.0


def score_weights(y: Tensor, temperature: float) -> Tensor:
    """A bin with frequency h and upper edge e is given mass ∝ exp(e/T)·h/(h + 0.001).

    A row's weight is that mass over h, clipped (Kumar and Levine, 2020).
    """
    edges = torch.linspace(float(y.min()), float(y.max()), BINS + 1, device=y.device)[1:]
    bins = torch.bucketize(y, edges[:-1], right=True)
    frequency = bins.bincount(minlength=BINS) / len(y)
    mass = (edges / max(temperature, 1e-3) + (frequency / (frequency + RARITY)).log()).softmax(0)
    return (mass[bins] / frequency[bins]).clamp(max=MAX_WEIGHT)
