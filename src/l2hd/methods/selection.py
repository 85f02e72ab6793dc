"""The step that every method shares: from many samples to the best-predicted new designs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.gp.kernel import rbf
from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device
from l2hd.methods.settings import SelectSettings
from l2hd.methods.surrogate import Surrogate
from l2hd.space import Sequence
from l2hd.space.encoding import Encoder
from l2hd.space.space import fingerprints

CHUNK_VALUES = 2_000_000
SHORTLIST = 2048
HEDGE_ROUNDS = 128
# In standard deviations of each number.
NEARBY = 0.2
# Samples from one cluster of the data fail together, and one cluster could fill a short list.
CLUSTERED_NEARBY, CLUSTERED_SHORTLIST = 0.4, 32_768
# With fewer numbers than this, a batch has no room to keep so far apart near a peak.
ROOMY_NUMBERS = 8
# The stake lies between these multiples of the standard error.
LEAST_DOUBTS, MOST_DOUBTS, UNPROVEN_WEIGHT = 3, 20, 1.6
LEAST_SKILL = 0.2


@dataclass(frozen=True)
class Prediction:
    """In the data's units. `sd` is that of a new measurement, and NaN if it was not asked for."""

    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, problem: Problem, y: np.ndarray, sd: np.ndarray) -> "Prediction":
        # Where skewed scores were transformed, the interval is the wider, upper one.
        mean, upper = (problem.score_scale.to_scores(values) for values in (y, y + 2 * sd))
        return cls(mean, (upper - mean) / 2)


@dataclass(frozen=True)
class Batch:
    """Designs, best predicted first, and where each came from."""

    designs: pd.DataFrame
    predicted: np.ndarray
    sd: np.ndarray
    source: tuple[str, ...]


