"""The GP fitted to the data: it ranks designs, and the synthetic functions are drawn around it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.gp.fitting import KernelFit, fit_kernel
from l2hd.gp.folds import FOLDS, Folds, gp_variance
from l2hd.gp.function import Function, trend_values
from l2hd.gp.sparse import Basis, Evidence
from l2hd.gp.support import Support, find_support
from l2hd.methods.problem import Problem, thin
from l2hd.methods.runtime import device, moved, threads_for
from l2hd.methods.settings import SurrogateSettings
from l2hd.methods.trends import fit_trends
from l2hd.space.encoding import Encoder

LIKELIHOOD_ROWS = 256
GP_ROWS = 8192


@dataclass(frozen=True)
class HeldOut:
    """Rows of the problem, predicted by models that never saw them."""

    rows: Tensor
    mean: Tensor
    variance: Tensor


@dataclass(frozen=True)
class Surrogate:
    encoder: Encoder
    kernel: KernelFit
    basis: Basis
    function: Function
    explained: Tensor
    held_out: HeldOut
    calibration: float
    support: Support | None

    @property
    def noise(self) -> float:
        return self.calibration * self.kernel.noise

    def variance(self, x: Tensor) -> Tensor:
        """Of a new measurement, noise included: the GP's plus the networks' disagreement, scaled
        to match the errors on held-out rows.
        """
        total = gp_variance(self.basis(x), self.explained, self.kernel)
        for trend, share in zip(self.function.trends, self.function.shares, strict=True):
            total += share * trend_values(trend, x).var(0)
        return self.calibration * total

    def summary(self) -> pd.DataFrame:
        facts = {
            "median length-scale": float(self.kernel.lengthscale.median()),
            "signal variance": self.kernel.variance,
            "noise variance": self.kernel.noise,
            "centres": len(self.basis.centres),
            "held-out rows": len(self.held_out.rows),
        }
        for trend, share in zip(self.function.trends, self.function.shares, strict=True):
            facts[f"share of the {trend.name} trend"] = share
        return pd.DataFrame({"quantity": list(facts), "value": list(facts.values())})


def fit(problem: Problem, settings: SurrogateSettings, rng: np.random.Generator) -> Surrogate:
    """Uses the measured rows only, so that validation never meets a pseudo-label."""
    with threads_for(problem.codes.size):
        return _fit(problem, settings, rng)


def _fit(problem: Problem, settings: SurrogateSettings, rng: np.random.Generator) -> Surrogate:
    codes = problem.codes[: problem.labelled]
    encoder = Encoder.fit(problem.space, problem.codes, "onehot")
    x = encoder.encode(codes).to(device())
    y, counts = (values[: problem.labelled].to(x.device) for values in (problem.y, problem.counts))
    fold = torch.randperm(len(x), device=x.device) % FOLDS
    trends = tuple(fit_trends(encoder, x, y, counts, fold, settings))

    sample = torch.randperm(len(x), device=x.device)[:LIKELIHOOD_ROWS]
    groups = torch.as_tensor(encoder.slot_of_column, device=x.device)
    kernel = fit_kernel(x[sample], y[sample], counts[sample], groups)
    centres = thin(problem.merit(y).cpu().numpy(), settings.centres, rng, top=0.5)
    basis = Basis.around(x[centres], kernel.lengthscale)

    rows = torch.randperm(len(x), device=x.device)[:GP_ROWS]
    x, y, counts, fold = x[rows], y[rows], counts[rows], fold[rows]
    features, members = basis(x), [trend_values(trend, x) for trend in trends]
    folds = Folds(features, y, counts, fold, members)
    kernel, shares, mean = folds.best_mix(kernel)
    spread = folds.variance(kernel)
    for values, share in zip(members, shares, strict=True):
        spread += share * values.var(0)[folds.rows]
    squared_errors = (y[folds.rows] - mean).square()
    surprise = squared_errors / spread
    # One imagined row of the expected size keeps a handful of lucky rows from promising too much.
    calibration = float((surprise.sum() + 1) / (len(surprise) + 1))

    used = [index for index, share in enumerate(shares) if share > 0]
    prior = sum(shares[index] * members[index].mean(0) for index in used)
    evidence = Evidence.of(features, (y - prior)[:, None], counts)
    function = Function(
        tuple(trends[index] for index in used),
        tuple(shares[index] for index in used),
        basis.mean(evidence.coefficients(kernel.ratio)[:, 0]),
    )
    held_out = HeldOut(rows[folds.rows], mean, calibration * spread)
    explained = evidence.explained(kernel.ratio)
    error = float(squared_errors.mean().sqrt())
    support = _support(problem, encoder, settings.caution * error)
    return Surrogate(encoder, kernel, basis, function, explained, held_out, calibration, support)


def _support(problem: Problem, encoder: Encoder, weight: float) -> Support | None:
    """For numbers only. Rows with pseudo-labels count too, once they have them."""
    if problem.space.classes.any() or problem.y.isnan().any():
        return None
    best_first = encoder.encode(problem.codes[problem.ranking().numpy()])
    return find_support(best_first.to(device()), moved(encoder.box(), device()), weight)
