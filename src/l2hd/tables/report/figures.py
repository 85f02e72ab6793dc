"""The charts of the two reports."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from l2hd.methods.problem import Problem
from l2hd.space import Category, Number, Sequence
from l2hd.tables.backtest import Backtest
from l2hd.tables.report.charts import Axis, Chart, bars, histograms
from l2hd.tables.study import Study
from l2hd.tables.trust import Validation

MOST_DOTS = 1500
MAP_ROWS = 400
MOST_INPUTS = 15
MOST_PANELS = 8
MOST_LEVELS = 10


def _some(count: int, most: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)[:most]


def design_map(problem: Problem, batch: np.ndarray, importance: pd.DataFrame) -> Markup:
    """Past and proposed designs on two principal components, each input weighed by its effect."""
    past = _some(problem.labelled, MAP_ROWS)
    x = problem.encoder.encode(np.vstack([problem.codes[past], batch[:200]])).numpy()
    x, slot = x - x.mean(0), problem.encoder.slot_of_column
    effect = importance.sort_values("slot")["effect"].to_numpy()
    x = x * (effect / (effect.max() or 1) / np.sqrt(np.bincount(slot, x.var(0)) + 1e-9))[slot]
    spread, directions = np.linalg.eigh(x @ x.T)
    across, up = (directions[:, -k] * np.sqrt(max(spread[-k], 1e-12)) for k in (1, 2))
    merit = problem.merit(problem.y[: problem.labelled]).numpy()
    group = np.pad(merit[past] >= np.quantile(merit, 0.9), (0, len(x) - len(past))).astype(int)
    group[len(past) :] = 2
    shares = spread[-2:] / (spread.sum() or 1)
    chart = Chart(
        Axis.around(f"first component ({shares[1]:.0%} of the variation)", across, names=()),
        Axis.around(f"second component ({shares[0]:.0%})", up, names=()),
        left=24,
    )
    for index, style in enumerate(("past", "top", "batch")):
        chart.dots(across[group == index], up[group == index], style)
    return chart.svg()


def input_panels(
    study: Study, problem: Problem, batch: np.ndarray, importance: pd.DataFrame
) -> list[Markup]:
    """The past and the proposed values of the inputs that matter most."""
    panels = []
    for label, column, slot in importance[["input", "column", "slot"]][:MOST_PANELS].to_numpy():
        past, new = problem.codes[: problem.labelled, slot], batch[:, slot]
        variable = problem.space.variable(column)
        if isinstance(variable, Number):
            panels.append(histograms(label, past=past, batch=new))
            continue
        names = (
            variable.alphabet if isinstance(variable, Sequence) else _short_names(study, variable)
        )
        shares = [
            100 * np.bincount(codes.astype(int), minlength=len(names)) / max(len(codes), 1)
            for codes in (past, new)
        ]
        shown = np.lexsort((-shares[0], -shares[1]))[:MOST_LEVELS]
        labels = [names[level] or "(empty)" for level in shown]
        panels.append(
            bars(labels, f"{label}: % of designs", past=shares[0][shown], batch=shares[1][shown])
        )
    return panels


def _short_names(study: Study, category: Category) -> list[str]:
    """A paired column's names where they are shorter, as a ligand's is than its SMILES."""
    options = [list(category.levels)]
    for name, values in study.pairings.items():
        names = [values.get(level) for level in category.levels]
        follows = study.spec.columns[name].of == category.name
        if follows and len(set(names)) == len(names) and all(isinstance(n, str) for n in names):
            options.append(list(map(str, names)))
    return min(options, key=lambda names: sum(map(len, names)))


def validation_plot(target: str, validation: Validation) -> Markup:
    rows = _some(len(validation.observed), MOST_DOTS)
    observed, predicted = validation.observed[rows], validation.predicted[rows]
    inside = validation.covered[rows]
    x, y = (Axis.around(f"{w} {target}", observed, predicted) for w in ("predicted", "measured"))
    ends = np.array([x.low, x.high])
    chart = Chart(x, y).line(ends, ends, "past").dots(predicted[inside], observed[inside], "top")
    return chart.dots(predicted[~inside], observed[~inside], "missed").svg()


def importance_plot(target: str, importance: pd.DataFrame) -> Markup:
    shown = importance[:MOST_INPUTS]
    label = f"typical change in {target}"
    return bars(shown["input"].tolist(), label, top=shown["effect"].to_numpy())


def discovery_plot(result: Backtest) -> Markup:
    """How many of the hidden best are found, going down the model's ranking."""
    picks = np.unique(np.linspace(0, result.hidden, 400).astype(int))
    total, best = result.hidden, result.hidden_best
    x = Axis("hidden designs tried, in the model's order", 0, total)
    chart = Chart(x, Axis("best designs found", 0, 1.04 * best))
    chart.line(np.array([0, total]), np.array([0, best]), "past")
    chart.line(np.array([0, best, total]), np.array([0, best, best]), "top")
    return chart.line(picks, np.searchsorted(result.ranks_of_best, picks), "batch").svg()
