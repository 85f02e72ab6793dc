"""From a table and the user's wishes to the offline data that the method is given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError, require
from l2hd.space import Category, Constraint, Number, OfflineData, Variable
from l2hd.tables import limits, variables
from l2hd.tables.describe import describe_columns
from l2hd.tables.inference.infer import infer_spec
from l2hd.tables.notes import Note, count, listing, rows_named
from l2hd.tables.reading.table import Table
from l2hd.tables.results import checked_scores
from l2hd.tables.rules import build_space
from l2hd.tables.spec import Spec
from l2hd.tables.variables import Template

# Up to this share of the results, rows with an empty number are left out rather than filled in.
MOST_LEFT_OUT = 0.25


@dataclass(frozen=True)
class Study:
    """All that is needed to put designs and scores back into the user's terms."""

    spec: Spec
    notes: tuple[Note, ...]
    units: dict[str, str]
    pairings: dict[str, dict[str | float, str | float]]
    templates: dict[str, Template]

    @property
    def sign(self) -> float:
        """Scores are the target's values times this."""
        return -1.0 if self.spec.goal == "minimize" else 1.0

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(describe_columns(self.spec), columns=["column", "kind", "details"])


def prepare(table: Table, given: Spec, ignore: Sequence[str] = ()) -> tuple[Study, OfflineData]:
    notes = list(table.notes)
    _require_results(table.scores, table.target)
    spec = infer_spec(table, given, ignore, notes)
    searched: dict[str, Variable] = {}
    values: dict[str, Any] = {}
    templates: dict[str, Template] = {}
    constraints: list[Constraint] = []
    for name, column in spec.columns.items():
        if column.kind in ("number", "integer"):
            searched[name], values[name] = variables.number(table, name, column, notes)
        elif column.kind == "category":
            searched[name], values[name] = variables.category(table, name, column, notes)
        elif column.kind == "sequence":
            parts = variables.sequence(table, name, column)
            searched[name], values[name], templates[name], mutations = parts
            constraints += [mutations] if mutations else []
    _check_size(searched, len(table.rows))
    _check_letters(spec, templates)
    pairings = {
        name: _pairing(table, name, searched.get(column.of or ""))
        for name, column in spec.columns.items()
        if column.kind == "paired"
    }
    try:
        space = build_space(spec, searched, pairings, constraints)
    except L2HDError:
        # Where the user set nothing, the clash is between our own guesses.
        if given.columns or given.rules or not spec.patterns:
            raise
        notes.append(Note("The columns seem to follow rules that clash, so none is kept.", True))
        spec = replace(spec, patterns=())
        space = build_space(spec, searched, pairings, constraints)

    designs = pd.DataFrame(values, copy=False)
    complete = _complete_rows(designs, table, notes)
    if not complete.all():
        designs = designs[complete].reset_index(drop=True)
    scores = checked_scores(table, complete, designs, spec, notes)
    _require_results(scores, table.target)
    units = {name: column.unit for name, column in table.columns.items() if column.unit}
    study = Study(spec, tuple(notes), units, pairings, templates)
    aim = spec.goal if isinstance(spec.goal, float) else None
    return study, OfflineData(space, designs, study.sign * scores, aim)


def _require_results(scores: np.ndarray, target: str) -> None:
    results = scores[~np.isnan(scores)]
    require(
        len(results) >= limits.FEWEST_RESULTS,
        f"The table has {count(len(results), 'usable row')} with a result for '{target}'. At least "
        f"{limits.FEWEST_RESULTS} are needed, and 20 or more are better.",
    )
    require(
        np.ptp(results) > 0,
        f"'{target}' is {results[0]:g} in every row, so there is nothing to learn. "
        "Is it the right column?",
    )


def _check_size(searched: dict[str, Variable], rows: int) -> None:
    slots = [max(classes, 1) for variable in searched.values() for classes in variable.classes]
    limits.check_cells(rows, len(slots))
    require(
        sum(slots) <= limits.FEATURES,
        f"The inputs make {sum(slots):,} features (one for each number, level, or letter at a "
        f"varying position), and the limit is {limits.FEATURES:,}. Search fewer or shorter ones.",
    )


def _check_letters(spec: Spec, templates: dict[str, Template]) -> None:
    for name, column in spec.columns.items():
        if column.kind == "letter":
            length = len(templates[column.of].text) if column.of in templates else 0
            require(
                1 <= (column.position or 0) <= length,
                f"'{name}' is a letter, so it needs a 'position' in 'of', a searched sequence.",
            )


def _pairing(table: Table, name: str, leader: Variable | None) -> dict[str | float, str | float]:
    """The usual value of a paired column beside each value that may be proposed for its leader."""
    require(
        isinstance(leader, Category) or (isinstance(leader, Number) and leader.size < 1000),
        f"'{name}' is paired, so 'of' must name a searched category or a number with levels. "
        f"Otherwise make '{name}' computed, or ignore it.",
    )
    assert leader is not None
    column = table.columns[name]
    keys = table.text(leader.name) if isinstance(leader, Category) else table.numbers(leader.name)
    both = pd.DataFrame(
        {"key": keys, "value": column.numbers if column.text is None else column.text}
    )
    counts = both[both.value != ""].groupby(["key", "value"], observed=True).size()
    usual = dict(counts.sort_values(kind="stable").index.tolist())
    for key in leader.to_column(leader.every_value()).tolist():
        require(
            key in usual or (both.key == key).any(),
            f"No row says what '{name}' is when '{leader.name}' is {key}. Add such a row "
            f"(it needs no result), or ignore '{name}'.",
        )
        usual.setdefault(key, "" if column.text is not None else math.nan)
    return usual


def _complete_rows(designs: pd.DataFrame, table: Table, notes: list[Note]) -> np.ndarray:
    """The rows to keep. If gaps would cost too many, they are filled in `designs` instead."""
    gaps, labelled = designs.isna(), ~np.isnan(table.scores)
    names = [name for name in designs if gaps[name].to_numpy()[labelled].any()]
    if gaps.any(axis=1)[labelled].mean() > MOST_LEFT_OUT:
        numeric = [name for name in names if designs[name].dtype == float]
        for name in numeric:
            designs[name] = designs[name].mask(gaps[name] & labelled, designs[name].median())
        if numeric:
            text = f"Many rows have gaps in {listing(numeric)}, which count as the column's median"
            notes.append(Note(f"{text}. If they mean 0, say 'empty: 0' in the space file.", True))
        gaps, names = designs.isna(), [name for name in names if name not in numeric]
    incomplete = gaps.any(axis=1).to_numpy()
    if len(lost := table.rows[incomplete & labelled]):
        text = f"Left out {rows_named(lost)}, with no value for {listing(names)}"
        notes.append(Note(f"{text}. Fill the gaps, or say 'empty: 0' in the space file.", True))
    return ~incomplete
