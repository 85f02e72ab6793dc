"""Many climbs for the price of a few: end points are smooth in the two kernel parameters."""

import math
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

from l2hd.progress import track

# Chebyshev–Lobatto nodes along (ℓ, σ²). Each grid holds the one before, so no work is lost.
GRIDS = ((3, 2), (5, 3), (9, 3), (17, 5))


def interpolated(
    exact: Callable[[float, float], Tensor], draws: Tensor, tolerance: float
) -> Tensor:
    """`exact(ℓ, σ²)`, a displacement for each start, at every row of `draws`: (draws, starts, d).

    One draw is computed exactly as a check. The grid is refined until nine in ten starts are
    within `tolerance` of it, relative to the distance moved. Failing that, all draws are exact.
    """
    exact = cache(exact)
    low, high = draws.aminmax(dim=0)
    unit = (2 * (draws - low) / (high - low).clamp(min=1e-12) - 1).double()
    # A point that is far from the nodes of every grid, where the error is largest.
    probe = int((unit - unit.new_tensor([-0.55, 0.45])).norm(dim=1).argmin())
    for grid in GRIDS:
        if math.prod(grid) + 1 >= len(draws) or tolerance == 0:
            break
        nodes = [_lobatto_nodes(count) for count in grid]
        points = low + (torch.cartesian_prod(*nodes) + 1) / 2 * (high - low)
        values = torch.stack([exact(*point) for point in track(points.tolist(), "Climbing")])
        first, second = (_lagrange_weights(nodes[axis], unit[:, axis]) for axis in (0, 1))
        weights = (first[:, :, None] * second[:, None, :]).flatten(1).to(values)
        truth = exact(*draws[probe].tolist())
        error = (torch.tensordot(weights[probe], values, 1) - truth).norm(dim=1)
        if (error <= tolerance * truth.norm(dim=1)).float().mean() >= 0.9:
            return torch.tensordot(weights, values, 1)
    return torch.stack([exact(*draw) for draw in track(draws.tolist(), "Climbing")])


def _lobatto_nodes(count: int) -> Tensor:
    return torch.cos(torch.pi * torch.arange(count, dtype=torch.float64) / (count - 1))


def _lagrange_weights(nodes: Tensor, points: Tensor) -> Tensor:
    """(points, nodes): the weights of the polynomial through the nodes."""
    degrees = torch.arange(len(nodes))
    at_nodes = torch.special.chebyshev_polynomial_t(nodes[:, None], degrees)
    at_points = torch.special.chebyshev_polynomial_t(points[:, None], degrees)
    return torch.linalg.solve(at_nodes, at_points, left=False)
