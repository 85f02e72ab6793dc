"""A design space, and the code matrices (designs × slots) that stand for its designs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from l2hd.space.constraints import Mutations
from l2hd.space.linear import Linear
from l2hd.space.variables import Variable

REPAIR_ROUNDS = 4
# While listing, partial designs may outnumber the limit by this much before rules thin them.
LISTING_HEADROOM = 100
LISTING_CELLS = 20_000_000


class Constraint(Protocol):
    def satisfied(self, space: "Space", codes: np.ndarray) -> np.ndarray:
        """One boolean for each row."""

    def repair(self, space: "Space", codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Nearby allowed values that satisfy the constraint, where they can be found."""


@dataclass(frozen=True)
class Space:
    variables: tuple[Variable, ...]
    constraints: tuple[Constraint, ...] = ()

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def variable(self, name: str) -> Variable:
        return self.variables[self.names.index(name)]

    @cached_property
    def classes(self) -> np.ndarray:
        """The number of classes in each slot; 0 marks a number."""
        return np.array([count for variable in self.variables for count in variable.classes])

    @cached_property
    def slots(self) -> dict[str, slice]:
        ends = np.cumsum([len(variable.classes) for variable in self.variables]).tolist()
        return dict(zip(self.names, map(slice, [0, *ends], ends), strict=True))

    @property
    def size(self) -> float:
        """How many designs there are before constraints."""
        sizes = [variable.size for variable in self.variables]
        return math.inf if math.inf in sizes else math.prod(sizes)

    def to_codes(self, designs: pd.DataFrame) -> np.ndarray:
        return np.hstack([variable.to_codes(designs[variable.name]) for variable in self.variables])

    def to_frame(self, codes: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {v.name: v.to_column(codes[:, self.slots[v.name]]) for v in self.variables}
        )

    def feasible(self, codes: np.ndarray) -> np.ndarray:
        """Which rows of allowed values satisfy every constraint."""
        feasible = np.ones(len(codes), bool)
        for constraint in self.constraints:
            feasible &= constraint.satisfied(self, codes)
        return feasible

    def repair(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Move rows onto allowed values, then towards the constraints. Some may stay infeasible."""
        codes = np.hstack([v.snap(codes[:, self.slots[v.name]], rng) for v in self.variables])
        # Mending one constraint can break another, so go round again with the rows that are left.
        for _ in range(REPAIR_ROUNDS if len(self.constraints) > 1 else len(self.constraints)):
            rows = np.flatnonzero(~self.feasible(codes))
            if not len(rows):
                break
            broken = codes[rows]
            for constraint in self.constraints:
                broken = constraint.repair(self, broken, rng)
            codes[rows] = broken
        return codes

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Up to `n` random feasible designs."""
        codes = self.repair(np.hstack([v.sample(n, rng) for v in self.variables]), rng)
        return codes[self.feasible(codes)]

    def every_design(self, limit: int) -> np.ndarray | None:
        """All feasible designs, or None if there are too many to list."""
        if self.size > limit and not self.constraints:
            return None
        linear = [c for c in self.constraints if isinstance(c, Linear)]
        most = max(limit, min(limit * LISTING_HEADROOM, LISTING_CELLS // len(self.classes)))
        codes = np.empty((1, 0))
        for variable in self.variables:
            options = self._every_value(variable, most // len(codes))
            if options is None:
                return None
            codes = np.hstack([np.tile(codes, (len(options), 1)), options.repeat(len(codes), 0)])
            for constraint in linear:
                codes = codes[constraint.reachable(self, codes)]
            if not len(codes):
                return np.empty((0, len(self.classes)))
        codes = codes[self.feasible(codes)]
        return codes if len(codes) <= limit else None

    def _every_value(self, variable: Variable, limit: int) -> np.ndarray | None:
        for constraint in self.constraints:
            if isinstance(constraint, Mutations) and constraint.name == variable.name:
                return constraint.every_value(self, limit)
        return variable.every_value() if variable.size <= limit else None


def fingerprints(codes: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row, for finding repeats."""
    # Adding zero turns -0.0 into 0.0.
    return pd.util.hash_pandas_object(pd.DataFrame(codes + 0.0), index=False).to_numpy()
