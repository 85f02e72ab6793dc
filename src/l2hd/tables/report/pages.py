"""The HTML reports. Jinja escapes all text, and the pages load nothing and run no script."""

from typing import Any

import jinja2
import pandas as pd

from l2hd.methods.problem import Problem
from l2hd.methods.selection import Batch
from l2hd.space import OfflineData
from l2hd.tables.backtest import Backtest
from l2hd.tables.describe import describe_columns, describe_goal, describe_rule
from l2hd.tables.notes import Note
from l2hd.tables.report import figures
from l2hd.tables.report.charts import histograms
from l2hd.tables.report.summary import backtest_findings, backtest_table, cell_text
from l2hd.tables.study import Study
from l2hd.tables.trust import Validation

MOST_ROWS = 500


def proposal_page(
    title: str,
    study: Study,
    notes: list[Note],
    data: OfflineData,
    problem: Problem,
    batch: Batch,
    proposals: pd.DataFrame,
    validation: Validation,
    importance: pd.DataFrame,
) -> str:
    target, codes = str(study.spec.target), problem.space.to_codes(batch.designs)
    results = study.sign * data.scores[data.labelled]
    return _render(
        "proposals.html",
        title,
        study,
        notes,
        results=len(results),
        batch=proposals[[*proposals.columns[-4:], *proposals.columns[:-4]]][:MOST_ROWS],
        batch_size=len(proposals),
        validation=validation,
        design_map=figures.design_map(problem, codes, importance),
        result_plot=histograms(target, past=results, batch=study.sign * batch.predicted),
        panels=figures.input_panels(study, problem, codes, importance),
        validation_plot=figures.validation_plot(target, validation),
        importance_plot=figures.importance_plot(target, importance),
    )


def backtest_page(title: str, study: Study, result: Backtest) -> str:
    verdict, *findings = backtest_findings(study, result)
    return _render(
        "backtest.html",
        title,
        study,
        [verdict, *study.notes],
        findings=findings,
        table=backtest_table(result),
        discovery_plot=figures.discovery_plot(result),
    )


def _render(template: str, title: str, study: Study, notes: list[Note], **values: Any) -> str:
    """The first note is the verdict on the model."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters["cell"] = cell_text
    return pages.get_template(template).render(
        title=title,
        goal=describe_goal(study.spec),
        verdict=notes[0],
        notes=notes[1:],
        columns=describe_columns(study.spec),
        rules=[describe_rule(rule) for rule in study.spec.rules],
        **values,
    )
