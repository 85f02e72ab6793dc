"""Training the bridge on low/high pairs, with condition dropout."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.bridge import schedule
from l2hd.bridge.network import Network
from l2hd.neural import Adam, warm_then_decay
from l2hd.progress import track

# The paper's schedule, in optimiser steps.
PATIENCE, COOLDOWN, LEAST_RATE = 200, 200, 5e-7
AVERAGE_FROM, AVERAGE_EVERY, AVERAGE_DECAY = 2000, 8, 0.995


@dataclass(frozen=True)
class Recipe:
    """With `plateau`, the rate halves whenever the loss stalls, and the weights are averaged."""

    epochs: int
    epoch_steps: int
    batch_size: int
    learning_rate: float
    condition_dropout: float
    plateau: bool


class Plateau:
    """A learning-rate factor that halves after PATIENCE steps without a new best loss."""

    def __init__(self) -> None:
        self.factor, self.best, self.waited = 1.0, math.inf, 0

    def observe(self, loss: float) -> None:
        self.waited += 1
        if loss < self.best * (1 - 1e-4):
            self.best, self.waited = loss, min(self.waited, 0)
        if self.waited > PATIENCE:
            self.factor, self.waited = self.factor / 2, -COOLDOWN


def train(
    network: Network, x_0: Tensor, x_T: Tensor, condition: Tensor, recipe: Recipe
) -> tuple[float, ...]:
    """Fit `network` in place, and return each epoch's mean loss."""
    optimiser, plateau = Adam(network.parameters), Plateau()
    batches = _batches(len(x_0), recipe.batch_size, x_0.device)
    steps = recipe.epochs * recipe.epoch_steps
    average: list[Tensor] = []
    losses = []
    for step in track(range(steps), "Training the bridge"):
        rows = next(batches)
        loss = _loss(network, x_0[rows], x_T[rows], condition[rows], recipe.condition_dropout)
        factor = plateau.factor if recipe.plateau else warm_then_decay(step, steps)
        optimiser.step(loss, max(LEAST_RATE, recipe.learning_rate * factor))
        losses.append(loss.detach())
        if recipe.plateau:
            plateau.observe(float(losses[-1]))
            if step >= AVERAGE_FROM and step % AVERAGE_EVERY == 0:
                average = average or [weight.detach().clone() for weight in network.parameters]
                for mean, weight in zip(average, network.parameters, strict=True):
                    mean.lerp_(weight.detach(), 1 - AVERAGE_DECAY)
    optimiser.finish()
    for mean, weight in zip(average, network.parameters, strict=False):
        weight.copy_(mean)
    return tuple(torch.stack(losses).view(recipe.epochs, -1).mean(1).tolist())


def _loss(network: Network, x_0: Tensor, x_T: Tensor, condition: Tensor, dropout: float) -> Tensor:
    step = torch.randint(schedule.STEPS, (len(x_0), 1), device=x_0.device).float()
    noise = network.noise_scale * torch.randn_like(x_0)
    x_t = schedule.forward(x_0, x_T, schedule.mixing(step), noise)
    condition = condition * (torch.rand_like(step) >= dropout)
    return network.loss(network(x_t, x_T, step, condition), x_t, x_T, step, x_0)


def _batches(rows: int, size: int, device: torch.device) -> Iterator[Tensor]:
    """Full batches from one shuffle after another."""
    while True:
        order = torch.randperm(rows, device=device).repeat(math.ceil(size / rows))
        yield from order[: len(order) // size * size].view(-1, size)
