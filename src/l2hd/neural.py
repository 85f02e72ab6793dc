"""Dense layers as plain tuples of tensors, which store without pickle, and their optimiser."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.optim.adam import adam

# Weight, bias, weight, bias, ...
Layers = tuple[Tensor, ...]


def dense_layers(
    sizes: Sequence[int], device: torch.device, members: int = 1, std: float | None = None
) -> Layers:
    """`members` independent stacks. Weights start as N(0, std²), by default 1 / (2 × inputs)."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        weight = torch.randn(members, inputs, outputs, device=device)
        layers.append(weight * (std or (2 * inputs) ** -0.5))
        layers.append(torch.zeros(members, 1, outputs, device=device))
    return tuple(layers)


def run_layers(layers: Layers, x: Tensor, activation: Callable[[Tensor], Tensor]) -> Tensor:
    """(members, n, inputs) → (members, n, outputs), with no activation after the last layer."""
    for index in range(0, len(layers), 2):
        weight, bias = layers[index : index + 2]
        x = activation(x) if index else x
        if len(weight) == 1:  # A batched product of one matrix would use one thread.
            x = torch.addmm(bias.squeeze(0), x.squeeze(0), weight.squeeze(0)).unsqueeze(0)
        else:
            x = torch.baddbmm(bias, x, weight)
    return x


def warm_then_decay(step: int, steps: int) -> float:
    """A learning-rate factor: a short rise, a plateau, and a fall to zero over the second half."""
    return min(1.0, 20 * (step + 1) / steps, 2 * (1 - step / steps))


class Adam:
    """Torch's fused AdamW step. Its optimiser classes import the compiler, which takes 1.5 s."""

    def __init__(self, parameters: Sequence[Tensor], weight_decay: float = 0.0) -> None:
        self.parameters = [parameter.requires_grad_() for parameter in parameters]
        self.weight_decay = weight_decay
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.counts = [torch.zeros((), device=parameter.device) for parameter in parameters]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        with torch.no_grad():
            adam(
                self.parameters,
                [gradient.contiguous() for gradient in gradients],
                self.means,
                self.squares,
                [],
                self.counts,
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )

    def finish(self) -> None:
        for parameter in self.parameters:
            parameter.requires_grad_(False)
