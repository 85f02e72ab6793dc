"""Linear relations among numbers: mixtures, totals, changes of unit, and balances."""

from dataclasses import replace

import numpy as np

from l2hd.tables.inference.evidence import Evidence
from l2hd.tables.inference.numbers import precision
from l2hd.tables.spec import Column, Rule

FEWEST_ROWS = 8
# A sum is constant if it strays by less than this share of what unrelated columns would give.
STRAY = 0.06
MOST_COLUMNS = 200
MOST_BALANCE_COLUMNS = 30
MOST_RELATIONS = 8


def find_mixtures(evidence: Evidence) -> None:
    """Neighbouring columns that add up to a constant. An empty cell among them means none."""
    names = evidence.numeric
    designs = evidence.designs()[names].dropna(how="all")
    if len(designs) < FEWEST_ROWS:
        return
    x = designs.fillna(0).to_numpy()
    # Running sums lose small columns after large ones, so each start has sums of its own.
    start = 0
    while start < len(names) - 1:
        some = x[:40, start:]
        ratio = some.cumsum(1).var(0) / some.var(0).cumsum().clip(1e-300)
        ends = [end + start + 1 for end in np.argsort(ratio, kind="stable")[:3] if ratio[end] < 0.3]
        runs = [(first, end) for end in ends for first in range(start, min(start + 12, end - 1))]
        fits = [
            (fit, end - first, first) for first, end in runs if (fit := _total(x[:, first:end]))
        ]
        if not fits:
            start += 1
            continue
        # A small neighbour hardly changes a sum, so take the shortest run that fits about as well.
        least = min(fits)[0][0]
        close = [fit for fit in fits if fit[0][0] <= 1.5 * least]
        (_, total), length, first = min(close, key=lambda fit: fit[1])
        members = names[first : first + length]
        _add_sum(evidence, dict.fromkeys(members, 1.0), total)
        for name in members:
            if designs[name].isna().any():
                evidence.columns[name] = replace(evidence.columns[name], empty=0.0)
                evidence.sample[name] = evidence.sample[name].fillna(0.0)
        start = first + length


def _total(terms: np.ndarray) -> tuple[float, float] | None:
    """How far the rows' sums stray, and the roundest constant near them; None if there is none."""
    sums, spread = terms.sum(1), np.sqrt(terms.var(0).sum())
    middle = np.median(sums)
    stray = np.percentile(np.abs(sums - middle), 95, method="lower")
    # Columns that are nearly always zero add up to a constant too, but do not trade off.
    usual = np.abs(terms - np.median(terms, 0)) <= 2 * stray
    trading = (np.abs(sums - middle) <= stray) & ((~usual).sum(1) >= 2)
    if stray > STRAY * spread or trading.sum() < max(4, len(sums) / 10):
        return None
    leeway = max(stray / 2, 1e-9 * spread)
    total = next(
        (t for d in range(-15, 30) if abs((t := round(middle, d)) - middle) <= leeway), middle
    )
    return round(float(stray / spread), 9), float(total) + 0.0


def _add_sum(evidence: Evidence, weights: dict[str, float], total: float) -> None:
    evidence.patterns.append(Rule(sum=weights, equals=total))
    evidence.kept.update(weights)


def find_linear_relations(evidence: Evidence) -> None:
    """Go from left to right, and look closer at each column that those before it explain."""
    found = {rule.names[-1] for rule in evidence.patterns}
    designs = evidence.designs()[[name for name in evidence.numeric if name not in found]].dropna()
    designs = designs.loc[:, designs.std() > 0]
    names, x = list(designs.columns), designs.to_numpy()
    if not 2 <= len(names) <= min(MOST_COLUMNS, len(x) - FEWEST_ROWS):
        return
    left = np.corrcoef(x.T)
    basis: list[int] = []
    for j in range(len(names)):
        sought = left[j, j] < 0.05 and j - len(basis) < MOST_RELATIONS
        if sought and _relate(evidence, [names[i] for i in basis], names[j], x[:, basis], x[:, j]):
            continue
        if left[j, j] > 1e-9:
            basis.append(j)
            left = left - np.outer(left[j], left[j]) / left[j, j]


def _relate(evidence: Evidence, names: list[str], name: str, x: np.ndarray, y: np.ndarray) -> bool:
    # The same mix tested at several ages is one piece of evidence, not several.
    distinct = np.unique(np.column_stack([x, y]), axis=0, return_index=True)[1]
    x, y = x[distinct], y[distinct]
    if len(y) < len(names) + FEWEST_ROWS or len(np.unique(y)) < 3:
        return False
    weights, _ = _trimmed_fit(x, y)
    signs = np.rint(weights) * (np.abs(weights) * x.std(0) > 0.002 * y.std())
    terms = np.column_stack([x * signs, -y])[:, np.append(signs != 0, True)]
    if np.abs(signs).max() == 1 and (np.abs(signs).sum() > 1 or signs.sum() < 0):
        sign = -1 if (signs <= 0).all() or (signs < 0).sum() > (signs > 0).sum() else 1
        if fit := _total(sign * terms):
            members = {n: float(sign * s) for n, s in zip(names, signs, strict=True) if s}
            _add_sum(evidence, members | {name: -1.0 * sign}, fit[1])
            return True
    used = np.abs(weights) * x.std(0) > 0.02 * y.std()
    if not used.any() or len(np.unique(y)) < FEWEST_ROWS:
        return False
    names, x = [n for n, use in zip(names, used, strict=True) if use], x[:, used]
    weights, offset = _trimmed_fit(x, y)
    stray = np.percentile(np.abs(y - x @ weights - offset), 95)
    step = 10.0 ** -precision(y)
    if stray <= np.clip(step, 0.002 * y.std(), 0.02 * y.std()):
        formula = dict(zip(names, _significant(weights, 7), strict=True))
        offset = round(offset, precision(y) + 1)
        if evidence.settle(name, Column("computed", sum=formula, offset=offset or None, step=step)):
            return True
    recipes = len(np.unique(x, axis=0))
    roomy = len(evidence.numeric) <= MOST_BALANCE_COLUMNS and recipes >= 10 * (len(names) + 1)
    if not roomy or stray > 0.3 * y.std():
        return False
    # A loose balance, such as volumes that fill a mould: proposals stay within the band seen.
    rounded = _significant(-weights, 3)
    ends = np.percentile(y + x @ rounded, [1, 99]) + np.array([-1, 1]) * max(step, 0.01 * y.std())
    low, high = (round(float(end), precision(y)) for end in ends)
    balance = dict(zip(names, rounded, strict=True)) | {name: 1.0}
    evidence.patterns.append(Rule(sum=balance, at_least=low, at_most=high))
    evidence.kept.update(balance)
    return True


def _trimmed_fit(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Least squares that a few mistyped rows cannot bend."""
    z = np.column_stack([(x - x.mean(0)) / x.std(0), np.ones(len(x))])
    rows = np.ones(len(x), bool)
    for _ in range(4):
        solution = np.linalg.lstsq(z[rows], y[rows])[0]
        errors = np.abs(y - z @ solution)
        rows = errors <= max(3 * np.percentile(errors, 80), 1e-9 * y.std())
    weights = solution[:-1] / x.std(0)
    return weights, float(solution[-1] - weights @ x.mean(0))


def _significant(values: np.ndarray, digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]
