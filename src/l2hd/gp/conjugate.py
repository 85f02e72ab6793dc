"""Preconditioned conjugate gradients, for systems that are known only by their products."""

from collections.abc import Callable

import torch
from torch import Tensor

from l2hd.errors import L2HDError

Operator = Callable[[Tensor], Tensor]


def solve(
    product: Operator, precondition: Operator, target: Tensor, tolerance: float, max_iterations: int
) -> Tensor:
    """v with |product(v) − target| ≤ tolerance × |target|."""
    residual = target.clone()
    solution, direction = torch.zeros_like(target), torch.zeros_like(target)
    previous, limit = target.new_ones(()), tolerance * target.norm()
    for _ in range(max_iterations):
        if residual.norm() <= limit:
            return solution
        guess = precondition(residual)
        agreement = (residual * guess).sum()
        direction = guess + agreement / previous * direction
        image = product(direction)
        distance = agreement / (direction * image).sum()
        solution += distance * direction
        residual -= distance * image
        previous = agreement
    raise L2HDError("The GP's equations did not converge. Raise kernels.noise.")
