"""The step that every method shares: from many samples to the best-predicted new designs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device
from l2hd.methods.surrogate import Surrogate
from l2hd.space.space import fingerprints

CHUNK_VALUES = 2_000_000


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
    mean, sd = np.empty(len(codes)), np.full(len(codes), np.nan)
    size = max(1, min(8192, CHUNK_VALUES // surrogate.encoder.width))
    for start in range(0, len(codes), size):
        rows = slice(start, start + size)
        x = surrogate.encoder.encode(codes[rows]).to(device())
        mean[rows] = surrogate.function(x).cpu().numpy()
        if with_sd:
            sd[rows] = surrogate.variance(x).sqrt().cpu().numpy()
    return mean, sd


def new_rows(problem: Problem, codes: np.ndarray) -> np.ndarray:
    """The first occurrence of each feasible design that is not in the data."""
    prints = pd.Index(fingerprints(codes))
    new = ~prints.duplicated() & ~prints.isin(problem.measured)
    return np.flatnonzero(new & problem.space.feasible(codes))


def best_first(problem: Problem, surrogate: Surrogate, codes: np.ndarray) -> np.ndarray:
    merit = problem.merit(torch.from_numpy(predict_y(surrogate, codes)[0]))
    return merit.argsort(descending=True, stable=True).numpy()


def best_new(problem: Problem, surrogate: Surrogate, codes: np.ndarray, n: int) -> np.ndarray:
    codes = codes[new_rows(problem, codes)]
    return codes[best_first(problem, surrogate, codes)[:n]]


def as_batch(problem: Problem, surrogate: Surrogate, codes: np.ndarray, source: list[str]) -> Batch:
    order = best_first(problem, surrogate, codes)
    prediction = Prediction.of(problem, *predict_y(surrogate, codes[order], with_sd=True))
    designs = problem.space.to_frame(codes[order])
    return Batch(designs, prediction.mean, prediction.sd, tuple(source[row] for row in order))
