"""Offline data as the stages work on it: merged, thinned, standardised and encoded."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.errors import require
from l2hd.methods.settings import EncodingSettings
from l2hd.space import OfflineData, Space
from l2hd.space.encoding import Encoder
from l2hd.space.space import fingerprints

MAX_ENCODED_VALUES = 25_000_000
# Beyond this skewness, a few high scores would take most of a least-squares fit's attention.
SKEW_LIMIT = 1.5
LEAST_POWER = 0.25


@dataclass(frozen=True)
class ScoreScale:
    """y = ((score − floor)^power − shift) / scale, with the sign kept below the floor."""

    floor: float
    power: float
    shift: float
    scale: float

    @classmethod
    def fit(cls, scores: np.ndarray, unskew: bool) -> "ScoreScale":
        power = _unskewing_power((scores - scores.min()) / np.ptp(scores)) if unskew else 1.0
        plain = cls(float(scores.min()), power, 0.0, 1.0)
        values = plain.to_y(scores)
        return replace(plain, shift=float(values.mean()), scale=float(values.std()))

    def to_y(self, scores: np.ndarray | float) -> np.ndarray:
        return (_signed_power(scores - self.floor, self.power) - self.shift) / self.scale

    def to_scores(self, y: np.ndarray) -> np.ndarray:
        return self.floor + _signed_power(y * self.scale + self.shift, 1 / self.power)


def _unskewing_power(unit: np.ndarray) -> float:
    """Takes square roots while that is needed and helps, which it never does for pass or fail."""

    def skewness(power: float) -> float:
        values = unit**power
        return float(np.mean((values - values.mean()) ** 3) / values.std() ** 3)

    power = 1.0
    while power > LEAST_POWER and skewness(power) > max(SKEW_LIMIT, 1.1 * skewness(power / 2)):
        power /= 2
    return power


def _signed_power(values: np.ndarray | float, power: float) -> np.ndarray:
    return np.sign(values) * np.abs(values) ** power


@dataclass(frozen=True)
class Problem:
    """The first `labelled` rows were measured `counts` times each; the rest have pseudo-labels.

    `measured` holds the fingerprint of every row of the data, also those that were thinned out.
    """

    encoder: Encoder
    score_scale: ScoreScale
    codes: np.ndarray
    y: Tensor
    counts: Tensor
    labelled: int
    rows: np.ndarray
    measured: np.ndarray
    aim: float | None

    @property
    def space(self) -> Space:
        return self.encoder.space

    @cached_property
    def x(self) -> Tensor:
        return self.encoder.encode(self.codes)

    def merit(self, y: Tensor) -> Tensor:
        """Higher is better, whatever the goal."""
        return y if self.aim is None else -(y - self.aim).abs()

    def ranking(self) -> Tensor:
        return self.merit(self.y).argsort(descending=True, stable=True)

    def without(self, rows: np.ndarray) -> "Problem":
        """The other measured rows."""
        kept = np.setdiff1d(np.arange(self.labelled), rows)
        y, counts, codes = self.y[kept], self.counts[kept], self.codes[kept]
        return replace(self, codes=codes, y=y, counts=counts, labelled=len(y), rows=self.rows[kept])

    def summary(self) -> pd.DataFrame:
        best = self.ranking()[:20].numpy()
        frame = self.space.to_frame(self.codes[best])
        frame.insert(frame.shape[1], "standardised score", self.y[best].numpy(), True)
        return frame


def prepare(data: OfflineData, settings: EncodingSettings, rng: np.random.Generator) -> Problem:
    """Rows without a result are kept, with y = NaN, if they outnumber those with one."""
    space, chunk = data.space, max(1, 4_000_000 // len(data.space.classes))
    require(data.labelled.sum() >= 2, "At least two rows with a result are needed.")
    measured = np.concatenate(
        [
            fingerprints(space.to_codes(data.designs.iloc[start : start + chunk]))
            for start in range(0, len(data.scores), chunk)
        ]
    )
    rows = np.flatnonzero(data.labelled)
    scores, counts = data.scores[rows].astype(np.float64), np.ones_like(rows)
    if settings.merge_replicates:
        group = pd.factorize(measured[rows])[0]
        _, first, counts = np.unique(group, return_index=True, return_counts=True)
        rows, scores = rows[first], np.bincount(group, scores) / counts
    require(np.ptp(scores) > 0, "Every design has the same result, so there is nothing to learn.")

    limit = min(settings.max_rows, MAX_ENCODED_VALUES // int(space.classes.clip(1).sum()))
    kept = thin(scores if data.aim is None else -abs(scores - data.aim), limit, rng)
    rows, scores, counts = rows[kept], scores[kept], counts[kept]
    unlabelled = np.flatnonzero(~data.labelled)
    room = limit - len(rows) if len(unlabelled) > data.labelled.sum() else 0
    unlabelled = rng.permutation(unlabelled)[:room]

    codes = space.to_codes(data.designs.iloc[np.concatenate([rows, unlabelled])])
    scale = ScoreScale.fit(scores, settings.unskew)
    padding = (0, len(unlabelled))
    return Problem(
        Encoder.fit(space, codes, settings.form),
        scale,
        codes,
        torch.tensor(np.pad(scale.to_y(scores), padding, constant_values=np.nan)).float(),
        torch.tensor(np.pad(counts, padding, constant_values=1)).float(),
        len(rows),
        rows,
        np.unique(measured),
        None if data.aim is None else float(scale.to_y(data.aim)),
    )


def thin(merit: np.ndarray, limit: int, rng: np.random.Generator, top: float = 0.1) -> np.ndarray:
    """At most `limit` rows: a `top` part of them are the best, and the rest are random."""
    if len(merit) <= limit:
        return np.arange(len(merit))
    order, best = np.argsort(-merit, kind="stable"), int(top * limit)
    return np.sort(np.r_[order[:best], rng.choice(order[best:], limit - best, replace=False)])
