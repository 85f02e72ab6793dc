"""What each column is taken for so far, and a sample of the rows to test ideas on."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from l2hd.tables.notes import Note
from l2hd.tables.outliers import find_outliers
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import NUMBERS, SEARCHED, Column, Rule

SAMPLE_ROWS = 3000
WILD_INPUT_GAP = 10.0


@dataclass
class Evidence:
    """`kept` are the columns that stay searched: the user named them, or others depend on them."""

    table: Table
    columns: dict[str, Column]
    kept: set[str]
    patterns: list[Rule] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def rows(self) -> np.ndarray:
        count = len(self.table.rows)
        return np.sort(np.random.default_rng(0).permutation(count)[:SAMPLE_ROWS])

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Numbers as they are and text as the index of its level, with NaN for empty cells."""
        return pd.DataFrame({name: self._sampled(name) for name in self.searched})

    @property
    def scores(self) -> np.ndarray:
        return self.table.scores[self.rows]

    @property
    def searched(self) -> list[str]:
        return self.of_kind(*SEARCHED)

    @property
    def numeric(self) -> list[str]:
        return self.of_kind(*NUMBERS)

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]

    def designs(self) -> pd.DataFrame:
        """The sample without replicates, which would make any coincidence look like a law."""
        designs = self.sample[self.searched]
        return designs[~pd.util.hash_pandas_object(designs, index=False).duplicated()]

    def settle(self, name: str, column: Column) -> bool:
        """Take a column out of the search, unless it has to stay."""
        if name in self.kept:
            return False
        self.columns[name] = column
        self.kept.update(column.sources)
        return True

    def ignore(self, name: str, why: str) -> bool:
        return self.settle(name, Column("ignore", why=why))

    def _sampled(self, name: str) -> np.ndarray:
        numbers = self.table.columns[name].numbers
        if self.columns[name].kind in NUMBERS and numbers is not None:
            values = np.where(np.abs(numbers[self.rows]) < 1e100, numbers[self.rows], np.nan)
            return np.where(wild_inputs(values), np.nan, values)
        text = self.table.text(name)[self.rows]
        return np.where(text == "", np.nan, text.codes)


def wild_inputs(values: np.ndarray) -> np.ndarray:
    return find_outliers(values, WILD_INPUT_GAP).wild


def words(name: str) -> list[str]:
    """The words of a column's name, without digits or a unit in brackets."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-zA-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|#", re.sub(r"[(\[].*?[)\]]", " ", name).lower())


def has_few_levels(values: pd.Series) -> bool:
    """Whether a number was set to a few values, each again and again."""
    counts = values.value_counts()
    singles = (counts == 1).sum()
    few = len(counts) <= min(16, counts.sum() / 2.5)
    return bool(few and singles <= max(1, len(counts) // 4))
