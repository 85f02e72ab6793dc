"""Squares what the user asked for with the table at hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from l2hd.errors import require
from l2hd.tables.notes import find_name, loosely
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import FIELDS, Column, Kind, Rule, Spec

LEFT_OUT = Column("ignore", why="left out by --ignore")
Value = TypeVar("Value")


def match_names(given: Spec, table: Table, ignore: Sequence[str]) -> Spec:
    """The same space with the table's spelling of every name, less the columns to `ignore`."""

    def find(name: str) -> str:
        place = f"column_{name}"
        return place if place in table.columns else find_name(name, table.columns)

    def keyed(items: dict[str, Value] | None) -> dict[str, Value] | None:
        return items and {find(name): value for name, value in items.items()}

    def pair(names: tuple[str, str] | None) -> tuple[str, str] | None:
        return names and (find(names[0]), find(names[1]))

    def rule(rule: Rule) -> Rule:
        return replace(rule, sum=keyed(rule.sum), forbid=keyed(rule.forbid))

    ignored = {find(name) for name in ignore}
    require(
        table.target not in ignored, f"'{table.target}' is the target, so it cannot be ignored."
    )
    columns = {
        find(name): replace(
            c,
            of=c.of and find(c.of),
            sum=keyed(c.sum),
            ratio=pair(c.ratio),
            product=pair(c.product),
        )
        for name, c in given.columns.items()
        if c.kind != "ignore" or name in table.columns or _exists(name, table)
    }
    if given.target and _exists(given.target, table):
        require(
            find(given.target) == table.target,
            f"The space file is for the target '{given.target}', not '{table.target}'. "
            "Change its target and goal, and ignore the old target if it is no input.",
        )
    return replace(
        given,
        columns=columns | dict.fromkeys(ignored, LEFT_OUT),
        patterns=given.patterns and tuple(map(rule, given.patterns)),
        constraints=tuple(map(rule, given.constraints)),
    )


def _exists(name: str, table: Table) -> bool:
    return loosely(name) in map(loosely, table.columns)


def starting_point(guess: Column, stated: Column) -> Column:
    """The guess, unless what the user says of the column only fits another kind."""
    keys = stated.stated.keys()
    assert guess.kind is not None
    if keys <= set(FIELDS[guess.kind]):
        return guess
    kinds: tuple[Kind, ...] = ("category", "number", "sequence", "paired", "letter", "computed")
    fitting = [kind for kind in kinds if keys <= set(FIELDS[kind])]
    return Column(fitting[0]) if fitting else guess
