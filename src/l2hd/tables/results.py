"""Looks over the target's values: rows with no result, replicates and outliers."""

import numpy as np
import pandas as pd

from l2hd.tables.notes import Note, count, listing, rows_named
from l2hd.tables.outliers import find_outliers
from l2hd.tables.reading.table import Table
from l2hd.tables.spec import Spec

KEEP_CURE = "If it is real, say 'outliers: keep' in the space file."


def checked_scores(
    table: Table, complete: np.ndarray, designs: pd.DataFrame, spec: Spec, notes: list[Note]
) -> np.ndarray:
    """The results of the `complete` rows. A wild one becomes NaN, so it is not proposed again."""
    if len(pending := table.rows[np.isnan(table.scores)]):
        text = f"No result in {count(len(pending), 'row')} ({listing(pending)})"
        notes.append(Note(f"{text}: left out of the fit, and not proposed again."))
    scores, rows = table.scores[complete], table.rows[complete]
    design = pd.util.hash_pandas_object(designs, index=False).to_numpy()
    labelled = ~np.isnan(scores)
    if repeats := int(pd.Index(design[labelled]).duplicated().sum()):
        text = f"{labelled.sum():,} results are of {count(labelled.sum() - repeats, 'design')}"
        notes.append(Note(f"{text}. Replicates are averaged, and weigh by their number."))
    if spec.outliers == "keep":
        return scores
    found = find_outliers(scores)
    flagged = found.wild | found.doubtful
    if not flagged.any():
        return scores
    low, high = np.nanmin(scores[~flagged]), np.nanmax(scores[~flagged])
    for mask, fate in (
        (found.wild, "left out of the fit"),
        (found.doubtful, "capped at that range"),
    ):
        if mask.any():
            values = listing([f"{value:g}" for value in scores[mask]])
            text = f"Outlier: '{table.target}' is {values} in {rows_named(rows[mask])}, while all"
            notes.append(
                Note(f"{text} others lie from {low:g} to {high:g}; {fate}. {KEEP_CURE}", True)
            )
    return np.where(found.wild, np.nan, scores.clip(low, high))
