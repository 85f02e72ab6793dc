"""What a column is, going by its own name and values alone."""

import re

import numpy as np
import pandas as pd

from l2hd.tables import limits
from l2hd.tables.inference.evidence import SAMPLE_ROWS, words
from l2hd.tables.inference.sequences import looks_like_sequences
from l2hd.tables.notes import Note, listing, typed
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import ADDED_PREFIX, Column

# Columns that keep the books, when one of these is the whole name.
RECORDS = {"run", "sample", "experiment", "exp", "trial", "batch", "entry", "row", "test", "record"}
RECORDS |= {"replicate", "rep", "repeat", "plate", "well", "round", "iteration", "operator"}
NUMBERING = {"id", "idx", "index", "no", "nr", "num", "number", "#", "name", "unnamed", "order"}
REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks", "date", "timestamp", "doi"}
REMARKS |= {"measurements", "replicates"}
CODES = {"id", "code", "type"}
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[ -]{MONTH}[ -]\d{{2,4}}"
    rf"|{MONTH} \d\d?,? \d{{4}})([ T].*)?",
    re.IGNORECASE,
)
MOST_CODES = 30


def first_guess(table: Table, name: str, notes: list[Note]) -> Column:
    column, parts = table.columns[name], set(words(name))
    if column.text is None:
        values = pd.Series(column.numbers).dropna()
        count = len({values.min(), values.max()}) if len(values) else 0
    else:
        values = pd.Series(column.text[column.text != ""])
        count = values.nunique()
    if count == 0:
        return Column("ignore", why="empty")
    if _is_ours(name, table):
        return Column("ignore", why="came with an earlier proposal")
    if parts & REMARKS or (parts & RECORDS and parts <= RECORDS | NUMBERING):
        return Column("ignore", why="keeps the records")
    if count == 1 and len(values) >= len(table.rows) / 2:
        value = typed(values.iloc[0]) if column.text is None else values.iloc[0]
        return Column("constant", fixed=value, why="the same in every row")
    if column.text is None and len(table.columns) == 2:
        return Column("number")
    if column.text is None:
        return _number_kind(name, values, first=name == next(iter(table.columns)))
    if column.numbers is not None and (strays := table.words(name)).any():
        return _mixed_kind(table, name, strays, count, notes)
    return _text_kind(name, values, count, alone=len(table.columns) == 2)


def _is_ours(name: str, table: Table) -> bool:
    """People paste proposals under their table, predictions and all."""
    added = rf"({ADDED_PREFIX})*(predicted_{re.escape(table.target)}|(lower|upper)_95|source)"
    if not re.fullmatch(added, name):
        return False
    levels = set(table.text(name).categories[:10])
    return not name.endswith("source") or levels <= {"", "bridge", "gp-search"}


def _number_kind(name: str, values: pd.Series, first: bool) -> Column:
    head = values.to_numpy()[: SAMPLE_ROWS * 10]
    if (head != np.rint(head)).any() or not np.isfinite(head).all():
        return Column("number")
    parts, distinct, span = words(name), len(np.unique(head)), np.ptp(head)
    if parts and parts[-1] in CODES and distinct <= min(MOST_CODES, len(head) / 2):
        return Column("category", why="numbers used as names")
    unique = distinct == len(head) and len(head) >= 8
    named = bool(parts) and (parts[-1] == "id" or (unique and parts[-1] in NUMBERING))
    steps = np.diff(head)
    counting = unique and ((steps == 1).mean() > 0.7 or (span < len(head) and len(head) >= 30))
    # Settings drawn from so short a range would have repeated by now.
    improbable = unique and first and len(head) ** 2 > 16 * span and len(set(steps)) > 1
    rising = unique and first and (steps > 0).all() and len(set(steps)) > 1 and parts == ["column"]
    counting = counting and (head.min() in (0, 1) or head.min() > 999 or parts == ["column"])
    if named or counting or improbable or rising:
        return Column("ignore", why="numbers the rows")
    return Column("number")


def _mixed_kind(
    table: Table, name: str, strays: np.ndarray, count: int, notes: list[Note]
) -> Column:
    """Numbers with a few words among them: levels such as 'rt', an ID, or a slip of the pen."""
    repeats = pd.Series(np.asarray(table.text(name)[strays])).value_counts()
    if count <= MOST_CODES and repeats.min() > 1 and count <= len(strays) / 2:
        text = (
            f"'{name}' has {listing(list(repeats.index))} among its numbers, so it is a category."
        )
        notes.append(Note(f"{text} Write numbers there if it should be a number.", True))
        return Column("category", why="numbers and words")
    if set(words(name)) & NUMBERING and count > 0.9 * len(strays):
        return Column("ignore", why="names the rows")
    return Column("number")


def _text_kind(name: str, values: pd.Series, count: int, alone: bool) -> Column:
    levels = [level for level in values.cat.categories[:SAMPLE_ROWS] if level]
    many = count > MOST_CODES or (count >= 8 and count > len(values) / 2)
    if (many or alone) and looks_like_sequences(levels):
        return Column("sequence")
    if np.mean([DATE.fullmatch(level) is not None for level in levels[:100]]) > 0.8:
        return Column("ignore", why="dates")
    if count >= 0.9 * len(values) or (count > MOST_CODES and count > 0.6 * len(values)):
        return Column("ignore", why="names the rows: its values hardly repeat")
    if count > limits.LEVELS:
        return Column("ignore", why=f"more than {limits.LEVELS:,} different values")
    return Column("category")
