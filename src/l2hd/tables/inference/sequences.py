"""Columns of DNA, RNA or protein, and columns that only repeat part of one."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError, require
from l2hd.tables.inference.evidence import Evidence, words
from l2hd.tables.notes import count
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import Column

ALPHABETS = {"DNA": "ACGT", "RNA": "ACGU", "protein": "ACDEFGHIKLMNPQRSTVWY"}
# Unknown letters, stops and gaps turn up in real data.
TOLERATED = {"DNA": "N-", "RNA": "N-", "protein": "X*-_"}
DESCRIPTIONS = {"hd", "hamming", "distance", "mutations", "mutation", "mutant", "muts", "mut", "gc"}


def family(sequences: list[str]) -> str | None:
    for name, alphabet in ALPHABETS.items():
        pattern = re.compile(f"[{alphabet}{re.escape(TOLERATED[name])}]+", re.IGNORECASE)
        if np.mean([pattern.fullmatch(text) is not None for text in sequences]) >= 0.9:
            return name
    return None


def looks_like_sequences(levels: list[str]) -> bool:
    lengths = pd.Series([len(level) for level in levels])
    aligned = lengths.value_counts().iloc[0] >= 0.8 * len(levels) and lengths.median() >= 2
    return bool(aligned or lengths.median() >= 8) and family(levels) is not None


def letters_of(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The different sequences as bytes in upper case, and each row's index there (-1 if empty)."""
    text = table.text(name)
    lengths = text.categories.str.len().to_numpy()
    require(lengths.any(), f"The sequence column '{name}' is empty.")
    length = np.bincount(lengths[lengths > 0]).argmax()
    plain = np.asarray(text.categories.str.fullmatch(r"[A-Za-z0-9*_.-]*"), bool)
    if len(odd := np.flatnonzero((~plain | ((lengths > 0) & (lengths != length)))[text.codes])):
        level = text.codes[odd[0]]
        fault = f"has {lengths[level]} letters where most have {length}"
        raise L2HDError(
            f"Row {table.rows[odd[0]]}, column '{name}': the sequence "
            f"{fault if plain[level] else 'has a character that is no letter'} "
            f"({count(len(odd), 'such row')}). Sequences must be of one length: correct them, "
            "align them with '-', or remove those rows."
        )
    joined = "".join(text.categories).upper().encode()
    index = np.where(lengths > 0, np.cumsum(lengths > 0) - 1, -1)
    return np.frombuffer(joined, np.uint8).reshape(-1, length), index[text.codes]


def consensus(letters: np.ndarray) -> np.ndarray:
    some = letters[:: len(letters) // 5000 + 1]
    return np.array([np.bincount(column).argmax() for column in some.T], np.uint8)


def varying(letters: np.ndarray) -> np.ndarray:
    return letters.min(0) != letters.max(0)


def find_sequence_parts(evidence: Evidence) -> None:
    """Columns that hold one of a sequence's letters, or describe it."""
    for name in evidence.of_kind("sequence"):
        letters, index = letters_of(evidence.table, name)
        known = index[evidence.rows] >= 0
        rows = evidence.rows[known]
        sampled = letters[index[rows]]
        mutations = (sampled != consensus(letters)).sum(1)
        for other in [other for other in evidence.searched if other != name]:
            counted = np.mean(evidence.sample[other].to_numpy()[known] == mutations) > 0.95
            if set(words(other)) & DESCRIPTIONS or (counted and other in evidence.numeric):
                evidence.ignore(other, f"describes {name}")
            elif evidence.columns[other].kind == "sequence":
                other_letters, other_index = letters_of(evidence.table, other)
                if np.array_equal(index, other_index) and _within(other_letters, letters):
                    evidence.ignore(other, f"repeats {name}")
        for other in evidence.of_kind("category", "ignore", "constant"):
            text = evidence.table.columns[other].text
            if text is None or max(map(len, text.categories[:100])) != 1:
                continue
            letter = np.array([ord(level.upper()[:1] or " ") for level in text.categories])
            same = (sampled == letter[text.codes[rows]].reshape(-1, 1)).all(0)
            if same.any():
                evidence.settle(other, Column("letter", of=name, position=int(same.argmax()) + 1))


def _within(part: np.ndarray, whole: np.ndarray) -> bool:
    """Whether `whole` has every position that varies in `part`."""
    columns = {column.tobytes() for column in whole[:200].T}
    return all(column.tobytes() in columns for column in part[:200, varying(part)].T)


def complete_sequence(table: Table, name: str, given: Column) -> Column:
    """Keep to the positions that vary, and in a library of mutants to as many mutations as seen."""
    letters, _ = letters_of(table, name)
    kind = family([row.tobytes().decode() for row in letters[:1000]])
    seen = "".join(map(chr, np.unique(letters[:1000])))
    alphabet = ALPHABETS.get(kind or "", seen.replace("-", "")) + "-" * ("-" in seen)
    column = replace(given, kind="sequence", alphabet=given.alphabet or alphabet)
    column = replace(column, why=f"{kind or 'text'} of {letters.shape[1]} letters")
    if given.fixed is not None:
        return column
    parent = (given.parent or "").upper().encode() or consensus(letters).tobytes()
    require(
        len(parent) == letters.shape[1],
        f"The parent of '{name}' has {len(parent)} letters, but its sequences {letters.shape[1]}.",
    )
    varies = varying(letters)
    distances = (letters != np.frombuffer(parent, np.uint8)).sum(1)
    if given.max_mutations is None and np.median(distances) <= varies.sum() / 3:
        most = max(2, int(np.percentile(distances, 99, method="higher")))
        column = replace(column, max_mutations=most if most < varies.sum() else None)
    if given.positions is None and varies.any() and not varies.all():
        edges = np.flatnonzero(np.diff(varies, prepend=False, append=False)).reshape(-1, 2)
        runs = tuple(f"{start + 1}-{end}" if end > start + 1 else str(end) for start, end in edges)
        column = replace(column, positions=runs)
    if column.positions is not None or column.max_mutations is not None:
        column = replace(column, parent=parent.decode())
    return column
