"""Many runs side by side: their means over seeds, intervals and ranks."""

from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from l2hd.evaluation.percentiles import Percentiles

BATCHES = ("raw", "selected")
PERCENTILES = (100, 80, 50)
CONFIDENCE = 0.95
AVERAGED = ("best_offline", "seconds", "surrogate_seconds", "distinct")


@dataclass(frozen=True)
class Measurement:
    """What one run gave, or its `error`. `code` is the digest of the source code that ran.

    `seconds` is the method with its selection, and includes `surrogate_seconds`. `unscored` counts
    the designs on which the oracle failed, and `distinct` the different ones in the raw batch.
    """

    code: str
    scores: dict[str, list[float]] = field(default_factory=dict)
    best_offline: float | None = None
    seconds: float | None = None
    surrogate_seconds: float | None = None
    unscored: int = 0
    topped_up: int = 0
    used_oracle_maximum: bool = False
    note: str = ""
    run_id: str | None = None
    candidates: str = ""
    error: str = ""
    traceback: str = ""
    distinct: int | None = None


@dataclass(frozen=True)
class Trial:
    """One seed of one entry of a table. `code` is the digest of today's source code for it."""

    table: str
    label: str
    method: str
    task: str
    seed: int
    parameters: dict[str, Any]
    code: str
    measurement: Measurement | None

    @property
    def status(self) -> str:
        if self.measurement is None:
            return "not run"
        return "failed" if self.measurement.error else "finished"

    def to_row(self) -> dict[str, Any]:
        got = self.measurement or Measurement("")
        names = ("table", "label", "method", "task", "seed", "status")
        row = {name: getattr(self, name) for name in names}
        for batch in BATCHES:
            scores = np.array(got.scores.get(batch) or [np.nan])
            values = astuple(Percentiles.of(scores))
            row |= {f"{batch}_p{p}": value for p, value in zip(PERCENTILES, values, strict=True)}
        facts = (*AVERAGED, "unscored", "topped_up", "run_id", "candidates", "error")
        return row | {name: getattr(got, name) for name in facts}


@dataclass(frozen=True)
class Trials:
    """`ran` and `resumed` count distinct runs: several trials can share one."""

    trials: tuple[Trial, ...]
    ran: int
    resumed: int

    def to_frame(self) -> pd.DataFrame:
        numbers = dict.fromkeys(AVERAGED, float)
        return pd.DataFrame([trial.to_row() for trial in self.trials]).astype(numbers)

    def finished(self) -> list[tuple[Trial, Measurement]]:
        return [(t, t.measurement) for t in self.trials if t.measurement and t.status == "finished"]

    def notes(self) -> list[str]:
        """All that a reader must know before comparing the figures."""
        notes: list[str] = []
        unscored, topped_up = Counter[str](), Counter[str]()
        for trial, got in self.finished():
            row = " ".join(filter(None, [trial.table, trial.label, "on", trial.task]))
            unscored[row] += got.unscored
            topped_up[row] += got.topped_up
            notes.append(got.note)
            if got.used_oracle_maximum:
                notes.append("L2HD was conditioned on the oracle's maximum, as in the paper.")
            if trial.parameters["preset"] == "paper":
                notes.append("The baselines ran with their published settings.")
        if other := sum(got.code != trial.code for trial, got in self.finished()):
            notes.append(
                f"{other} results come from other code or libraries than those in use now."
            )
        for text, counts in {
            "Designs that the oracle failed on, which score 0": +unscored,
            "Selected designs that came from searching the GP, for want of new samples": +topped_up,
        }.items():
            if counts:
                notes.append(f"{text}: {'; '.join(f'{n} in {row}' for row, n in counts.items())}.")
        for trial in self.trials:
            if trial.measurement and trial.status == "failed":
                reason = " ".join(trial.measurement.error.split())[:300]
                notes.append(f"Failed: {trial.method} on {trial.task}: {reason}")
        return list(dict.fromkeys(filter(None, notes)))


def summarise(
    trials: Trials, published: Callable[[Trial, int], tuple[float, float] | None]
) -> pd.DataFrame:
    """A row for each table, label, task, batch and percentile, over the finished seeds."""
    rows = []
    keys = ["table", "label", "task"]
    for key, runs in trials.to_frame().groupby(keys, sort=False):
        counts = runs["status"].value_counts()
        facts = {
            "seeds": counts.get("finished", 0),
            "failed": counts.get("failed", 0),
            "planned": len(runs),
            **runs[list(AVERAGED)].mean().to_dict(),
        }
        for percentile in PERCENTILES:
            paper = published(trials.trials[runs.index[0]], percentile)
            for batch in BATCHES:
                values = runs[f"{batch}_p{percentile}"].dropna()
                mean, sd = values.mean(), values.std()
                margin = _t_quantile(len(values)) * sd / np.sqrt(max(len(values), 1))
                printed = paper if paper and batch == "raw" else (np.nan, np.nan)
                rows.append(
                    dict(zip(keys, key, strict=True))
                    | {"batch": batch, "percentile": percentile, "mean": mean, "sd": sd}
                    | {"ci_low": mean - margin, "ci_high": mean + margin}
                    | {"published_mean": printed[0], "published_sd": printed[1]}
                    | facts
                )
    return _with_ranks(pd.DataFrame(rows))


def _t_quantile(seeds: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(seeds - 1, (1 + CONFIDENCE) / 2))


def _with_ranks(summary: pd.DataFrame) -> pd.DataFrame:
    """Ties share their ranks. A row that lacks a task which others have gets no mean rank."""
    column = ["table", "batch", "percentile"]
    # Rounded, so that the order of a sum cannot break a tie.
    by_task = summary.assign(mean=summary["mean"].round(9)).groupby([*column, "task"])["mean"]
    ranked = summary.assign(rank=by_task.rank(ascending=False))
    contested = ranked[by_task.transform("count") > 0].groupby([*column, "label"])["rank"]
    return ranked.assign(mean_rank=contested.transform(lambda ranks: ranks.mean(skipna=False)))
