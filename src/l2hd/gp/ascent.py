"""Climbing and descending a function: the paper's plain steps, and steps between real designs."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

# Designs (n, d) → their values (n,) and gradients (n, d).
Slope = Callable[[Tensor], tuple[Tensor, Tensor]]


def follow_gradient(slope: Slope, x: Tensor, rate: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """x ← x + η ∇g(x), `steps` times. `rate` holds η for each row, negative to descend."""
    for _ in range(steps):
        x = x + rate[:, None] * slope(x)[1]
    return x, slope(x)[0]


@dataclass(frozen=True)
class Terrain:
    """Where a climb may go, column by column.

    `slot` numbers the one-hot vectors, `is_number` marks the other columns, and `stride` is the
    longest step along those. `project` returns nearby designs and which of them are feasible.
    """

    slot: Tensor
    is_number: Tensor
    low: Tensor
    high: Tensor
    stride: float
    project: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None


def climb(
    slope: Slope, x: Tensor, sign: Tensor, lengths: Tensor, terrain: Terrain
) -> tuple[Tensor, Tensor]:
    """Row i tries `lengths[i]` moves that the gradient suggests, and keeps those that raise
    `sign[i]` × g. Every point on the way is a real design, so networks are never asked about
    blends of letters, and the climb cannot overshoot.
    """
    x = x.clone()
    value, gradient = slope(x)
    for step in range(int(lengths.max())):
        rows = (lengths > step).nonzero()[:, 0]
        trial = _move(x[rows], sign[rows, None] * gradient[rows], terrain)
        feasible = torch.ones_like(rows, dtype=torch.bool)
        if terrain.project is not None:
            trial, feasible = terrain.project(trial)
        trial_value, trial_gradient = slope(trial)
        better = feasible & (sign[rows] * (trial_value - value[rows]) > 0)
        kept = rows[better]
        x[kept], value[kept] = trial[better], trial_value[better]
        gradient[kept] = trial_gradient[better]
    return x, value


def _move(x: Tensor, gradient: Tensor, terrain: Terrain) -> Tensor:
    if terrain.is_number.all():
        return _step(x, gradient, terrain)
    if not terrain.is_number.any():
        return _mutate(x, gradient, terrain)
    coin = torch.rand(len(x), 1, device=x.device) < 0.5
    return torch.where(coin, _step(x, gradient, terrain), _mutate(x, gradient, terrain))


def _step(x: Tensor, gradient: Tensor, terrain: Terrain) -> Tensor:
    """Move the numbers along the gradient, by a random part of the stride."""
    blocked = torch.where(gradient > 0, x >= terrain.high, x <= terrain.low) | ~terrain.is_number
    direction = torch.nn.functional.normalize(gradient.masked_fill(blocked, 0), dim=1)
    length = terrain.stride * 0.1 ** torch.rand(len(x), 1, device=x.device)
    return (x + length * direction).clamp(terrain.low, terrain.high)


def _mutate(x: Tensor, gradient: Tensor, terrain: Terrain) -> Tensor:
    """Change one class, drawn from the few that the gradient expects the most from."""
    slots = terrain.slot.expand_as(x)
    present = torch.zeros_like(x).scatter_add_(1, slots, gradient * x).gather(1, slots)
    closed = terrain.is_number | (x > 0) | (terrain.high == 0)
    gains, columns = (gradient - present).masked_fill(closed, -torch.inf).topk(min(8, x.shape[1]))
    rank = (gains.isfinite().sum(1, keepdim=True) * torch.rand_like(x[:, :1]).square()).long()
    column = columns.gather(1, rank)
    mutated = x.masked_fill(slots == terrain.slot[column], 0).scatter_(1, column, 1)
    return torch.where(gains[:, :1].isfinite(), mutated, x)
