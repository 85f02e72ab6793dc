"""A user's table once it is read: typed columns, and the results among them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError
from l2hd.tables import limits
from l2hd.tables.notes import Note, count, listing, rows_named, typed
from l2hd.tables.reading.columns import Typed
from l2hd.tables.reading.numbers import GAPS
from l2hd.tables.reading.spelling import respell


@dataclass(frozen=True)
class Table:
    """`columns` includes the target. `rows` are the labels by which messages name the rows."""

    columns: dict[str, Typed]
    rows: pd.Index
    target: str
    scores: np.ndarray
    notes: tuple[Note, ...]

    def numbers(self, name: str) -> np.ndarray:
        """A column that has to be numbers, NaN where it is empty."""
        column = self.columns[name]
        numbers = np.full(len(self.rows), np.nan) if column.numbers is None else column.numbers
        if len(words := np.flatnonzero(self.words(name))):
            raise L2HDError(
                f"Row {self.rows[words[0]]}, column '{name}': '{self.text(name)[words[0]]}' is not "
                f"a number ({count(len(words), 'such cell')}). Correct it or empty it; or, in a "
                "space file, make the column a category; or leave the column out with --ignore."
            )
        return np.where(np.abs(numbers) <= limits.MAGNITUDE, numbers, np.nan)

    def words(self, name: str) -> np.ndarray:
        """Which cells are neither numbers nor gaps."""
        return _words(self.columns[name], len(self.rows))

    def text(self, name: str) -> pd.Categorical:
        """Any column as text, with "" where it is empty."""
        column = self.columns[name]
        if column.text is not None:
            return column.text
        codes, values = pd.factorize(np.asarray(column.numbers), use_na_sentinel=False)
        levels: list[Any] = [
            "" if np.isnan(value) else typed(value) + column.unit for value in values
        ]
        return pd.Categorical.from_codes(codes, pd.Index(levels))


def _words(column: Typed, rows: int) -> np.ndarray:
    if column.text is None:
        return np.zeros(rows, bool)
    words = ~column.text.categories.str.lower().isin(GAPS | {"none"})[column.text.codes]
    return words if column.numbers is None else words & np.isnan(column.numbers)


def make_table(columns: dict[str, Typed], rows: pd.Index, target: str, notes: list[Note]) -> Table:
    for name, column in columns.items():
        if column.text is not None and column.numbers is None:
            columns[name] = Typed(text=respell(name, column.text, notes))
    column = columns[target]
    if column.numbers is None:
        examples = [text for text in np.asarray(column.text)[:50] if text][:3]
        found = f"holds text such as {listing(examples)}" if examples else "is empty"
        raise L2HDError(f"The target '{target}' must hold numbers, but it {found}.")
    if column.text is not None and len(words := np.flatnonzero(_words(column, len(rows)))):
        texts = pd.Series(column.text[words], rows[words]).astype(str)
        if len(doubtful := texts[texts.str.contains(r"\d")]):
            raise L2HDError(
                f"Row {doubtful.index[0]}, column '{target}': '{doubtful.iloc[0]}' is not a "
                f"number ({count(len(doubtful), 'such cell')}). Write the value that it should "
                "count as, or empty the cell if there is no result."
            )
        text = f"'{target}' says {listing(list(texts.unique()))} in {rows_named(texts.index)}"
        notes.append(Note(f"{text}. That counts as no result; write a number if it is one.", True))
    if (endless := np.abs(column.numbers) > limits.MAGNITUDE).any():
        text = f"'{target}' is infinite or beyond 1e100 in {rows_named(rows[endless])}"
        notes.append(Note(f"{text}. That counts as no result.", True))
    return Table(columns, rows, target, np.where(endless, np.nan, column.numbers), tuple(notes))
