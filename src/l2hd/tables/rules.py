"""Turns the rules of a space file into constraints, and checks that they can be met."""

import math
from collections.abc import Mapping

import numpy as np

from l2hd.errors import L2HDError, require
from l2hd.space import Category, Condition, Constraint, Forbidden, Linear, Number, Space, Variable
from l2hd.tables.describe import describe_rule
from l2hd.tables.notes import find_name, listing, typed
from l2hd.tables.spec import Column, Range, Rule, Spec
from l2hd.tables.variables import as_number

# For each paired column, its value beside each value of the column that it follows.
Pairings = Mapping[str, Mapping[str | float, str | float]]
TRIAL_DESIGNS = 512


def build_space(
    spec: Spec, variables: dict[str, Variable], pairings: Pairings, others: list[Constraint]
) -> Space:
    rules = [*spec.rules]
    for name, column in spec.columns.items():
        rules += _implied(name, column, variables, pairings)
    for rule in rules:
        limited = (rule.equals, rule.at_least, rule.at_most) != (None, None, None)
        require(
            bool(rule.sum) == limited and bool(rule.sum) != bool(rule.forbid),
            "A rule has either 'sum' with 'equals', 'at_least' or 'at_most', or else 'forbid'. "
            f"Look at the one about {listing(rule.names) or 'no column'}.",
        )

    def space_with(rules: list[Rule]) -> Space:
        sums = [rule for rule in rules if rule.sum]
        linear = [_linear(sums, spec, variables)] if sums else []
        forbidden = [_forbidden(r, spec, variables, pairings) for r in rules if r.forbid]
        return Space(tuple(variables.values()), (*others, *forbidden, *linear))

    space = space_with(rules)
    if rules and not _has_room(space):
        alone = [rule for rule in rules if not _has_room(space_with([rule]))][:1]
        described = "; ".join(map(describe_rule, alone or rules))
        raise L2HDError(
            f"No design was found that meets {'this rule' if alone else 'all these rules'} within "
            f"the columns' bounds, levels and steps: {described}. "
            "Loosen a rule or a bound, or use finer steps."
        )
    return space


def _has_room(space: Space) -> bool:
    if len(space.sample(TRIAL_DESIGNS, np.random.default_rng(0))):
        return True
    listed = space.every_design(100_000)
    return listed is not None and len(listed) > 0


def _implied(
    name: str, column: Column, variables: dict[str, Variable], pairings: Pairings
) -> list[Rule]:
    """Limits on a paired or computed column are rules for the columns behind it."""
    if column.kind == "paired" and (column.fixed or column.levels):
        wanted = _matching(name, (column.fixed,) if column.fixed else column.levels or (), pairings)
        others = tuple(_text(key) for key in pairings[name] if key not in wanted)
        return [Rule(forbid={column.sources[0]: others})] if others else []
    if column.kind != "computed":
        return []
    formulas = [formula for formula in (column.sum, column.ratio, column.product) if formula]
    require(len(formulas) == 1, f"'{name}' is computed, so it needs one of sum, ratio or product.")
    numbers = [_number(source, variables, f"'{name}'") for source in column.sources]
    factor, offset = column.factor or 1.0, column.offset or 0.0
    low, high = (
        None if end is None else (end - offset) / factor for end in (column.low, column.high)
    )
    require(factor > 0, f"'{name}': factor must be positive.")
    if column.ratio:
        top, bottom = column.ratio
        require(numbers[1].low > 0, f"'{name}' divides by '{bottom}', whose low must be above 0.")
        lower = [] if low is None else [Rule({top: 1.0, bottom: -low}, at_least=0.0)]
        return lower + ([] if high is None else [Rule({top: 1.0, bottom: -high}, at_most=0.0)])
    if low is None and high is None:
        return []
    require(column.sum, f"'{name}' is a product, which cannot be bounded. Bound its two columns.")
    return [Rule(column.sum, at_least=low, at_most=high)]


def _number(name: str, variables: dict[str, Variable], user: str) -> Number:
    variable = variables.get(name)
    if not isinstance(variable, Number):
        raise L2HDError(f"{user} uses '{name}', which is not a searched number. Change either one.")
    return variable


def _linear(rules: list[Rule], spec: Spec, variables: dict[str, Variable]) -> Linear:
    constants = {n: c.fixed or "" for n, c in spec.columns.items() if c.kind == "constant"}
    names = tuple(dict.fromkeys(n for rule in rules for n in rule.names if n not in constants))
    for name in names:
        _number(name, variables, "A sum")
    weights, lows, highs = [], [], []
    for rule in rules:
        terms = rule.sum or {}
        require(terms.keys() - constants, f"The sum of {listing(rule.names)} cannot vary.")
        known = sum(
            terms[name] * as_number(constants[name], name) for name in terms.keys() & constants
        )
        weights.append(tuple(terms.get(name, 0.0) for name in names))
        lows.append(
            max(x for x in (rule.equals, rule.at_least, -math.inf) if x is not None) - known
        )
        highs.append(min(x for x in (rule.equals, rule.at_most, math.inf) if x is not None) - known)
        require(lows[-1] <= highs[-1], f"This rule contradicts itself: {describe_rule(rule)}.")
    return Linear(names, tuple(weights), tuple(lows), tuple(highs))


def _forbidden(
    rule: Rule, spec: Spec, variables: dict[str, Variable], pairings: Pairings
) -> Forbidden:
    conditions = []
    for name, test in (rule.forbid or {}).items():
        if name in pairings and not isinstance(test, Range):
            name, test = (
                spec.columns[name].sources[0],
                tuple(map(_text, _matching(name, test, pairings))),
            )
        variable = variables.get(name)
        require(test, f"A forbidden combination lists no values for '{name}'.")
        if isinstance(variable, Category) and not isinstance(test, Range):
            levels = tuple(find_name(level, variable.levels, f"'{name}' level") for level in test)
            conditions.append(Condition(name, levels))
            continue
        _number(name, variables, "A forbidden combination")
        points = () if isinstance(test, Range) else [as_number(value, name) for value in test]
        ranges = (_closed(test),) if isinstance(test, Range) else tuple((x, x) for x in points)
        conditions.append(Condition(name, ranges=ranges))
    return Forbidden(tuple(conditions))


def _closed(limits: Range) -> tuple[float, float]:
    above = None if limits.above is None else math.nextafter(limits.above, math.inf)
    below = None if limits.below is None else math.nextafter(limits.below, -math.inf)
    return (
        max(end for end in (limits.at_least, above, -math.inf) if end is not None),
        min(end for end in (limits.at_most, below, math.inf) if end is not None),
    )


def _matching(name: str, values: tuple[str, ...], pairings: Pairings) -> list[str | float]:
    """The leading column's values beside which a paired column has one of `values`."""
    texts = {key: _text(value) for key, value in pairings[name].items()}
    wanted = {
        find_name(value, dict.fromkeys(texts.values()), f"'{name}' level") for value in values
    }
    return [key for key, text in texts.items() if text in wanted]


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else typed(value)
