"""Columns that go together: a name with its SMILES or its properties, a level with a zero."""

import re

import numpy as np
import pandas as pd

from l2hd.tables.inference.evidence import Evidence, has_few_levels, words
from l2hd.tables.inference.kinds import MOST_CODES, RECORDS
from l2hd.tables.notes import Note, count
from l2hd.tables.spec import Column, Range, Rule

# A pairing must be about e^9 times likelier than chance; a few slips of the pen are forgiven.
LEAST_EVIDENCE = 9.0
SLIPS = 0.02
SERIAL = re.compile(r"[A-Za-z _#-]*\d[\w-]{0,8}")
RECIPE_WORDS = RECORDS | {"mix", "formulation", "recipe", "specimen"}
MOST_LEADERS = 60


def find_pairs(evidence: Evidence) -> None:
    designs = evidence.designs()
    codes = {name: pd.factorize(designs[name])[0] for name in designs}
    for name in evidence.of_kind("category"):
        if codes[name].max() + 1 >= max(8, 0.9 * len(designs)) and len(evidence.searched) > 1:
            evidence.ignore(name, "names the designs: only replicates share a value")
    numeric = evidence.numeric
    leaders = sorted(evidence.of_kind("category"), key=lambda name: -codes[name].max())
    leaders.sort(key=lambda name: name not in evidence.kept)
    levelled = [name for name in numeric if codes[name].max() < 16]
    leaders += [
        name for name in levelled if name not in evidence.kept and has_few_levels(designs[name])
    ]
    for leader in leaders[:MOST_LEADERS]:
        if leader not in evidence.searched:
            continue
        others = levelled if leader in numeric else evidence.of_kind("category") + evidence.numeric
        others = [n for n in others if n != leader and evidence.columns[n].kind != "paired"]
        slips = {name: _slips(codes[leader], codes[name]) for name in others}
        followers = [name for name in others if slips[name] is not None]
        if leader in numeric:
            ranks = designs[[leader, *followers]].corr("spearman")[leader].abs()
            followers = [name for name in followers if ranks[name] > 0.9999]
        settings = [codes[name].max() for name in followers if name in numeric]
        if leader not in numeric and _labels_recipes(evidence, leader, codes[leader], settings):
            evidence.ignore(leader, "names the recipes")
            continue
        for name in followers:
            if evidence.settle(name, Column("paired", of=leader)) and slips[name]:
                text = f"'{name}' goes with '{leader}' in all but {count(slips[name] or 0, 'row')}"
                evidence.notes.append(Note(f"{text}. '{leader}' decides there.", True))


def _slips(leader: np.ndarray, follower: np.ndarray) -> int | None:
    """In how many rows the follower is not its leader's usual one; None if it does not follow."""
    both = (leader >= 0) & (follower >= 0)
    leader, follower = leader[both], follower[both]
    levels, shares = np.count_nonzero(np.bincount(leader)), np.bincount(follower) / both.sum()
    if np.count_nonzero(shares) > 2 * levels or not both.any():
        return None
    pairs, counts = np.unique(leader * len(shares) + follower, return_counts=True)
    usual = np.zeros(leader.max() + 1, int)
    np.maximum.at(usual, pairs // len(shares), counts)
    slips, repeats = int(len(leader) - usual.sum()), len(leader) - levels
    convincing = -repeats * np.log(shares @ shares) >= LEAST_EVIDENCE
    return slips if convincing and slips <= SLIPS * repeats * (1 - shares.max()) else None


def _labels_recipes(evidence: Evidence, name: str, codes: np.ndarray, settings: list[int]) -> bool:
    """A label such as 'Mix 12' fixes the numbers beside it, just as a ligand fixes its properties.

    But recipes share their settings, whereas each ligand's properties are its own.
    """
    if len(settings) < 2:
        return False
    levels = evidence.table.text(name).categories
    serial = np.mean([SERIAL.fullmatch(level) is not None for level in levels]) > 0.8
    shared = codes.max() >= MOST_CODES and np.median(settings) < codes.max() / 2
    called_so = set(words(name)) & RECIPE_WORDS or words(name) in (["id"], ["name"])
    return bool(serial and (called_so or shared))


def find_zeros(evidence: Evidence) -> None:
    """An amount that is zero for some levels and never for the others, as with additive 'none'."""
    designs = evidence.sample
    amounts = [
        n for n in evidence.numeric if designs[n].min() == 0 and (designs[n] == 0).sum() >= 5
    ]
    for category in evidence.of_kind("category")[:MOST_LEADERS]:
        levels = evidence.table.text(category).categories
        for name in amounts:
            known = designs[[category, name]].dropna().to_numpy()
            codes, values = known[:, 0].astype(int), known[:, 1]
            if _slips(codes, (values == 0).astype(int)) == 0:
                without, with_ = (
                    tuple(levels[np.unique(codes[m])]) for m in (values == 0, values > 0)
                )
                least = float(values[values > 0].min())
                evidence.patterns += [
                    Rule(forbid={category: without, name: Range(above=0.0)}),
                    Rule(forbid={category: with_, name: Range(below=least)}),
                ]
                evidence.kept.update((category, name))
