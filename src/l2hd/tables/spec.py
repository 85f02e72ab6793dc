"""What a space file says. A field left at None is worked out from the table."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

FORMAT = 1
# Goes before the names of the columns that proposals add, if the table uses one of them itself.
ADDED_PREFIX = "l2hd_"
Kind = Literal[
    "number",
    "integer",
    "category",
    "sequence",
    "constant",
    "paired",
    "letter",
    "computed",
    "ignore",
]
NUMBERS = ("number", "integer")
SEARCHED = (*NUMBERS, "category", "sequence")
_NUMBER_FIELDS = ("low", "high", "step", "levels", "fixed", "empty")
FIELDS: dict[Kind, tuple[str, ...]] = {
    "number": _NUMBER_FIELDS,
    "integer": _NUMBER_FIELDS,
    "category": ("levels", "fixed"),
    "sequence": ("alphabet", "parent", "max_mutations", "positions", "fixed"),
    "constant": ("fixed",),
    "paired": ("of", "levels", "fixed"),
    "letter": ("of", "position"),
    "computed": ("sum", "offset", "ratio", "product", "factor", "step", "low", "high"),
    "ignore": (),
}


class _Strict:
    """Tells pydantic, which checks a user's file against these classes, to refuse unknown keys."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Column(_Strict):
    """`why` is the reason for an inferred kind, and is written as a comment."""

    kind: Kind | None = None
    of: str | None = None
    position: int | None = None
    sum: dict[str, float] | None = None
    offset: float | None = None
    ratio: tuple[str, str] | None = None
    product: tuple[str, str] | None = None
    factor: float | None = None
    low: float | None = None
    high: float | None = None
    step: float | Literal["none"] | None = None
    levels: tuple[str, ...] | None = None
    fixed: str | None = None
    empty: float | None = None
    alphabet: str | None = None
    max_mutations: int | None = None
    positions: tuple[str, ...] | None = None
    parent: str | None = None
    why: str = ""

    @property
    def stated(self) -> dict[str, Any]:
        return {
            key: value for key, value in vars(self).items() if value is not None and key != "why"
        }

    @property
    def sources(self) -> tuple[str, ...]:
        """The columns that this one is worked out from."""
        return (self.of,) if self.of else tuple(self.sum or self.ratio or self.product or ())


@dataclass(frozen=True)
class Range(_Strict):
    at_least: float | None = None
    at_most: float | None = None
    above: float | None = None
    below: float | None = None


@dataclass(frozen=True)
class Rule(_Strict):
    """Limits on a weighted `sum` of columns, or a combination to `forbid`."""

    sum: dict[str, float] | None = None
    equals: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    forbid: dict[str, tuple[str, ...] | Range] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.sum or self.forbid or ())


@dataclass(frozen=True)
class Spec(_Strict):
    """`patterns` are the rules found in the table, and `constraints` the user's own."""

    format: int = FORMAT
    target: str | None = None
    goal: Literal["maximize", "minimize"] | float = "maximize"
    outliers: Literal["guard", "keep"] = "guard"
    columns: dict[str, Column] = field(default_factory=dict)
    patterns: tuple[Rule, ...] | None = None
    constraints: tuple[Rule, ...] = ()

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*(self.patterns or ()), *self.constraints)
