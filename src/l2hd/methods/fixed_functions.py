"""The paper's synthetic functions: exact GP means with kernel parameters from a fixed range."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.errors import require
from l2hd.gp.ascent import follow_gradient
from l2hd.gp.exact import ExactFamily
from l2hd.gp.interpolation import interpolated
from l2hd.methods.pairs import Pairs, choose_starts
from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device
from l2hd.methods.settings import KernelSettings, Settings


def draw(problem: Problem, settings: KernelSettings, rng: np.random.Generator) -> pd.DataFrame:
    centre = settings.centre_discrete if _discrete(problem) else settings.centre_continuous
    draws = rng.uniform(centre - settings.spread, centre + settings.spread, (settings.draws, 2))
    return pd.DataFrame(draws, columns=["lengthscale", "variance"])


def make_pairs(problem: Problem, kernels: pd.DataFrame, settings: Settings) -> Pairs:
    require(problem.aim is None, "The paper's settings can maximise or minimise, not hit a value.")
    rows = torch.randperm(len(problem.y))[: settings.kernels.rows]
    x, y = problem.x[rows].to(device()), problem.y[rows].to(device())
    chosen = choose_starts(problem, settings.pairs)
    # Each start twice, to descend and to climb, with its score as a last column.
    starts = torch.cat([problem.x[chosen], problem.y[chosen, None]], 1).repeat(2, 1).to(x.device)
    steps = settings.pairs
    size = steps.step_size_discrete if _discrete(problem) else steps.step_size_continuous
    rate = x.new_tensor([-size, size]).repeat_interleave(len(chosen))

    draws = torch.tensor(kernels[["lengthscale", "variance"]].to_numpy())
    middle, noise = draws.mean(0).tolist(), settings.kernels.noise
    family = ExactFamily(x, y, middle[0], noise / middle[1])

    def displacement(lengthscale: float, variance: float) -> Tensor:
        mean = family.mean(lengthscale, noise / variance)
        ends, values = follow_gradient(mean.with_gradient, starts[:, :-1], rate, steps.steps)
        return torch.cat([ends, values[:, None]], 1) - starts

    ends = interpolated(displacement, draws, settings.kernels.tolerance).add_(starts)
    low, high = ends.chunk(2, 1)
    return Pairs(
        low[..., :-1].flatten(0, 1),
        low[..., -1].flatten(),
        high[..., :-1].flatten(0, 1),
        high[..., -1].flatten(),
        problem.encoder.layout,
    )


def _discrete(problem: Problem) -> bool:
    return bool(problem.space.classes.all())
