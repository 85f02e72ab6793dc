"""A batch in the user's own columns, units and spellings."""

import math
import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from l2hd.space import Number, Space
from l2hd.tables.notes import Note, count, loosely, typed
from l2hd.tables.spec import ADDED_PREFIX, Column
from l2hd.tables.study import Study

if TYPE_CHECKING:
    from l2hd.methods.selection import Batch

Z_95 = 1.96


def proposals(study: Study, batch: "Batch") -> pd.DataFrame:
    """The table's input columns, then the prediction, its 95% interval and the design's source."""
    predicted, margin = study.sign * batch.predicted, Z_95 * batch.sd
    typical = np.median(margin) if len(margin) else 0
    places = 2 - math.floor(math.log10(typical)) if typical > 0 else 6
    ends = {
        f"predicted_{study.spec.target}": predicted,
        "lower_95": predicted - margin,
        "upper_95": predicted + margin,
    }
    added = {
        **{
            k: pd.Series([round(x, places) + 0.0 for x in v.tolist()], dtype=float)
            for k, v in ends.items()
        },
        "source": pd.Series(batch.source, dtype=str),
    }
    frame = user_columns(study, batch.designs)
    taken = {loosely(name) for name in (*frame.columns, study.spec.target or "")}
    prefix = ""
    while any(loosely(prefix + name) in taken for name in added):
        prefix += ADDED_PREFIX
    return pd.concat([frame, pd.DataFrame(added).add_prefix(prefix)], axis=1)


def user_columns(study: Study, designs: pd.DataFrame) -> pd.DataFrame:
    designs = designs.reset_index(drop=True)
    designs = designs.assign(**{n: t.fill(designs[n]) for n, t in study.templates.items()})
    columns = {}
    for name, column in study.spec.columns.items():
        if column.kind != "ignore":
            values = designs[name] if name in designs else _derived(study, name, column, designs)
            columns[name] = _spelled(pd.Series(values, designs.index), study.units.get(name, ""))
    return pd.DataFrame(columns)


def _derived(study: Study, name: str, column: Column, designs: pd.DataFrame) -> Any:
    if column.kind == "constant":
        is_number = re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", column.fixed or "")
        return float(is_number[0]) if is_number else column.fixed
    sources = [designs[source] for source in column.sources]
    if column.kind == "paired":
        return [study.pairings[name][key] for key in sources[0]]
    if column.kind == "letter":
        return [text[(column.position or 0) - 1] for text in sources[0]]
    if column.sum:
        values = np.column_stack(sources) @ list(column.sum.values())
    else:
        values = (sources[0] / sources[1] if column.ratio else sources[0] * sources[1]).to_numpy()
    values = (column.factor or 1.0) * values + (column.offset or 0.0)
    if not isinstance(column.step, float) or not len(values):
        return values
    low = math.floor(values.min() / column.step) * column.step
    grid = Number(name, float(f"{low:.12g}"), values.max() + column.step, column.step)
    return grid.snap(values, None)


def _spelled(values: pd.Series, unit: str) -> pd.Series:
    if values.dtype != float:
        return values
    if unit:
        return values.map(lambda value: typed(value) + unit)
    whole = (values % 1 == 0).all() and (values.abs() < 2**53).all()
    return values.astype(np.int64) if whole else values + 0.0


def shortfall(space: Space, found: int, wanted: int) -> list[Note]:
    if found >= wanted:
        return []
    listed = space.every_design(200_000)
    cure = "For more, widen the space in the space file: add levels, or give a range with a step."
    if listed is None:
        text = f"Only {found:,} of the {wanted:,} designs asked for were found within the rules"
    elif found:
        text = f"Only {count(found, 'design')} of the {wanted:,} asked for can be given: the other"
        text += f" {len(listed) - found:,} in the space are in the table already"
    else:
        text = f"Nothing is left to propose: all {count(len(listed), 'design')} in the space are"
        text += " in the table already"
    return [Note(f"{text}. {cure}", True)]
