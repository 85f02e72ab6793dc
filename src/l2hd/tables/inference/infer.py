"""Completes a user's space, which may be empty, from their table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from l2hd.errors import require
from l2hd.space.variables import decimals
from l2hd.tables.inference.evidence import Evidence, has_few_levels
from l2hd.tables.inference.given import match_names, starting_point
from l2hd.tables.inference.kinds import first_guess
from l2hd.tables.inference.numbers import complete_number, precision
from l2hd.tables.inference.outcomes import find_named_outcomes, find_outcomes
from l2hd.tables.inference.pairs import find_pairs, find_zeros
from l2hd.tables.inference.ratios import find_ratios
from l2hd.tables.inference.sequences import complete_sequence, find_sequence_parts
from l2hd.tables.inference.sums import find_linear_relations, find_mixtures
from l2hd.tables.notes import Note, listing
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import FIELDS, NUMBERS, Column, Rule, Spec


def infer_spec(table: Table, given: Spec, ignore: Sequence[str], notes: list[Note]) -> Spec:
    given = match_names(given, table, ignore)
    names = [name for name in table.columns if name != table.target]
    stated = {name: given.columns.get(name, Column()) for name in names}
    guesses = {
        name: column if column.kind else starting_point(first_guess(table, name, notes), column)
        for name, column in stated.items()
    }
    # Limiting a column's levels does not stop it from following another.
    kept = {name for name in names if stated[name].stated.keys() - {"levels", "fixed"}}
    kept |= {name for name in names if stated[name].stated and guesses[name].kind in NUMBERS}
    kept |= {name for column in stated.values() for name in column.sources}
    kept |= {name for rule in given.rules for name in rule.sum or ()}
    evidence = Evidence(table, guesses, kept, notes=notes)
    # A file that settles everything needs no search for relations.
    if given.patterns is None or any(column.kind is None for column in stated.values()):
        for find in FINDERS:
            if evidence.searched:
                find(evidence)
    reasons = [f"{name} ({column.why or column.kind})" for name, column in evidence.columns.items()]
    require(
        evidence.searched,
        f"No column is left to search: {', '.join(reasons[:12]) or 'there is only the target'}. "
        "If one of them is an input, give its kind in a space file.",
    )
    patterns = given.patterns
    if patterns is None:
        own = [set(rule.names) for rule in given.constraints if rule.equals is not None]
        patterns = tuple(rule for rule in evidence.patterns if set(rule.names) not in own)
    spec = replace(given, target=table.target, patterns=patterns)
    return replace(spec, columns=_complete(evidence, stated, spec.rules))


def _find_sparse(evidence: Evidence) -> None:
    labelled = ~np.isnan(evidence.scores)
    for name, share in evidence.sample.loc[labelled, evidence.searched].isna().mean().items():
        if share > 0.4 and evidence.ignore(str(name), f"empty in {share:.0%} of the rows"):
            text = f"'{name}' is empty in {share:.0%} of the rows, so it is not searched."
            evidence.notes.append(
                Note(f"{text} If it is an input, fill it in (0 or 'none').", True)
            )


FINDERS = (
    find_sequence_parts,
    find_named_outcomes,
    find_mixtures,
    _find_sparse,
    find_pairs,
    find_outcomes,
    find_ratios,
    find_linear_relations,
    find_zeros,
)


def _complete(
    evidence: Evidence, stated: dict[str, Column], rules: tuple[Rule, ...]
) -> dict[str, Column]:
    table, designs = evidence.table, evidence.designs()
    places, inexact = _needs_of_equalities(designs[evidence.numeric], rules)
    columns = {}
    for name, guess in evidence.columns.items():
        column = replace(guess, **stated[name].stated)
        if column.kind in NUMBERS:
            values = table.numbers(name)
            values = values if column.empty is None else np.nan_to_num(values, nan=column.empty)
            on_levels = name not in inexact and has_few_levels(designs[name])
            given = replace(column, kind=stated[name].kind)
            column = complete_number(name, values, given, on_levels, places.get(name, -400))
        elif column.kind == "sequence":
            column = complete_sequence(table, name, column)
        elif column.kind == "category" and column.levels is None:
            column = replace(column, levels=tuple(filter(None, table.text(name).categories)))
        elif column.kind == "constant" and column.fixed is None:
            column = replace(column, fixed=next(filter(None, table.text(name).categories), ""))
        assert column.kind is not None
        unfit = sorted(column.stated.keys() - {"kind", *FIELDS[column.kind]})
        require(
            not unfit or column.kind == "ignore",
            f"'{name}' is of kind {column.kind}, which takes no {listing(unfit)}. "
            f"It takes: {', '.join(FIELDS[column.kind])}.",
        )
        columns[name] = column
    return columns


def _needs_of_equalities(
    numbers: pd.DataFrame, rules: tuple[Rule, ...]
) -> tuple[dict[str, int], set[str]]:
    """One precision for all terms of a sum, and freedom from levels that do not add up to it."""
    places: dict[str, int] = {}
    inexact: set[str] = set()
    for rule in rules:
        if rule.sum and rule.equals is not None and set(rule.sum) <= set(numbers):
            terms = numbers[list(rule.sum)].dropna().to_numpy()
            finest = max(decimals(rule.equals), *map(precision, terms.T))
            places |= {name: max(finest, places.get(name, finest)) for name in rule.sum}
            if not np.allclose(terms @ list(rule.sum.values()), rule.equals, rtol=1e-9):
                inexact.update(rule.sum)
    return places, inexact