def predict_y(
    surrogate: Surrogate, codes: np.ndarray, with_sd: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Standardised means and standard deviations."""
    mean = _in_chunks(surrogate.function, surrogate.encoder, codes).numpy()
    if not with_sd:
        return mean, np.full(len(codes), np.nan)
    return mean, _in_chunks(surrogate.variance, surrogate.encoder, codes).sqrt().numpy()


def _in_chunks(function: Callable[[Tensor], Tensor], encoder: Encoder, codes: np.ndarray) -> Tensor:
    values = torch.empty(len(codes), dtype=torch.float64)
    size = max(1, min(8192, CHUNK_VALUES // encoder.width))
    for start in range(0, len(codes), size):
        rows = slice(start, start + size)
        values[rows] = function(encoder.encode(codes[rows]).to(device())).cpu()
    return values


def predicted_merit(problem: Problem, surrogate: Surrogate, codes: np.ndarray) -> Tensor:
    return problem.merit(_in_chunks(surrogate.function, surrogate.encoder, codes))


def _worth(problem: Problem, surrogate: Surrogate, codes: np.ndarray) -> Tensor:
    """The predicted merit, less any penalty for leaving the data."""
    merit = predicted_merit(problem, surrogate, codes)
    if surrogate.support is None:
        return merit
    return merit + _in_chunks(surrogate.support, surrogate.encoder, codes)


def new_rows(problem: Problem, codes: np.ndarray) -> np.ndarray:
    """The first occurrence of each feasible design that is not in the data."""
    prints = pd.Index(fingerprints(codes))
    new = ~prints.duplicated() & ~prints.isin(problem.measured)
    return np.flatnonzero(new & problem.space.feasible(codes))


def best_first(problem: Problem, surrogate: Surrogate, codes: np.ndarray) -> np.ndarray:
    return predicted_merit(problem, surrogate, codes).argsort(descending=True, stable=True).numpy()


def shortlist(
    problem: Problem, surrogate: Surrogate, codes: np.ndarray, n: int, least: int = SHORTLIST
) -> tuple[np.ndarray, Tensor]:
    """The best-predicted new designs from which a batch of `n` is chosen, and their worth."""
    size = max(least, 4 * n)
    codes = codes[new_rows(problem, codes)]
    worth, order = _worth(problem, surrogate, codes).sort(descending=True, stable=True)
    return codes[order[:size].numpy()], worth[:size]


def choose(
    problem: Problem, surrogate: Surrogate, codes: np.ndarray, settings: SelectSettings
) -> np.ndarray:
    """Up to n distinct, feasible designs that are not in the data."""
    least = SHORTLIST if surrogate.support is None else CLUSTERED_SHORTLIST
    codes, worth = shortlist(problem, surrogate, codes, settings.n, least)
    if len(codes) <= settings.n:
        return codes
    variance = _in_chunks(surrogate.variance, surrogate.encoder, codes)
    doubt = (variance - surrogate.noise).clamp(min=0).sqrt()
    promise = worth + _optimism(problem, surrogate, settings) * doubt
    best = promise.topk(settings.n).indices
    stake = _stake(problem, surrogate, codes[best.numpy()], worth[best], doubt[best])
    likeness = _likeness(surrogate, codes)
    return codes[_hedged(promise.float(), likeness, settings.hedge * stake, settings.n).numpy()]


def _optimism(problem: Problem, surrogate: Surrogate, settings: SelectSettings) -> float:
    if problem.aim is not None:  # A design that might be far from the aim gains nothing by that.
        return 0.0
    # On few rows the GP is exact, and a skilful one's doubt marks what has not been tried.
    exact = len(problem.y) <= len(surrogate.basis.centres)
    return settings.optimism * (1 + exact * _skill(problem, surrogate))


def _stake(
    problem: Problem, surrogate: Surrogate, codes: np.ndarray, worth: Tensor, doubt: Tensor
) -> Tensor:
    """What a wrong model could cost: its doubt, and any gain that no measurement bears out."""
    merit = predicted_merit(problem, surrogate, codes).mean()
    bonus, beyond = worth.mean() - merit, merit - problem.merit(problem.y).max()
    unproven = bonus.clamp(min=0) + beyond.clamp(min=0)
    stake = LEAST_DOUBTS * doubt.mean() + UNPROVEN_WEIGHT * unproven
    # There is little to hedge where the model is sure. And variety is paid for with the signal,
    # of which a weak model has little to spare.
    return stake.clamp(max=MOST_DOUBTS * doubt.mean()) * max(
        LEAST_SKILL, _skill(problem, surrogate)
    )


def _skill(problem: Problem, surrogate: Surrogate) -> float:
    """The square root of the held-out R²."""
    observed = problem.y[surrogate.held_out.rows.cpu()]
    error = (observed - surrogate.held_out.mean.cpu()).square().mean()
    return float((1 - error / (observed.var() + 1e-12)).clamp(min=0).sqrt())


def _likeness(surrogate: Surrogate, codes: np.ndarray) -> Callable[[Tensor], Tensor]:
    """Row numbers → how alike every row is to each of them, from 0 to 1.

    That is the square of the part of their letters that they share, times an RBF of the other
    inputs, which is short enough that other categories and other levels count as unlike.
    """
    encoder, nearby = surrogate.encoder, CLUSTERED_NEARBY if surrogate.support else NEARBY
    space, x = encoder.space, encoder.encode(codes)
    in_sequence = np.array([isinstance(v, Sequence) for v in space.variables for _ in v.classes])
    columns = in_sequence[encoder.slot_of_column]
    letters = torch.nn.functional.normalize(x[:, columns], dim=1)
    numbers = max(1, (space.classes == 0).sum())
    radius = nearby * numbers**0.5 * min(1, numbers / ROOMY_NUMBERS)
    others = (x - x.mean(0))[:, ~columns] / radius

    def likeness(rows: Tensor) -> Tensor:
        shared = (letters @ letters[rows].T).square() if columns.any() else 1
        return shared * rbf(others, others[rows])

    return likeness


def _hedged(promise: Tensor, likeness: Callable[[Tensor], Tensor], cost: Tensor, n: int) -> Tensor:
    """Near-copies fail together if the model is wrong, so each pick lowers those that are alike."""
    rounds = []
    for part in torch.arange(n).tensor_split(min(n, HEDGE_ROUNDS)):
        picks = promise.topk(len(part)).indices
        promise = promise - cost / n * likeness(picks).sum(1)
        promise[picks] = -torch.inf
        rounds.append(picks)
    return torch.cat(rounds)


def as_batch(problem: Problem, surrogate: Surrogate, codes: np.ndarray, source: list[str]) -> Batch:
    order = best_first(problem, surrogate, codes)
    prediction = Prediction.of(problem, *predict_y(surrogate, codes[order], with_sd=True))
    designs = problem.space.to_frame(codes[order])
    return Batch(designs, prediction.mean, prediction.sd, tuple(source[row] for row in order))
