"""Moving designs uphill."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from l2hd.methods.baselines.parts.training import adam, descend
from l2hd.methods.interface import Request

Objective = Callable[[Tensor], Tensor]


def plain_ascent(
    objective: Objective, x: Tensor, rate: Tensor | float, steps: Iterable[int]
) -> list[Tensor]:
    """The iterates of x ← x + rate·√d·∇f(x)."""
    path, stride = [], rate * math.sqrt(x.shape[-1])
    for _ in steps:
        x = x.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(objective(x).sum(), x)
        x = x.detach() + stride * gradient
        path.append(x)
    return path


class AdamAscent:
    """Adam on designs, with a rate for each column."""

    def __init__(self, start: Tensor, rates: Tensor | float) -> None:
        self.start, self.rates = start, rates
        self.travel = torch.zeros_like(start, requires_grad=True)
        # Adam ignores the scale of gradients, so scaling its unit steps sets each column's rate.
        self.optimiser = adam([self.travel], 1.0)

    @property
    def x(self) -> Tensor:
        return self.start + self.rates * self.travel.detach()

    def step(self, objective: Objective) -> Tensor:
        descend(self.optimiser, -objective(self.start + self.rates * self.travel).sum())
        return self.x


def last_first(path: list[Tensor], request: Request) -> Tensor:
    """The last iterates, which are the answer, then evenly spaced earlier ones for the pool."""
    count = min(len(path), math.ceil(request.pool / request.n))
    picks = np.linspace(len(path), 0, count, endpoint=False).round().astype(int) - 1
    return torch.cat([path[pick] for pick in picks])
