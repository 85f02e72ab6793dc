"""A space in words, for the terminal, the report and error messages."""

import itertools
from collections.abc import Mapping

from l2hd.tables.notes import count, listing
from l2hd.tables.spec import NUMBERS, Column, Range, Rule, Spec

LONG_RUN = 12


def describe_goal(spec: Spec) -> str:
    if isinstance(spec.goal, float):
        return f"bring {spec.target} to {spec.goal:g}"
    return f"{'minimise' if spec.goal == 'minimize' else 'maximise'} {spec.target}"


def describe_columns(spec: Spec, abridged: bool = False) -> list[tuple[str, str, str]]:
    """Each column's name, kind and details. `abridged` shortens long runs of one kind."""
    lines = []
    for kind, items in itertools.groupby(spec.columns.items(), lambda item: item[1].kind):
        label = "ignored" if kind == "ignore" else str(kind)
        run = [(name, label, _details(column)) for name, column in items]
        if abridged and len(run) > LONG_RUN:
            run = [*run[:3], (f"... {len(run) - 4} more", label, "see the space file"), run[-1]]
        lines += run
    return lines


def _details(column: Column) -> str:
    if column.fixed is not None:
        return f"always {listing([column.fixed])}"
    if column.kind in NUMBERS and column.levels is None:
        step = f" in steps of {column.step:g}" if isinstance(column.step, float) else ""
        empty = "" if column.empty is None else f"; an empty cell is {column.empty:g}"
        return f"{column.low:.10g} to {column.high:.10g}{step}{empty}"
    if column.levels is not None:
        most = 16 if column.kind in NUMBERS else 6 if max(map(len, column.levels)) < 16 else 2
        return f"{count(len(column.levels), 'level')}: {listing(column.levels, most)}"
    if column.kind == "sequence":
        places = f"; positions {listing(column.positions, 8)}" if column.positions else ""
        most_ = column.max_mutations
        return (
            column.why + places + ("" if most_ is None else f"; up to {count(most_, 'mutation')}")
        )
    if column.kind == "computed":
        formula = (" / " if column.ratio else " * ").join(column.sources)
        formula = describe_sum(column.sum) if column.sum else formula
        formula = f"{column.factor:g} * ({formula})" if column.factor else formula
        return formula + (f" {column.offset:+g}" if column.offset else "")
    if column.kind == "letter":
        return f"position {column.position} of {column.of}"
    return f"follows {column.of}" if column.kind == "paired" else column.why or "by the space file"


def describe_sum(weights: Mapping[str, float]) -> str:
    terms = (
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g} * '}{name}"
        for name, weight in weights.items()
    )
    return " ".join(terms).removeprefix("+ ")


def describe_rule(rule: Rule) -> str:
    if rule.sum:
        ends = (("=", rule.equals), (">=", rule.at_least), ("<=", rule.at_most))
        limits = " and ".join(f"{sign} {end:g}" for sign, end in ends if end is not None)
        return f"{describe_sum(rule.sum)} {limits}"
    parts = []
    for name, test in (rule.forbid or {}).items():
        if isinstance(test, Range):
            ends_ = [
                f"{key.replace('_', ' ')} {x:g}" for key, x in vars(test).items() if x is not None
            ]
            parts.append(f"{name} {' and '.join(ends_)}")
        else:
            parts.append(f"{name} = {listing(test)}")
    return "never " + " with ".join(parts)
