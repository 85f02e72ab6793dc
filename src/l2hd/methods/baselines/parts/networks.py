"""The networks from which the baselines are built."""

import itertools
import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from l2hd.methods.runtime import device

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
        x = x.expand(len(weights[0]), -1, -1)
        for layer, (matrix, bias) in enumerate(zip(weights[::2], weights[1::2], strict=True)):
            x = torch.baddbmm(bias, self.activation(x) if layer else x, matrix)
        return x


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
    """Three normalised hidden layers. Every layer, the last too, also reads the condition."""

    def __init__(self, inputs: int, condition: int, hidden: int, outputs: int, slope: float):
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(fan_in + condition, hidden), nn.LayerNorm(hidden), nn.LeakyReLU(slope)
            )
            for fan_in in (inputs, hidden, hidden)
        )
        self.layers.append(nn.Linear(hidden + condition, outputs))

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(torch.cat([x, condition], -1))
        return x
