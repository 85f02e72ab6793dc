"""How far the model can be trusted, and which inputs it leans on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from l2hd.methods.problem import Problem
from l2hd.methods.selection import predict_y
from l2hd.methods.surrogate import Surrogate
from l2hd.tables.notes import Note
from l2hd.tables.proposals import Z_95
from l2hd.tables.ranks import rank_correlation
from l2hd.tables.study import Study

# Shuffled results pass this many standard errors about once in 100 tables.
LEAST_Z = 2.33
LEAST_CORRELATION = 0.05
IMPORTANCE_PREDICTIONS = 6000


@dataclass(frozen=True)
class Validation:
    """Predictions of rows that the model had not seen, in the target's own units."""

    observed: np.ndarray
    predicted: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, study: Study, held_out: pd.DataFrame) -> "Validation":
        observed, predicted = (
            study.sign * held_out[c].to_numpy() for c in ("observed", "predicted")
        )
        return cls(observed, predicted, held_out["sd"].to_numpy())

    @property
    def rank_correlation(self) -> float:
        return rank_correlation(self.observed, self.predicted)

    @property
    def r_squared(self) -> float:
        spread = self.observed.var()
        return float(1 - np.mean((self.observed - self.predicted) ** 2) / spread) if spread else 0.0

    @property
    def covered(self) -> np.ndarray:
        return np.abs(self.observed - self.predicted) <= Z_95 * self.sd

    @property
    def beats_chance(self) -> bool:
        """Ranks decide, unless most results are ties or noise and only the few hits can be told."""
        needed = max(LEAST_CORRELATION, LEAST_Z / np.sqrt(max(len(self.observed) - 1, 1)))
        return bool(self.rank_correlation > needed or self.r_squared > max(0.1, needed))

    def verdict(self) -> Note:
        figures = f"rank correlation {self.rank_correlation:.2f}, R² {self.r_squared:.2f}"
        rows = f"{len(self.observed):,} rows that it had not seen"
        if not self.beats_chance:
            rows += ", too few to tell" * (len(self.observed) < 10)
            return Note(
                f"The model predicts no better than chance ({figures}, on {rows}). Treat the batch "
                "as exploration. More rows, less noise or a missing input may help.",
                True,
            )
        share = f"its 95% intervals held {self.covered.mean():.0%} of the results"
        return Note(f"The model predicts {rows} with {figures}; {share}.")

    def metrics(self) -> dict[str, float]:
        return {
            "validation.rank_correlation": self.rank_correlation,
            "validation.r_squared": self.r_squared,
            "validation.coverage": float(self.covered.mean()),
        }

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(vars(self))


def importance(study: Study, problem: Problem, surrogate: Surrogate, seed: int) -> pd.DataFrame:
    """How much the prediction moves when one input, or one position, takes another past value."""
    rng, past = np.random.default_rng(seed), problem.codes[: problem.labelled]
    slots = past.shape[1]
    count = int(np.clip(IMPORTANCE_PREDICTIONS // slots, 8, 400))
    rows = past[rng.integers(len(past), size=count)]
    changed = np.tile(rows, (slots, 1, 1))
    for slot, classes in enumerate(problem.space.classes):
        seen = np.unique(past[:, slot]) if classes else past[:, slot]
        changed[slot, :, slot] = rng.choice(seen, count)
    y = predict_y(surrogate, np.vstack([rows, *changed]))[0].reshape(-1, count)
    scores = problem.score_scale.to_scores(y)
    names, columns = [], []
    for name in problem.space.names:
        places = study.templates[name].positions if name in study.templates else [None]
        names += [name if place is None else f"{name}, position {place + 1}" for place in places]
        columns += [name] * len(places)
    effect = np.sqrt(np.mean((scores[1:] - scores[0]) ** 2, axis=1))
    frame = pd.DataFrame(
        {"input": names, "column": columns, "slot": range(slots), "effect": effect}
    )
    return frame.sort_values("effect", ascending=False, kind="stable", ignore_index=True)
