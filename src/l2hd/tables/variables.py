"""Turns each searched column of a complete space into a variable and its past values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError, require
from l2hd.space import Category, Mutations, Number, Sequence
from l2hd.tables import limits
from l2hd.tables.inference.evidence import wild_inputs
from l2hd.tables.inference.sequences import consensus, letters_of, varying
from l2hd.tables.notes import Note, find_name, listing, loosely, rows_named
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import Column


@dataclass(frozen=True)
class Template:
    """Only the `positions` of a sequence that can differ are searched; `text` supplies the rest."""

    text: str
    positions: tuple[int, ...]
    lower_case: bool

    def fill(self, parts: pd.Series) -> list[str]:
        letters = np.tile(np.frombuffer(self.text.encode(), np.uint8), (len(parts), 1))
        given = np.frombuffer("".join(parts).encode(), np.uint8)
        letters[:, list(self.positions)] = given.reshape(len(parts), len(self.positions))
        texts = [row.tobytes().decode() for row in letters]
        return [text.lower() for text in texts] if self.lower_case else texts


def as_number(text: str, name: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = np.nan
    require(np.isfinite(value), f"In the space file, '{text}' for '{name}' is not a number.")
    return value


def number(table: Table, name: str, column: Column, notes: list[Note]) -> tuple[Number, np.ndarray]:
    """The past values are NaN where they are missing or cannot be believed."""
    variable = _number_variable(name, column)
    values = table.numbers(name)
    values = values if column.empty is None else np.nan_to_num(values, nan=column.empty)
    wild = wild_inputs(values) & ((values < variable.low) | (values > variable.high))
    if wild.any():
        found = f"'{name}' is {listing([f'{v:g}' for v in values[wild]])}"
        text = f"{found} in {rows_named(table.rows[wild])}, far from all other rows"
        notes.append(Note(f"{text}, and counts as empty. Correct it, or widen its bounds.", True))
    return variable, np.where(wild, np.nan, values) if wild.any() else values


def _number_variable(name: str, column: Column) -> Number:
    if column.fixed is not None:
        value = as_number(column.fixed, name)
        return Number(name, value, value)
    if column.levels is None:
        assert column.low is not None
        assert column.high is not None
        step = None if column.step == "none" else column.step
        if column.kind == "integer":
            step = step or 1.0
            require(
                column.low % 1 == 0 and step % 1 == 0,
                f"'{name}' is an integer, so low and step must be whole. Or make its kind number.",
            )
        return Number(name, column.low, column.high, step)
    levels = sorted({as_number(level, name) for level in column.levels})
    require(levels, f"'{name}' has no levels.")
    low = levels[0] if column.low is None else column.low
    high = levels[-1] if column.high is None else column.high
    require(
        column.step is None and levels[0] <= low and high <= levels[-1],
        f"'{name}' has both levels and a step or wider bounds. For a range, delete its levels.",
    )
    levels = [level for level in levels if low <= level <= high]
    require(levels, f"None of the levels of '{name}' lies between its low and high.")
    return Number(name, levels[0], levels[-1], levels=tuple(levels))


def category(
    table: Table, name: str, column: Column, notes: list[Note]
) -> tuple[Category, pd.Categorical]:
    """An empty cell is a level of its own, which the model learns from."""
    text = table.text(name)
    require(
        len(text.categories) <= limits.LEVELS,
        f"'{name}' has {len(text.categories):,} levels, and the limit is {limits.LEVELS:,}. "
        "Leave it out with --ignore, or keep the rows of fewer levels.",
    )
    seen = tuple(text.categories)
    spellings = set(map(loosely, seen))
    allowed = tuple(
        level if level in seen or loosely(level) not in spellings else find_name(level, seen)
        for level in column.levels or ()
    )
    if new := [level for level in allowed if level not in seen]:
        notes.append(Note(f"No past row has {listing(new)} for '{name}'. Is that meant?", True))
    levels = tuple(dict.fromkeys(seen + allowed))
    if column.fixed is not None:
        allowed = (find_name(column.fixed, levels, f"'{name}' level"),)
    require(allowed, f"'{name}' has no levels to propose.")
    if "" in seen and "" not in allowed and (empty := (text == "") & ~np.isnan(table.scores)).any():
        found = f"'{name}' is empty in {rows_named(table.rows[empty])}"
        notes.append(
            Note(f"{found}. To have that proposed too, write a word such as 'none'.", True)
        )
    allowed = tuple(dict.fromkeys(allowed))
    return Category(name, levels, None if len(allowed) == len(levels) else allowed), text


def sequence(
    table: Table, name: str, column: Column
) -> tuple[Sequence, pd.Categorical, Template, Mutations | None]:
    letters, index = letters_of(table, name)
    length = letters.shape[1]
    alphabet = "".join(dict.fromkeys((column.alphabet or "").upper()))
    parent = (column.fixed or column.parent or consensus(letters).tobytes().decode()).upper()
    require(re.fullmatch(r"[!-~]{2,}", alphabet), f"'{name}' needs an alphabet such as ACGT.")
    require(
        len(parent) == length and parent.isascii(),
        f"The parent or fixed value of '{name}' must have {length} letters, as its sequences do.",
    )
    limit = 0 if column.fixed else column.max_mutations
    require(limit is None or limit >= 0, f"'{name}': max_mutations cannot be negative.")
    free = np.full(length, not column.fixed)
    if column.positions is not None and not column.fixed:
        free = _positions(name, column.positions, length)
    base = np.frombuffer(parent.encode(), np.uint8)
    used = np.flatnonzero(free | varying(letters) | (letters[0] != base))
    require(len(used), f"'{name}' is the same in every row. Leave it out with --ignore.")
    limits.check_cells(len(index), len(used))
    parts = np.ascontiguousarray(letters[:, used])
    present = np.zeros(256, bool)
    present[parts], present[base[used]] = True, True
    extra = "".join(
        letter for letter in map(chr, np.flatnonzero(present)) if letter not in alphabet
    )
    variable = Sequence(name, alphabet + extra, len(used), alphabet if extra else None)
    codes, distinct = pd.factorize(parts.view(f"S{len(used)}")[:, 0].astype(object))
    levels = pd.Index([part.decode() for part in distinct])
    values = pd.Categorical.from_codes(np.where(index < 0, -1, codes[index]), levels)
    lower_case = "".join(table.text(name).categories[:100]).islower()
    mutations = None
    if limit is not None or not free[used].all():
        places = tuple(np.flatnonzero(free[used]).tolist())
        most = len(places) if limit is None else limit
        mutations = Mutations(name, base[used].tobytes().decode(), most, places)
    return variable, values, Template(parent, tuple(used.tolist()), lower_case), mutations


def _positions(name: str, runs: tuple[str, ...], length: int) -> np.ndarray:
    free = np.zeros(length, bool)
    for run in runs:
        match = re.fullmatch(r"(\d+)(?: ?- ?(\d+))?", run)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= length:
            raise L2HDError(
                f"'{name}': positions are numbers from 1 to {length} or runs such as 3-8, "
                f"not '{run}'."
            )
        free[int(match[1]) - 1 : int(match[2] or match[1])] = True
    return free
