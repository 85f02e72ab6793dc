"""Many climbs for the price of a few: end points are smooth in the two kernel parameters."""

from collections.abc import Callable

import torch
from torch import Tensor

from l2hd.progress import track

DEGREES = (0, 1, 2, 4, 8)
CHECKED_STARTS = slice(None, None, 16)
# (ℓ, σ², which starts) → how far each of them moves, (starts, d).
Displacement = Callable[[float, float, slice], Tensor]


def interpolated(exact: Displacement, draws: Tensor, tolerance: float) -> Tensor:
    """The displacements at every row of `draws`: (draws, starts, d).

    One draw is computed exactly, for some of the starts. The polynomial's degree rises until nine
    in ten of those are within `tolerance` of the distance moved. Failing that, all draws are exact.
    """

    def at(points: Tensor, starts: slice) -> Tensor:
        return torch.stack([exact(a, b, starts) for a, b in track(points.tolist(), "Climbing")])

    low, high = draws.aminmax(dim=0)
    unit = (2 * (draws - low) / (high - low).clamp(min=1e-12) - 1).double()
    for degree in DEGREES:
        # A point that is far from the nodes.
        far = unit.new_tensor([-0.35, 0.75] if degree else [-1, 1])
        probe = (unit - far).norm(dim=1).argmin()[None]
        nodes = _padua_points(degree)
        if len(nodes) + 1 >= len(draws) or tolerance == 0:
            break
        points = low + (nodes + 1) / 2 * (high - low)
        weights = torch.linalg.solve(_basis(nodes, degree), _basis(unit, degree), left=False)
        truth = at(draws[probe], CHECKED_STARTS)
        guess = torch.tensordot(weights[probe].to(truth), at(points, CHECKED_STARTS), 1)
        if ((guess - truth).norm(dim=2) <= tolerance * truth.norm(dim=2)).float().mean() >= 0.9:
            return torch.tensordot(weights.to(truth), at(points, slice(None)), 1)
    return at(draws, slice(None))


def _padua_points(degree: int) -> Tensor:
    """The fewest points of [−1, 1]² that fix a polynomial of this degree, placed for stability."""
    if degree == 0:
        return torch.zeros(1, 2, dtype=torch.float64)
    steps = torch.cartesian_prod(torch.arange(degree + 1), torch.arange(degree + 2))
    steps = steps[steps.sum(1) % 2 == 0].double()
    return torch.cos(torch.pi * steps / steps.new_tensor([degree, degree + 1]))


def _basis(points: Tensor, degree: int) -> Tensor:
    """Products of Chebyshev polynomials up to a total degree: (points, terms)."""
    orders = torch.cartesian_prod(torch.arange(degree + 1), torch.arange(degree + 1))
    orders = orders[orders.sum(1) <= degree]
    return torch.special.chebyshev_polynomial_t(points[:, None], orders).prod(2)
