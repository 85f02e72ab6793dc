"""Thin nodes around `l2hd.tables`."""

from pathlib import Path

import pandas as pd

from l2hd.methods import stages
from l2hd.methods.settings import Settings
from l2hd.project.tracking import current_run
from l2hd.space import OfflineData
from l2hd.tables import trust
from l2hd.tables.options import TableOptions, given_spec
from l2hd.tables.proposals import proposals, shortfall
from l2hd.tables.reading.load import read_table
from l2hd.tables.report.pages import proposal_page
from l2hd.tables.report.summary import proposal_summary
from l2hd.tables.space_file import dump_spec
from l2hd.tables.study import Study, prepare
from l2hd.tables.writing import formula_safe


def load_table(options: TableOptions) -> tuple[Study, OfflineData, str]:
    given, target = given_spec(options.space, options.target, options.minimize, options.aim)
    path = Path(options.file).expanduser()
    table = read_table(path, target, options.sheet, options.decimal, options.encoding)
    study, data = prepare(table, given, options.ignore)
    return study, data, dump_spec(study.spec)


def validate(
    study: Study,
    data: OfflineData,
    problem: stages.Problem,
    surrogate: stages.Surrogate,
    settings: Settings,
    seed: int,
) -> tuple[trust.Validation, pd.DataFrame]:
    held_out = stages.cross_validate(data, problem, surrogate, settings, seed)
    return trust.Validation.of(study, held_out), trust.importance(study, problem, surrogate, seed)


def report(
    study: Study,
    data: OfflineData,
    problem: stages.Problem,
    batch: stages.Batch,
    validation: trust.Validation,
    importance: pd.DataFrame,
    options: TableOptions,
    settings: Settings,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, str, str]:
    title, frame = Path(options.file).name, proposals(study, batch)
    current_run().rename(f"propose {title} seed {seed}")
    missing = shortfall(data.space, len(frame), settings.select.n)
    notes = [validation.verdict(), *study.notes, *missing]
    page = proposal_page(title, study, notes, data, problem, batch, frame, validation, importance)
    return frame, formula_safe(frame), page, proposal_summary(study, notes, frame)
