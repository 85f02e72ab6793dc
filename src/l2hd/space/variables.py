"""The kinds of variable.

A variable fills one column of a table and one or more *slots* of a code matrix. A slot holds a
number in its own units, or the index of a category or a letter.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from l2hd.errors import require


def exact(value: float) -> Decimal:
    """The number as it would be typed."""
    return Decimal(repr(float(value))).normalize()


def decimals(value: float) -> int:
    return max(0, -int(exact(value).as_tuple().exponent))


@dataclass(frozen=True)
class Number:
    """A number in [low, high]: any, one of `low + k * step`, or one of `levels`."""

    name: str
    low: float
    high: float
    step: float | None = None
    levels: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        require(self.low <= self.high, f"'{self.name}': low must not exceed high.")
        require(self.step is None or self.step > 0, f"'{self.name}': step must be positive.")

    @property
    def classes(self) -> tuple[int, ...]:
        """The number of classes in each slot; 0 marks a number."""
        return (0,)

    @cached_property
    def size(self) -> float:
        if self.levels is not None:
            return len(self.levels)
        if self.step is not None:
            return (
                int((exact(self.high) - exact(self.low)) / exact(self.step) + Decimal("1e-9")) + 1
            )
        return 1 if self.low == self.high else math.inf

    def to_codes(self, column: pd.Series) -> np.ndarray:
        return column.to_numpy(np.float64)[:, None]

    def to_column(self, codes: np.ndarray) -> np.ndarray:
        return codes[:, 0]

    def snap(self, codes: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
        """The nearest allowed values."""
        if self.levels is not None:
            levels = np.sort(self.levels)
            return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, codes)]
        if self.step is None:
            return codes.clip(self.low, self.high)
        steps = np.rint((codes - self.low) / self.step).clip(0, self.size - 1)
        # Rounding makes 3 * 0.1 the same design as a typed 0.3.
        return np.round(self.low + steps * self.step, self._places)

    @cached_property
    def _places(self) -> int:
        return max(decimals(self.low), decimals(self.step or 1))

    def beyond(self, values: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The next allowed values, above or below these by the sign of `direction`."""
        sign = np.sign(direction).astype(int)
        if self.levels is not None:
            levels = np.sort(self.levels)
            return levels[(np.searchsorted(levels, values) + sign).clip(0, len(levels) - 1)]
        return self.snap(values + sign * (self.step or 1e-6 * (self.high - self.low)), None)

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        if self.levels is not None:
            return rng.choice(self.levels, (n, 1))
        pad = (self.step or 0) / 2
        return self.snap(rng.uniform(self.low - pad, self.high + pad, (n, 1)), rng)

    def every_value(self) -> np.ndarray:
        if self.levels is not None:
            return np.array(self.levels, np.float64)[:, None]
        grid = self.low + np.arange(self.size)[:, None] * (self.step or 0.0)
        return self.snap(grid, None)


@dataclass(frozen=True)
class Category:
    """One of `levels`. Past rows may use any of them, proposals only the `allowed` ones."""

    name: str
    levels: tuple[str, ...]
    allowed: tuple[str, ...] | None = None

    @property
    def classes(self) -> tuple[int, ...]:
        return (len(self.levels),)

    @property
    def size(self) -> float:
        return len(self.allowed or self.levels)

    def to_codes(self, column: pd.Series) -> np.ndarray:
        codes = pd.Index(self.levels).get_indexer(pd.Index(column))
        unknown = column[codes < 0].tolist()[:1]
        require(not unknown, f"'{self.name}' has the value {unknown}, which is not a level of it.")
        return codes.astype(np.float64)[:, None]

    def to_column(self, codes: np.ndarray) -> np.ndarray:
        return np.array(self.levels, object)[codes[:, 0].astype(int)]

    def snap(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Categories have no order, so one that is not allowed is drawn again."""
        return np.where(np.isin(codes, self.every_value()), codes, self.sample(len(codes), rng))

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return rng.choice(self.every_value(), n)

    def every_value(self) -> np.ndarray:
        return self.codes_of(self.allowed or self.levels)

    def codes_of(self, levels: tuple[str, ...]) -> np.ndarray:
        """Like `to_codes`, but quick enough for every step of a constrained climb."""
        return _level_codes(self, levels).copy()


@dataclass(frozen=True)
class Sequence:
    """A string of `length` letters from an ASCII `alphabet`; in proposals, `allowed` ones only."""

    name: str
    alphabet: str
    length: int
    allowed: str | None = None

    @property
    def classes(self) -> tuple[int, ...]:
        return (len(self.alphabet),) * self.length

    @property
    def size(self) -> float:
        return len(self.letters) ** self.length

    @property
    def letters(self) -> np.ndarray:
        """The codes of the allowed letters."""
        return np.array([self.alphabet.index(a) for a in self.allowed or self.alphabet], np.float64)

    def to_codes(self, column: pd.Series) -> np.ndarray:
        expected = f"'{self.name}' must hold {self.length} letters from {self.alphabet}."
        require(all(len(text) == self.length for text in column.tolist()), expected)
        index_of = np.full(256, -1, np.int8)
        index_of[list(self.alphabet.encode())] = np.arange(len(self.alphabet))
        text = "".join(column.tolist()).encode("ascii", "replace")
        codes = index_of[np.frombuffer(text, np.uint8)]
        require((codes >= 0).all(), expected)
        return codes.reshape(-1, self.length).astype(np.float64)

    def to_column(self, codes: np.ndarray) -> np.ndarray:
        letters = np.frombuffer(self.alphabet.encode(), np.uint8)[codes.astype(np.uint8)]
        return np.ascontiguousarray(letters).view(f"S{self.length}")[:, 0].astype(str)

    def snap(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.allowed is None:
            return codes
        return np.where(np.isin(codes, self.letters), codes, self.sample(len(codes), rng))

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return self.letters[rng.integers(len(self.letters), size=(n, self.length))]

    def every_value(self) -> np.ndarray:
        picks = np.indices((len(self.letters),) * self.length).reshape(self.length, -1).T
        return self.letters[picks]


@lru_cache(maxsize=1024)
def _level_codes(category: Category, levels: tuple[str, ...]) -> np.ndarray:
    return category.to_codes(pd.Series(levels))


Variable = Number | Category | Sequence
