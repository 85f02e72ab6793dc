"""Probabilities of scores and of one-hot encoded designs."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.space.encoding import Encoder


def gaussian_nll(x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    """−log N(x; mean, sd²) for each entry, less the constant."""
    return ((x - mean) / sd).square() / 2 + sd.log()


def kl_from_standard(mean: Tensor, sd: Tensor) -> Tensor:
    """KL(N(mean, sd²) ‖ N(0, 1)) for each entry."""
    return (mean.square() + sd.square() - 1) / 2 - sd.log()


def gumbel_like(x: Tensor) -> Tensor:
    return -torch.rand_like(x).clamp(min=1e-20).log().neg().log()


def map_classes(encoder: Encoder, x: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Apply `function` to each slot's classes (… × slots × classes); numbers pass through."""
    pieces = []
    for block in encoder.blocks:
        piece = x[..., block.columns]
        if block.classes:
            piece = function(piece.unflatten(-1, (-1, block.classes))).flatten(-2)
        pieces.append(piece)
    return torch.cat(pieces, -1)


@dataclass(frozen=True)
class Factorised:
    """Independent slots: `location` holds the logits of classes and the means of numbers."""

    encoder: Encoder
    location: Tensor
    sd: Tensor

    def sample(self) -> Tensor:
        def draw(logits: Tensor) -> Tensor:
            winner = (logits + gumbel_like(logits)).argmax(-1, keepdim=True)
            return torch.zeros_like(logits).scatter_(-1, winner, 1.0)

        location = self.location.detach()
        numbers = location + self.sd.detach() * torch.randn_like(location)
        return torch.where(self._is_class, map_classes(self.encoder, location, draw), numbers)

    def log_prob(self, x: Tensor) -> Tensor:
        """One value for each row, up to a constant."""
        classes = x * map_classes(self.encoder, self.location, lambda z: z.log_softmax(-1))
        numbers = -gaussian_nll(x, self.location, self.sd)
        return torch.where(self._is_class, classes, numbers).sum(-1)

    @property
    def _is_class(self) -> Tensor:
        classes = self.encoder.space.classes[self.encoder.slot_of_column]
        return torch.as_tensor(classes > 0, device=self.location.device)
