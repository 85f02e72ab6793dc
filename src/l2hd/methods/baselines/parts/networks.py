"""The networks from which the baselines are built."""

import itertools
import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from l2hd.methods.runtime import device
from l2hd.neural import run_layers

Activation = Callable[[Tensor], Tensor]


def leaky_relu(x: Tensor) -> Tensor:
    """With Keras's slope, which the Design-Bench baselines were tuned on."""
    return functional.leaky_relu(x, 0.3)


class MLPs(nn.Module):
    """Independent perceptrons, evaluated together: (rows × in) gives (members × rows × out).

    Each member can also have rows of its own, and `weights` can stand in for the network's.
    """

    def __init__(self, sizes: Sequence[int], activation: Activation, members: int = 1) -> None:
        super().__init__()
        self.activation = activation
        self.weights: list[Tensor] = []
        for fan_in, fan_out in itertools.pairwise(sizes):
            glorot = math.sqrt(6 / (fan_in + fan_out))
            matrix = torch.empty(members, fan_in, fan_out, device=device())
            bias = torch.zeros(members, 1, fan_out, device=device())
            self.weights += [nn.Parameter(matrix.uniform_(-glorot, glorot)), nn.Parameter(bias)]
        # Registers the weights; the plain list is several times quicker to walk.
        self.registered = nn.ParameterList(self.weights)

    def forward(self, x: Tensor, weights: Sequence[Tensor] | None = None) -> Tensor:
        weights = weights or self.weights
        return run_layers(tuple(weights), x.expand(len(weights[0]), -1, -1), self.activation)


class GaussianMLPs(nn.Module):
    """Perceptrons that give a mean and a standard deviation, the latter within learnt bounds."""

    def __init__(self, sizes: Sequence[int], activation: Activation, members: int = 1) -> None:
        super().__init__()
        self.body = MLPs([*sizes[:-1], 2 * sizes[-1]], activation, members)
        self.low = nn.Parameter(torch.full((members, 1, 1), math.log(0.1), device=device()))
        self.high = nn.Parameter(torch.full((members, 1, 1), math.log(0.2), device=device()))

    def forward(self, x: Tensor, weights: Sequence[Tensor] | None = None) -> tuple[Tensor, Tensor]:
        mean, log_sd = self.body(x, weights).chunk(2, dim=-1)
        log_sd = self.high - functional.softplus(self.high - log_sd)
        return mean, (self.low + functional.softplus(log_sd - self.low)).exp()


class ConditionedMLP(nn.Module):
    """Normalised hidden layers. Every layer, the last too, also reads the condition."""

    def __init__(self, sizes: Sequence[int], condition: int, slope: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(fan_in + condition, fan_out), nn.LayerNorm(fan_out), nn.LeakyReLU(slope)
            )
            for fan_in, fan_out in itertools.pairwise(sizes[:-1])
        )
        self.layers.append(nn.Linear(sizes[-2] + condition, sizes[-1]))

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(torch.cat([x, condition], -1))
        return x
