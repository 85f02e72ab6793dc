"""Columns that are the ratio or the product of two others, such as water over binder."""

import itertools
import re

import numpy as np
import pandas as pd

from l2hd.tables.inference.evidence import Evidence
from l2hd.tables.inference.numbers import precision
from l2hd.tables.spec import Column

MOST_COLUMNS = 30
SCREENED_ROWS = 100
FEWEST_ROWS = 12
# Loose enough for a ratio that was worked out with a slightly different density in some rows.
MOST_ERROR = 0.1
SOUNDS_LIKE_A_RATIO = re.compile(r"^[^(\[]*(/|:|ratio|\bper\b)", re.IGNORECASE)


def find_ratios(evidence: Evidence) -> None:
    designs = evidence.designs()[evidence.numeric]
    designs = designs.loc[:, (designs.min() >= 0) & (designs.nunique() > 2)]
    if not 3 <= designs.shape[1] <= MOST_COLUMNS:
        return
    for names in _likely_products(designs):
        if set(names) <= set(evidence.numeric):
            _settle(evidence, designs, *names)


def _likely_products(designs: pd.DataFrame) -> list[list[str]]:
    """Triples with log x − log y − log z nearly constant, the clearest first."""
    logs = np.log(designs.where(designs > 0).to_numpy()[:: len(designs) // SCREENED_ROWS + 1])
    columns = range(designs.shape[1])
    pairs = itertools.combinations(columns, 2)
    triples = np.array([(x, y, z) for y, z in pairs for x in columns if x not in (y, z)])
    terms = np.ma.masked_invalid(logs)
    residuals = terms[:, triples[:, 0]] - terms[:, triples[:, 1]] - terms[:, triples[:, 2]]
    share = (residuals.std(0) / terms.std(0)[triples].min(1)).filled(np.inf)
    share[residuals.count(0) < FEWEST_ROWS] = np.inf
    return [list(designs.columns[triples[i]]) for i in np.argsort(share)[:20] if share[i] < 0.25]


def _settle(evidence: Evidence, designs: pd.DataFrame, x: str, y: str, z: str) -> None:
    """Of x = y·z, compute the one that is named like a ratio, or else the last."""
    order = sorted((x, y, z), key=evidence.numeric.index, reverse=True)
    for name in sorted(order, key=lambda name: not SOUNDS_LIKE_A_RATIO.match(name)):
        first, second = (y, z) if name == x else (x, z if name == y else y)
        a, b, values = designs[[first, second, name]].dropna().to_numpy().T
        if name != x and b.min() <= 0:
            continue
        plain = a * b if name == x else a / b
        both = (plain > 0) & (values > 0)
        factor = float(np.median(values[both] / plain[both]))
        factor = next(f for d in (1, 4) if abs((f := float(f"{factor:.{d}g}")) / factor - 1) < 2e-3)
        step = 10.0 ** -precision(values)
        if np.mean(np.abs(factor * plain - values) <= MOST_ERROR * values + step) < 0.9:
            return
        low, high = (round(float(end), precision(values)) for end in (values.min(), values.max()))
        scale = None if factor == 1 else factor
        column = (
            Column("computed", product=(first, second), factor=scale, step=step)
            if name == x
            else Column(
                "computed", ratio=(first, second), factor=scale, step=step, low=low, high=high
            )
        )
        if evidence.settle(name, column):
            return
