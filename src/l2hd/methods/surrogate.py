"""The GP fitted to the data: it ranks designs, and the synthetic functions are drawn around it."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.gp.fitting import KernelFit, fit_kernel
from l2hd.gp.function import Function, trend_values
from l2hd.gp.sparse import Basis, Evidence
from l2hd.methods.problem import Problem, thin
from l2hd.methods.runtime import device
from l2hd.methods.settings import SurrogateSettings
from l2hd.methods.trends import FOLDS, fit_trends
from l2hd.space.encoding import Encoder

LIKELIHOOD_ROWS = 256
GP_ROWS = 8192
# A trend leaves less for the kernel to explain. Validation picks how much less.
VARIANCE_FACTORS = (1.0, 0.1, 0.01)
# The shares are pulled towards equal ones with the weight of this many rows.
SHARE_PRIOR_ROWS = 5.0
LEAST_SHARE = 0.05
# A trend must save this many rows' worth of squared error, which chance seldom does.
ENTRY_PRICE = 4.0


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

    @property
    def noise(self) -> float:
        return self.calibration * self.kernel.noise

    def variance(self, x: Tensor) -> Tensor:
        """Of a new measurement, noise included: the GP's plus the networks' disagreement, scaled
        to match the errors on held-out rows.
        """
        total = _gp_variance(self.basis(x), self.explained, self.kernel)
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
            name = f"{trend.windows.size}-letter motif" if trend.windows else "dense"
            facts[f"share of the {name} networks"] = share
        return pd.DataFrame({"quantity": list(facts), "value": list(facts.values())})


def fit(problem: Problem, settings: SurrogateSettings, rng: np.random.Generator) -> Surrogate:
    """Uses the measured rows only, so that validation never meets a pseudo-label."""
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
    folds = _Folds(features, y, counts, fold, members)
    kernel, shares, mean = folds.best_mix(kernel)
    spread = folds.variance(kernel)
    for values, share in zip(members, shares, strict=True):
        spread += share * values.var(0)[folds.rows]
    surprise = (y[folds.rows] - mean).square() / spread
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
    return Surrogate(encoder, kernel, basis, function, explained, held_out, calibration)


def _gp_variance(features: Tensor, explained: Tensor, kernel: KernelFit) -> Tensor:
    unexplained = (1 - ((features @ explained) * features).sum(1)).clamp(min=0)
    return kernel.noise + kernel.variance * unexplained


class _Folds:
    """The GP and the trends' members, each without one fold, predicting that fold."""

    def __init__(
        self, features: Tensor, y: Tensor, counts: Tensor, fold: Tensor, members: list[Tensor]
    ) -> None:
        count = min([FOLDS, len(y), *(len(values) for values in members)])
        # Targets of fold i: the scores, then member i of each trend.
        targets = [torch.stack([y, *(values[i] for values in members)], 1) for i in range(count)]
        everything = Evidence.of(features, torch.cat(targets, 1), counts)
        held = [(fold == i).nonzero()[:, 0] for i in range(count)]
        self.rows = torch.cat(held)
        self.features = [features[rows] for rows in held]
        self.targets = torch.cat([targets[i][rows] for i, rows in enumerate(held)])
        self.evidence = [
            Evidence(everything.gram, moments).without(
                Evidence.of(features[rows], targets[i][rows], counts[rows])
            )
            for i, (rows, moments) in enumerate(
                zip(held, everything.moments.chunk(count, 1), strict=True)
            )
        ]

    def best_mix(self, fitted: KernelFit) -> tuple[KernelFit, list[float], Tensor]:
        """The signal variance and the trends' shares that predict best, and their predictions."""
        options = []
        for factor in VARIANCE_FACTORS:
            kernel = KernelFit(fitted.lengthscale, fitted.variance * factor, fitted.noise)
            parts = zip(self.features, self.evidence, strict=True)
            smoothed = torch.cat([phi @ rest.coefficients(kernel.ratio) for phi, rest in parts])
            # The prediction is linear in the shares: GP(y) + Σ share (trend − GP(trend)).
            missed = self.targets - smoothed
            shares = _shares(missed[:, 1:], missed[:, 0])
            mean = smoothed[:, 0] + missed[:, 1:] @ shares
            options.append((float((mean - self.targets[:, 0]).norm()), kernel, shares, mean))
        _, kernel, shares, mean = min(options, key=lambda option: option[0])
        return kernel, shares.tolist(), mean

    def variance(self, kernel: KernelFit) -> Tensor:
        parts = zip(self.features, self.evidence, strict=True)
        return torch.cat([_gp_variance(phi, e.explained(kernel.ratio), kernel) for phi, e in parts])


def _shares(columns: Tensor, target: Tensor) -> Tensor:
    """Least squares, over the subsets of columns that all get a share worth computing."""
    count = columns.shape[1]
    pull = SHARE_PRIOR_ROWS * target.square().mean() + 1e-9
    gram = columns.T @ columns + pull * torch.eye(count, device=columns.device)
    moments = columns.T @ target + pull / max(count, 1)
    best, best_gain = columns.new_zeros(count), 0.0
    for mask in itertools.product([False, True], repeat=count):
        chosen, shares = [i for i in range(count) if mask[i]], columns.new_zeros(count)
        shares[chosen] = torch.linalg.solve(gram[chosen][:, chosen], moments[chosen])
        gain = float(shares @ moments - ENTRY_PRICE * len(chosen) * target.square().mean())
        if (shares[chosen] >= LEAST_SHARE).all() and gain > best_gain:
            best, best_gain = shares, gain
    return best
