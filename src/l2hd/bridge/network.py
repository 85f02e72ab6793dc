"""Two networks that guess the high design x_0 from a point x_t on the bridge.

Both take `step` (n, 1) and `condition` (n, 2): the high and the low score, or zeros for none.
Guidance mixes their raw outputs, which `denoise` then turns into x_0.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import silu

from l2hd.bridge.schedule import mixing
from l2hd.neural import Layers, dense_layers, run_layers

CLASS_NOISE = 0.5
# Adam moves every weight at one pace, and these few have much further to go.
GATE_PACE = 10


@dataclass(frozen=True)
class PlainNetwork:
    """The paper's: an MLP that predicts x_t − x_0, with an L1 loss."""

    parameters: Layers

    @classmethod
    def create(cls, x: Tensor, hidden: list[int]) -> "PlainNetwork":
        return cls(dense_layers([x.shape[1] + 3, *hidden, x.shape[1]], x.device, std=0.02))

    @property
    def noise_scale(self) -> float:
        return 1.0

    def __call__(self, x_t: Tensor, x_T: Tensor, step: Tensor, condition: Tensor) -> Tensor:
        return run_layers(self.parameters, torch.cat([x_t, step, condition], 1)[None], silu)[0]

    def denoise(self, output: Tensor, x_t: Tensor, x_T: Tensor, step: Tensor) -> Tensor:
        return x_t - output

    def loss(self, output: Tensor, x_t: Tensor, x_T: Tensor, step: Tensor, x_0: Tensor) -> Tensor:
        return (x_t - x_0 - output).abs().mean()


@dataclass(frozen=True)
class BayesNetwork:
    """Predicts a prior for x_0, and leaves the evidence in x_t to Bayes' rule.

    The prior is categorical for a one-hot vector, and Gaussian for the move of a number. Whatever
    the MLP has not learned therefore comes out as variety, where a plain network would return the
    average. `blocks` lists (classes, first column, end column), with 0 classes for numbers.
    """

    parameters: Layers
    blocks: tuple[tuple[int, int, int], ...]
    noise_scale: Tensor

    @classmethod
    def create(
        cls, moves: Tensor, hidden: list[int], blocks: tuple[tuple[int, int, int], ...]
    ) -> "BayesNetwork":
        width = moves.shape[1]
        noise_scale = moves.square().mean(0).sqrt().clamp(min=1e-4)
        for classes, start, stop in blocks:
            if classes:
                noise_scale[start:stop] = CLASS_NOISE
        layers = dense_layers([2 * width + 3, *hidden, width], moves.device)
        # For each column: the prior's pull towards x_T, its offset, and its log variance.
        return cls((*layers, moves.new_zeros(3, width)), blocks, noise_scale)

    def __call__(self, x_t: Tensor, x_T: Tensor, step: Tensor, condition: Tensor) -> Tensor:
        *layers, gates = self.parameters
        m = mixing(step)
        guess = self.denoise(torch.zeros_like(x_t), x_t, x_T, step).detach()
        inputs = torch.cat([(guess - x_T) / self.noise_scale, x_T, 4 * m - 2, condition], 1)
        direct = GATE_PACE * (gates[0] * x_T + gates[1])
        return run_layers(tuple(layers), inputs[None], silu)[0] + direct

    def denoise(self, output: Tensor, x_t: Tensor, x_T: Tensor, step: Tensor) -> Tensor:
        parts = [
            posterior.softmax(1).transpose(1, 2).flatten(1) if classes else posterior
            for classes, _, posterior in self._posteriors(output, x_t, x_T, step)
        ]
        return torch.cat(parts, 1)

    def loss(self, output: Tensor, x_t: Tensor, x_T: Tensor, step: Tensor, x_0: Tensor) -> Tensor:
        total = output.new_zeros(())
        for classes, columns, posterior in self._posteriors(output, x_t, x_T, step):
            if classes:
                total = (
                    total - (posterior.log_softmax(1) * _by_class(x_0[:, columns], classes)).sum()
                )
            else:
                error = (posterior - x_0[:, columns]) / self.noise_scale[columns]
                total = total + error.square().sum()
        return total / len(x_0)

    def _posteriors(
        self, output: Tensor, x_t: Tensor, x_T: Tensor, step: Tensor
    ) -> Iterator[tuple[int, slice, Tensor]]:
        """For each block, logits (n, classes, slots) or the numbers' posterior means."""
        m = mixing(step)
        for classes, start, stop in self.blocks:
            columns = slice(start, stop)
            prior, here, low = output[:, columns], x_t[:, columns], x_T[:, columns]
            if classes:
                evidence = (here - m * low) / (2 * m * CLASS_NOISE**2)
                yield classes, columns, _by_class(prior + evidence, classes)
            else:
                scale = self.noise_scale[columns]
                variance = (GATE_PACE * self.parameters[-1][2, columns]).exp()
                gain = variance / (variance * (1 - m) + 2 * m)
                surprise = (here - low) / scale - (1 - m) * prior
                yield classes, columns, low + scale * (prior + gain * surprise)


def _by_class(x: Tensor, classes: int) -> Tensor:
    # A softmax over a short last axis is several times slower than over a middle one.
    return x.unflatten(1, (-1, classes)).transpose(1, 2)


Network = PlainNetwork | BayesNetwork
