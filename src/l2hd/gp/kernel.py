"""The unit RBF kernel, k(a, b) = exp(−|a − b|² / 2), on inputs already divided by ℓ.

The exponent is a single matrix product, [a, |a|², 1] · [b, −1/2, −|b|²/2], and in base 2,
because `exp2` is about twice as fast as `exp`.
"""

import math

import torch
from torch import Tensor

LOG2_E = math.log2(math.e)


def as_rows(a: Tensor) -> Tensor:
    return torch.cat([a, a.square().sum(1, keepdim=True), a.new_ones(len(a), 1)], 1)


def as_columns(b: Tensor) -> Tensor:
    half = b.new_full((len(b), 1), -0.5)
    return LOG2_E * torch.cat([b, half, half * b.square().sum(1, keepdim=True)], 1)


def rbf(a: Tensor, b: Tensor) -> Tensor:
    """(n, d), (m, d) → (n, m)."""
    # The floor keeps subnormal numbers, which are slow, out of later factorisations.
    return (as_rows(a) @ as_columns(b).T).clamp_(-60, 0).exp2_()


def rbf_product(a: Tensor, b: Tensor, values: Tensor) -> Tensor:
    """k(a, b) @ values, without ever holding more of the kernel than fits in the cache."""
    tile_rows, tile_columns = (1024, 512) if a.is_cpu else (16384, 16384)
    columns = as_columns(b).split(tile_columns)
    results = []
    for rows in as_rows(a).split(tile_rows):
        # Transposed, the long side of each product is the one that BLAS vectorises.
        rows, result = rows.T.contiguous(), a.new_zeros(values.shape[1], len(rows))
        kernel = a.new_empty(len(columns[0]), rows.shape[1])
        for tile, tile_values in zip(columns, values.split(tile_columns), strict=True):
            result.addmm_(tile_values.T, torch.mm(tile, rows, out=kernel[: len(tile)]).exp2_())
        results.append(result.T)
    return torch.cat(results)
