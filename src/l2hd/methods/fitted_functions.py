"""Our synthetic functions: GP means with kernels and prior means drawn around the fitted ones."""

import math
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.gp.ascent import Terrain, climb
from l2hd.gp.function import Function, trend_values
from l2hd.gp.sparse import Basis, Evidence
from l2hd.gp.support import Support
from l2hd.methods.pairs import Pairs, Starts
from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device, threads_for
from l2hd.methods.settings import KernelSettings, PairSettings
from l2hd.methods.surrogate import GP_ROWS, Surrogate
from l2hd.progress import track
from l2hd.space.encoding import Encoder

# Descents are short, so that the bridge also learns to start from the designs themselves.
DESCENT_SHARE = 0.15
# Lengths are steps^(u^bias) for uniform u: below 1, long climbs get a little more than their share.
LENGTH_BIAS = 0.7
MAX_START_VALUES = 400_000


def draw(surrogate: Surrogate, settings: KernelSettings, rng: np.random.Generator) -> pd.DataFrame:
    """`lengthscale` is the median over the inputs, and `member` picks one network of each trend."""
    factors = rng.uniform(1 - settings.spread, 1 + settings.spread, (2, settings.draws))
    return pd.DataFrame(
        {
            "lengthscale": float(surrogate.kernel.lengthscale.median()) * factors[0],
            "variance": surrogate.kernel.variance * factors[1],
            "member": np.arange(settings.draws),
        }
    )


def make_pairs(
    problem: Problem,
    surrogate: Surrogate,
    kernels: pd.DataFrame,
    starts: Starts,
    settings: PairSettings,
    rng: np.random.Generator,
) -> Pairs:
    rows = torch.randperm(len(problem.y))[:GP_ROWS]
    x, y, counts = (values[rows].to(device()) for values in (problem.x, problem.y, problem.counts))
    members = [trend_values(trend, x) for trend in surrogate.function.trends]
    fitted, shares = surrogate.kernel, surrogate.function.shares
    ends = []
    for lengthscale, variance, member in track(kernels.to_numpy().tolist(), "Climbing"):
        picks = [int(member) % len(values) for values in members]
        prior = sum(s * values[i] for s, values, i in zip(shares, members, picks, strict=True))
        basis = Basis.around(
            surrogate.basis.centres * fitted.lengthscale,
            fitted.lengthscale * lengthscale / fitted.lengthscale.median(),
        )
        evidence = Evidence.of(basis(x), (y - prior)[:, None], counts)
        function = Function(
            tuple(t.member(i) for t, i in zip(surrogate.function.trends, picks, strict=True)),
            shares,
            basis.mean(evidence.coefficients(fitted.noise / variance)[:, 0]),
        )
        with threads_for(problem.codes.size):
            ends.append(climb_from(starts, problem, function, surrogate.support, settings, rng))
    return Pairs.joined(ends)


def climb_from(
    starts: Starts,
    problem: Problem,
    function: Function,
    support: Support | None,
    settings: PairSettings,
    rng: np.random.Generator,
) -> Pairs:
    """Climbs of many lengths end on the slopes as well as the peaks, which keeps them varied."""
    encoder = problem.encoder
    count = min(settings.starts, max(32, MAX_START_VALUES // encoder.width))
    origins, _ = _project(encoder, rng, starts.rows(torch.arange(count)).x.to(device()))

    def slope(x: Tensor) -> tuple[Tensor, Tensor]:
        value, gradient = function.with_gradient(x)
        if problem.aim is not None:
            gradient = gradient * (problem.aim - value).sign()[:, None]
        if support is None:
            return problem.merit(value), gradient
        penalty, pull = support.with_gradient(x)
        return problem.merit(value) + penalty, gradient + pull

    down = torch.randint(math.ceil(DESCENT_SHARE * settings.steps), (count,))
    up = (settings.steps ** torch.rand(count).pow(LENGTH_BIAS)).round().long()
    sign = origins.new_tensor([-1, 1]).repeat_interleave(count)
    terrain = _terrain(encoder, settings.stride * (support.tightness if support else 1), rng)
    raised = _project(encoder, rng, support.nearest_anchors(origins))[0] if support else origins
    x, y = climb(
        slope, torch.cat([origins, raised]), sign, torch.cat([down, up]).to(sign.device), terrain
    )
    return Pairs(x[:count], y[:count], x[count:], y[count:], encoder.layout)


def _terrain(encoder: Encoder, stride: float, rng: np.random.Generator) -> Terrain:
    slot, classes = encoder.slot_of_column, encoder.space.classes
    low, high = encoder.box()
    return Terrain(
        torch.as_tensor(slot, device=device()),
        torch.as_tensor(classes[slot] == 0, device=device()),
        low.to(device()),
        high.to(device()),
        stride * math.sqrt((classes == 0).sum()),
        partial(_project, encoder, rng) if encoder.space.constraints else None,
    )


def _project(encoder: Encoder, rng: np.random.Generator, x: Tensor) -> tuple[Tensor, Tensor]:
    codes = encoder.space.repair(encoder.decode(x), rng)
    feasible = torch.as_tensor(encoder.space.feasible(codes), device=x.device)
    return encoder.encode(codes).to(x.device), feasible
