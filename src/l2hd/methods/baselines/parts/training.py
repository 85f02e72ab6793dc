"""Mini-batch training with Adam."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from l2hd.errors import require
from l2hd.methods.runtime import device
from l2hd.progress import track


@dataclass(frozen=True)
class Training:
    """The size and training of a method's main network; each method adds its own settings.

    `steps`, if set, replaces `epochs`, so that the work does not depend on the number of rows.
    The rate climbs over the `warmup` fraction of the training. If `cosine_span` is set, it then
    follows a cosine that reaches zero after that many times the training's length.
    """

    hidden: int = 256
    batch: int = 100
    learning_rate: float = 1e-3
    epochs: int = 100
    steps: int | None = None
    warmup: float = 0.0
    cosine_span: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None and field.type in (int, int | None):
                whole = isinstance(value, int) and value >= 1
                require(whole, f"{field.name} must be a whole number, 1 or more, not {value!r}.")
            elif value is not None and field.type in (float, float | None):
                valid = isinstance(value, int | float) and 0 <= value < math.inf
                require(valid, f"{field.name} must be a number, 0 or more, not {value!r}.")
        require(self.warmup < (self.cosine_span or 1), "warmup must end before the training does.")

    def step_count(self, rows: int) -> int:
        return self.steps or self.epochs * math.ceil(rows / self.batch)

    def rate_at(self, progress: float) -> float:
        if progress < self.warmup:
            return self.learning_rate * progress / self.warmup
        if not self.cosine_span:
            return self.learning_rate
        angle = math.pi * (progress - self.warmup) / (self.cosine_span - self.warmup)
        return self.learning_rate * (1 + math.cos(angle)) / 2


def batches(
    rows: int, training: Training, label: str, weights: Tensor | None = None
) -> Iterator[tuple[float, Tensor]]:
    """The fraction of the training done, and the row indices, for each step.

    Rows are drawn in proportion to `weights` (rows, or networks × rows). That gives the expected
    gradient of a weighted loss, up to a factor, with less noise.
    """
    steps, size = training.step_count(rows), min(rows, training.batch)
    epoch: list[Tensor] = []
    for step in track(range(steps), label):
        if not epoch:
            if weights is None:
                order = torch.randperm(rows, device=device())
            else:
                order = torch.multinomial(weights, rows, replacement=True)
            epoch = list(order[..., : rows - rows % size].split(size, dim=-1))
        yield (step + 1) / steps, epoch.pop()


def adam(
    parameters: Iterable[Tensor], rate: float, betas: tuple[float, float] = (0.9, 0.999)
) -> torch.optim.Adam:
    return torch.optim.Adam(parameters, rate, betas, fused=True)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, rate: float | None = None) -> None:
    """One step, which computes no gradient for parameters outside the optimiser."""
    (group,) = optimiser.param_groups
    if rate is not None:
        group["lr"] = rate
    optimiser.zero_grad()
    loss.backward(inputs=group["params"])
    optimiser.step()


def train(
    network: torch.nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: int,
    training: Training,
    label: str,
    weights: Tensor | None = None,
) -> None:
    optimiser = adam(network.parameters(), training.learning_rate)
    for progress, batch in batches(rows, training, label, weights):
        descend(optimiser, loss(batch), training.rate_at(progress))
