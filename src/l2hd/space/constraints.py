"""Combinations that are ruled out, and how far a sequence may stray from its parent."""

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from l2hd.space.variables import Category, Number, Sequence

if TYPE_CHECKING:
    from l2hd.space.space import Space

ESCAPE_ROUNDS = 8


@dataclass(frozen=True)
class Condition:
    """A category is one of `levels`, or a number lies in one of the closed `ranges`."""

    name: str
    levels: tuple[str, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()

    def met(self, space: "Space", values: np.ndarray) -> np.ndarray:
        variable = space.variable(self.name)
        if isinstance(variable, Category):
            return np.isin(values, variable.codes_of(self.levels))
        return np.any([(low <= values) & (values <= high) for low, high in self.ranges], axis=0)

    def escape(self, space: "Space", values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Allowed values, near these, that do not meet the condition if there are any."""
        variable = space.variable(self.name)
        if not isinstance(variable, Number):
            options = variable.every_value()[:, 0]
            options = options[~self.met(space, options)]
            return rng.choice(options, len(values)) if len(options) else values
        ends = np.ravel(self.ranges).clip(variable.low, variable.high)
        ends = variable.snap(ends, rng)
        outward = np.resize([-1.0, 1.0], len(ends))
        options = np.concatenate([ends, variable.beyond(ends, outward)])
        options = options[~self.met(space, options)]
        if not len(options):
            return values
        distance = np.abs(values[:, None] - options) * rng.uniform(
            1, 2, (len(values), len(options))
        )
        return options[distance.argmin(1)]


@dataclass(frozen=True)
class Forbidden:
    """No design meets all of the conditions at once."""

    conditions: tuple[Condition, ...]

    def satisfied(self, space: "Space", codes: np.ndarray) -> np.ndarray:
        met = [c.met(space, codes[:, space.slots[c.name].start]) for c in self.conditions]
        return ~np.all(met, axis=0)

    def repair(self, space: "Space", codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        codes = codes.copy()
        rows = np.arange(len(codes))
        for _ in range(ESCAPE_ROUNDS):
            rows = rows[~self.satisfied(space, codes[rows])]
            if not len(rows):
                break
            picks = rng.integers(len(self.conditions), size=len(rows))
            for pick, condition in enumerate(self.conditions):
                where = rows[picks == pick], space.slots[condition.name].start
                codes[where] = condition.escape(space, codes[where], rng)
        return codes


@dataclass(frozen=True)
class Mutations:
    """A sequence differs from `parent` in at most `limit` places, among `positions` (from 0)."""

    name: str
    parent: str
    limit: int
    positions: tuple[int, ...]

    def satisfied(self, space: "Space", codes: np.ndarray) -> np.ndarray:
        mutated = codes[:, space.slots[self.name]] != self._parent(space)
        return (mutated.sum(1) <= self.limit) & ~mutated[:, ~self._open].any(1)

    def repair(self, space: "Space", codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Keep a random few of the mutations."""
        parent, letters = self._parent(space), codes[:, space.slots[self.name]]
        kept = (letters != parent) & self._open
        rows = np.flatnonzero(kept.sum(1) > self.limit)
        if len(rows):
            lots = np.where(kept[rows], rng.random((len(rows), len(parent))), np.inf)
            kept[rows] = lots < np.partition(lots, self.limit, axis=1)[:, self.limit, None]
        codes = codes.copy()
        codes[:, space.slots[self.name]] = np.where(kept, letters, parent)
        return codes

    def every_value(self, space: "Space", limit: int) -> np.ndarray | None:
        """The parent and all its mutants, or None if there are more than `limit`."""
        parent, letters = self._parent(space), self._sequence(space).letters
        counts = range(min(self.limit, len(self.positions)) + 1)
        sizes = (math.comb(len(self.positions), k) * (len(letters) - 1) ** k for k in counts)
        if any(total > limit for total in itertools.accumulate(sizes)):
            return None
        blocks = []
        for count in counts:
            for places in itertools.combinations(self.positions, count):
                swaps = list(itertools.product(*(letters[letters != parent[p]] for p in places)))
                block = np.tile(parent, (len(swaps), 1))
                block[:, list(places)] = np.reshape(swaps, (len(swaps), count))
                blocks.append(block)
        return np.vstack(blocks)

    @property
    def _open(self) -> np.ndarray:
        return np.isin(np.arange(len(self.parent)), self.positions)

    def _sequence(self, space: "Space") -> Sequence:
        variable = space.variable(self.name)
        assert isinstance(variable, Sequence)
        return variable

    def _parent(self, space: "Space") -> np.ndarray:
        return self._sequence(space).to_codes(pd.Series([self.parent]))[0]
