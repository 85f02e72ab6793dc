"""Exact posterior means for rows that fill much of a grid, as short sequences do.

The RBF kernel is a product over columns. With few distinct left and right halves of the rows, a
sum over all rows is therefore k(x, left) W k(right, x), with one weight for each pair of halves.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.gp.conjugate import solve
from l2hd.gp.kernel import rbf

# A cell costs a twentieth of what a row does, but emptier grids converge slowly.
MAX_CELLS_PER_ROW = 8
TOLERANCE = 1e-5
MAX_ITERATIONS = 2000


@dataclass(frozen=True)
class GridMean:
    """`left` and `right` are already divided by ℓ."""

    left: Tensor
    right: Tensor
    weights: Tensor
    lengthscale: float

    def with_gradient(self, x: Tensor) -> tuple[Tensor, Tensor]:
        scaled, cut = x / self.lengthscale, self.left.shape[1]
        a, b = rbf(scaled[:, :cut], self.left), rbf(scaled[:, cut:], self.right)
        by_left, by_right = (b @ self.weights.T).mul_(a), (a @ self.weights).mul_(b)
        value = by_left.sum(1)
        pull = torch.cat([by_left @ self.left, by_right @ self.right], 1)
        return value, (pull - value[:, None] * scaled) / self.lengthscale


@dataclass(frozen=True)
class GridFamily:
    """`counts` and `totals` hold each cell's number of rows, and the sum of their scores."""

    left: Tensor
    right: Tensor
    counts: Tensor
    totals: Tensor

    @classmethod
    def of(cls, x: Tensor, y: Tensor) -> "GridFamily | None":
        """None if the rows leave their grid mostly empty."""
        if x.shape[1] < 2:
            return None
        (left, i), (right, j) = (half.unique(dim=0, return_inverse=True) for half in x.chunk(2, 1))
        if len(left) * len(right) > MAX_CELLS_PER_ROW * len(x):
            return None
        empty, y = x.new_zeros(len(left), len(right), dtype=torch.float64), y.double()
        counts, totals = (empty.index_put((i, j), v, accumulate=True) for v in (y**0, y))
        return cls(left, right, counts, totals)

    def mean(self, lengthscale: float, ratio: float) -> GridMean:
        """Ridge regression on the grid's eigenvectors, in which it is nearly diagonal."""
        left, right = self.left / lengthscale, self.right / lengthscale
        (s, u), (t, v) = (torch.linalg.eigh(rbf(h.double(), h.double())) for h in (left, right))
        roots = (s[:, None] * t).clamp(min=1e-30).sqrt()
        diagonal = self.counts.mean() * roots.square() + ratio

        def onto_features(cells: Tensor) -> Tensor:
            return roots * (u.T @ cells @ v)

        coefficients = solve(
            lambda c: onto_features(self.counts * (u @ (roots * c) @ v.T)) + ratio * c,
            lambda residual: residual / diagonal,
            onto_features(self.totals),
            TOLERANCE,
            MAX_ITERATIONS,
        )
        return GridMean(left, right, (u @ (coefficients / roots) @ v.T).to(left), lengthscale)
