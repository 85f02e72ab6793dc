"""Hides a table's best designs, and measures how well the rest leads back to them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from l2hd.errors import require
from l2hd.methods import stages
from l2hd.methods.problem import MAX_ENCODED_VALUES, Problem, thin
from l2hd.methods.selection import Batch, new_rows
from l2hd.methods.surrogate import Surrogate
from l2hd.space import OfflineData
from l2hd.tables.study import Study

BEST_SHARE = 0.1
# Ordinary designs are hidden too: were only the best missing, any new design would be a hit.
DECOY_SHARE = 1 / 3
FEWEST_DESIGNS = 12
RANDOM_DESIGNS = 1000
RANDOM_BATCHES = 2000
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Hidden:
    """One row for each hidden design, with its mean score. `given` designs were left in."""

    designs: pd.DataFrame
    scores: np.ndarray
    merit: np.ndarray
    is_best: np.ndarray
    given: int
    best_given: float


@dataclass(frozen=True)
class Picks:
    """What `count` picks found, on average: how many of the best, the best result, the median."""

    count: int
    hits: float
    best: float
    median: float


@dataclass(frozen=True)
class Trial:
    """`p_value` is how often random picks find at least as many of the best as the model's."""

    model: Picks
    random: Picks
    p_value: float


@dataclass(frozen=True)
class Backtest:
    """`ranking` picks among the hidden designs. `batch` is the whole method's proposals, each
    scored as its nearest hidden design; `exact` of them are hidden designs themselves.
    """

    given: int
    hidden: int
    hidden_best: int
    best_given: float
    best_hidden: float
    ranking: Trial
    batch: Trial
    exact: int
    ranks_of_best: np.ndarray

    @property
    def beats_chance(self) -> bool:
        return self.ranking.p_value < SIGNIFICANCE

    def metrics(self) -> dict[str, float]:
        return {
            f"backtest.{name}.{who}.{figure}": getattr(getattr(trial, who), figure)
            for name, trial in (("ranking", self.ranking), ("batch", self.batch))
            for who in ("model", "random")
            for figure in ("hits", "best", "median")
        }

    def summary(self) -> pd.DataFrame:
        rows = {
            "Hidden designs that the model ranks highest": self.ranking.model,
            "Hidden designs at random": self.ranking.random,
            "The proposed batch": self.batch.model,
            "New designs at random": self.batch.random,
        }
        return pd.DataFrame([{"choice": name, **vars(picks)} for name, picks in rows.items()])


def hide_best(data: OfflineData, seed: int) -> tuple[OfflineData, Hidden]:
    """Replicates are hidden together."""
    design = pd.factorize(pd.util.hash_pandas_object(data.designs, index=False))[0]
    scores = pd.Series(data.scores).groupby(design).mean().dropna()
    require(
        len(scores) >= FEWEST_DESIGNS,
        f"A backtest needs results for {FEWEST_DESIGNS} different designs, not {len(scores)}.",
    )
    merit = scores if data.aim is None else -(scores - data.aim).abs()
    threshold = merit.nlargest(max(2, round(BEST_SHARE * len(merit)))).min()
    is_best = (merit >= threshold) if threshold > merit.median() else (merit > threshold)
    rest = np.random.default_rng(seed).permutation(merit.index[~is_best])
    decoys, given = np.split(rest, [round(DECOY_SHARE * len(rest))])
    require(
        is_best.any() and scores[given].nunique() > 1,
        "Too many results are the same to hide the best and still learn from the rest.",
    )
    hidden = np.sort(np.concatenate([merit.index[is_best], decoys]))
    first_rows = np.unique(design, return_index=True)[1]
    record = Hidden(
        data.take(first_rows[hidden]).designs,
        scores[hidden].to_numpy(),
        merit[hidden].to_numpy(),
        is_best[hidden].to_numpy(),
        len(given),
        float(scores[given].iloc[merit[given].argmax()]),
    )
    return data.take(np.flatnonzero(~np.isin(design, hidden))), record


def judge(
    study: Study, hidden: Hidden, problem: Problem, surrogate: Surrogate, batch: Batch, seed: int
) -> Backtest:
    rng, total = np.random.default_rng(seed), len(hidden.scores)
    predicted = stages.predict(problem, surrogate, hidden.designs, with_sd=False).mean
    merit = problem.merit(torch.from_numpy(problem.score_scale.to_y(predicted))).numpy()
    # Ties must not fall back on the table's order, which may well be by result.
    order = np.lexsort((rng.random(total), -merit))
    count = min(len(batch.designs) or total, int(hidden.is_best.sum()))
    ranking = _trial(study, hidden, order[:count], np.arange(total), rng)

    drawn = problem.space.sample(RANDOM_DESIGNS, rng)
    proposed = problem.space.to_codes(batch.designs)
    require(len(proposed), "The space allows no design beyond those that the backtest is given.")
    codes = np.vstack([proposed, drawn[new_rows(problem, drawn)]])
    nearest, exact = _nearest(hidden, problem, codes, rng)
    chosen, others = np.split(nearest, [len(proposed)])
    return Backtest(
        hidden.given,
        total,
        int(hidden.is_best.sum()),
        study.sign * hidden.best_given,
        study.sign * float(hidden.scores[hidden.merit.argmax()]),
        ranking,
        _trial(study, hidden, chosen, others if len(others) > len(chosen) else nearest, rng),
        int(exact[: len(proposed)].sum()),
        np.flatnonzero(hidden.is_best[order]),
    )


def _nearest(
    hidden: Hidden, problem: Problem, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The hidden design nearest to each of `codes`, and whether it is the same one."""
    rows = thin(hidden.merit, MAX_ENCODED_VALUES // problem.encoder.width, rng, top=0)
    known = problem.space.to_codes(hidden.designs.iloc[rows])
    x, wanted = problem.encoder.encode(known), problem.encoder.encode(codes)
    nearest = torch.cat([torch.cdist(part, x).argmin(1) for part in wanted.split(32)]).numpy()
    return rows[nearest], (known[nearest] == codes).all(1)


def _trial(
    study: Study, hidden: Hidden, chosen: np.ndarray, pool: np.ndarray, rng: np.random.Generator
) -> Trial:
    def picks(batches: np.ndarray) -> Picks:
        values = study.sign * hidden.scores[batches]
        best = np.take_along_axis(values, hidden.merit[batches].argmax(1)[:, None], 1)
        hits = hidden.is_best[batches].sum(1).mean()
        return Picks(
            len(chosen), float(hits), float(best.mean()), float(np.median(values, 1).mean())
        )

    random = np.array([rng.choice(pool, len(chosen), False) for _ in range(RANDOM_BATCHES)])
    as_good = hidden.is_best[random].sum(1) >= hidden.is_best[chosen].sum()
    return Trial(picks(chosen[None]), picks(random), (as_good.sum() + 1) / (RANDOM_BATCHES + 1))
