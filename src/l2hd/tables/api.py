"""`l2hd.propose`: from a DataFrame to the next batch, with no project and no files."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from l2hd.errors import require
from l2hd.methods import stages
from l2hd.methods.settings import Settings
from l2hd.tables.options import DEFAULT_BATCH, given_spec
from l2hd.tables.proposals import proposals, shortfall
from l2hd.tables.reading.load import from_frame
from l2hd.tables.reading.table import Table
from l2hd.tables.space_file import dump_spec
from l2hd.tables.study import Study, prepare
from l2hd.tables.trust import Validation


def propose(
    frame: pd.DataFrame,
    target: Hashable | None = None,
    n: int = DEFAULT_BATCH,
    seed: int = 0,
    *,
    minimize: bool = False,
    aim: float | None = None,
    ignore: Iterable[Hashable] = (),
    space: Path | str | Mapping[str, Any] | None = None,
    settings: Settings | None = None,
) -> pd.DataFrame:
    """The `n` most promising new designs, best predicted first.

    The result has `frame`'s input columns, then the prediction, its 95% interval and the design's
    source. `space` is a space file or a dictionary of the same shape. `attrs["space"]` holds the
    text of the space that was used, and `attrs["notes"]` what was noticed about the table; whatever
    needs attention is also raised as a warning.
    """
    require(isinstance(n, Integral), f"n must be a whole number, not {n!r}.")
    require(isinstance(seed, Integral) and seed >= 0, "seed must be a whole number from 0.")
    settings = settings or Settings()
    settings = replace(settings, select=replace(settings.select, n=int(n)))
    given, name = given_spec(space, None if target is None else str(target), minimize, aim)
    table = from_frame(frame, name)
    ignored = [ignore] if isinstance(ignore, str) else [str(label) for label in ignore]
    study, data = prepare(table, given, ignored)
    seed = int(seed)
    problem = stages.encode(data, settings, seed)
    surrogate = stages.fit_surrogate(problem, settings, seed)
    batch = stages.run_fitted(problem, surrogate, settings, seed)
    held_out = stages.cross_validate(data, problem, surrogate, settings, seed, refit=False)
    verdict = Validation.of(study, held_out).verdict()
    result = _like(frame, table, study, proposals(study, batch))
    notes = [*shortfall(data.space, len(result), n), *study.notes]
    # Without refitting, the figures may flatter the model, so only a failure is worth telling.
    notes += [verdict] * verdict.warning
    for note in notes:
        if note.warning:
            warnings.warn(note.text, stacklevel=2)
    result.attrs = {"space": dump_spec(study.spec), "notes": [note.text for note in notes]}
    return result


def _like(frame: pd.DataFrame, table: Table, study: Study, result: pd.DataFrame) -> pd.DataFrame:
    """Give columns the labels and, where no value suffers, the types that they have in `frame`."""
    places = {name: place for place, name in enumerate(table.columns)}
    columns = []
    for name, values in result.items():
        if name in study.spec.columns and study.spec.columns[name].kind != "ignore":
            source = frame.iloc[:, places[name]]
            values = _typed_like(source, table.columns[name].text, values)
            values.name = source.name
        columns.append(values)
    return pd.concat(columns, axis=1)


def _typed_like(source: pd.Series, text: pd.Categorical | None, values: pd.Series) -> pd.Series:
    if isinstance(source.dtype, pd.StringDtype) and values.dtype.kind not in "iuf":
        return values.astype(source.dtype)
    if text is not None:
        levels = text.categories.get_indexer(pd.Index(values.astype(str)))
        if (levels >= 0).all():
            # Booleans, dates and categories were read as text: take the cells that they came from.
            cells = pd.DataFrame({"level": text.codes, "cell": pd.factorize(source)[0]})
            copies = cells.groupby(["level", "cell"])["level"].transform("size")
            rows = copies.groupby(cells["level"]).idxmax().to_numpy()
            return source.iloc[rows[levels]].reset_index(drop=True)
    if source.dtype.kind == "f" and values.dtype.kind in "iuf":
        return values.astype(source.dtype)
    if source.dtype.kind in "iu" and values.dtype.kind == "i":
        room = np.iinfo(str(getattr(source.dtype, "numpy_dtype", source.dtype)))
        return values.astype(source.dtype) if values.between(room.min, room.max).all() else values
    return values
