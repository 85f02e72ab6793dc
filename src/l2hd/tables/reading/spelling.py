"""Mends the odd cell in which a name was typed another way, as 'thf' among many 'THF'."""

import re

import numpy as np
import pandas as pd

from l2hd.tables import limits
from l2hd.tables.notes import Note, listing, loosely

RARE = 1 / 3
# Case carries meaning in symbols such as Co and CO, and in SMILES and formulas.
CASE_MATTERS = re.compile(r".{0,2}|([bcnopsfhi\W\d]|cl|br)*", re.IGNORECASE)


def respell(name: str, text: pd.Categorical, notes: list[Note]) -> pd.Categorical:
    levels = text.categories[: limits.LEVELS + 1].to_numpy()
    keys = [loosely(level).rstrip(".") or level for level in levels]
    if len(levels) > limits.LEVELS or len(set(keys)) == len(keys):
        return text
    counts = pd.Series(np.bincount(text.codes, minlength=len(levels)))
    usual = counts.groupby(keys).transform("idxmax").to_numpy()
    differs = usual != np.arange(len(levels))
    slip = differs & (counts.to_numpy() <= RARE * counts.to_numpy()[usual])
    slip &= [not CASE_MATTERS.fullmatch(key) for key in keys]
    if slip.any():
        changes = [f"{levels[i]} as {levels[usual[i]]}" for i in np.flatnonzero(slip)]
        notes.append(Note(f"In '{name}', read {listing(changes)}."))
    if alike := [f"{levels[i]} / {levels[usual[i]]}" for i in np.flatnonzero(differs & ~slip)]:
        found = f"'{name}' has values that are spelled almost alike: {listing(alike)}"
        notes.append(Note(f"{found}. They count as different; respell any that are not.", True))
    codes, kept = pd.factorize(np.where(slip, usual, np.arange(len(levels)))[text.codes])
    return pd.Categorical.from_codes(codes, text.categories[kept])
