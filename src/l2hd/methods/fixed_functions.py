"""The paper's synthetic functions: exact GP means with kernel parameters from a fixed range."""

from functools import cache

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.errors import require
from l2hd.gp.ascent import Slope, follow_gradient
from l2hd.gp.exact import ExactFamily
from l2hd.gp.grid import GridFamily
from l2hd.gp.interpolation import interpolated
from l2hd.methods.pairs import Pairs, Starts
from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device
from l2hd.methods.settings import KernelSettings, Settings
from l2hd.progress import track


def draw(problem: Problem, settings: KernelSettings, rng: np.random.Generator) -> pd.DataFrame:
    centre = settings.centre_discrete if _discrete(problem) else settings.centre_continuous
    draws = rng.uniform(centre - settings.spread, centre + settings.spread, (settings.draws, 2))
    return pd.DataFrame(draws, columns=["lengthscale", "variance"])


def make_pairs(
    problem: Problem, kernels: pd.DataFrame, chosen: Starts, settings: Settings
) -> Pairs:
    require(problem.aim is None, "The paper's settings can maximise or minimise, not hit a value.")
    options = settings.pairs
    # Each start twice, to descend and to climb, with its score as a last column.
    starts = torch.cat([chosen.x, chosen.y[:, None]], 1).repeat(2, 1).to(device())
    size = options.step_size_discrete if _discrete(problem) else options.step_size_continuous
    rate = starts.new_tensor([-size, size]).repeat_interleave(len(chosen.y))

    draws = torch.tensor(kernels[["lengthscale", "variance"]].to_numpy())
    row_sets = settings.kernels.row_sets if len(problem.y) > settings.kernels.rows else 1
    ends = starts.repeat(len(draws), 1, 1)
    # Similar draws share a set of rows, so that few nodes interpolate them. ℓ matters most.
    lengthscale, variance = draws.T
    order = (lengthscale + lengthscale.max() * (variance > variance.median())).argsort()
    for group in track(order.tensor_split(min(row_sets, len(draws))), "Sets of rows"):
        ends[group] += _displacements(problem, draws[group], starts, rate, settings)
    low, high = ends.chunk(2, 1)
    return Pairs(
        low[..., :-1].flatten(0, 1),
        low[..., -1].flatten(),
        high[..., :-1].flatten(0, 1),
        high[..., -1].flatten(),
        problem.encoder.layout,
    )


def _displacements(
    problem: Problem, draws: Tensor, starts: Tensor, rate: Tensor, settings: Settings
) -> Tensor:
    rows = torch.randperm(len(problem.y))[: settings.kernels.rows]
    x, y = problem.x[rows].to(device()), problem.y[rows].to(device())
    family = GridFamily.of(x, y) or ExactFamily(x, y)

    @cache
    def slope_of(lengthscale: float, variance: float) -> Slope:
        return family.mean(lengthscale, settings.kernels.noise / variance).with_gradient

    def exact(lengthscale: float, variance: float, part: slice) -> Tensor:
        slope = slope_of(lengthscale, variance)
        ends, values = follow_gradient(slope, starts[part, :-1], rate[part], settings.pairs.steps)
        return torch.cat([ends, values[:, None]], 1) - starts[part]

    return interpolated(exact, draws, settings.kernels.tolerance)


def _discrete(problem: Problem) -> bool:
    return bool(problem.space.classes.all())
