"""Plans the cells, runs those that are missing, and makes tables of them all."""

import logging
from contextlib import closing
from typing import Any

import pandas as pd

from l2hd.evaluation import comparison_tables
from l2hd.evaluation.comparison import Measurement, Trial, Trials, summarise
from l2hd.evaluation.distributions import distribution_plot
from l2hd.evaluation.overview import Overview
from l2hd.evaluation.table_formats import to_latex, to_markdown
from l2hd.methods.settings import Settings
from l2hd.pipelines.benchmark.cells import Plan, Variant, common_parameters, make_plan
from l2hd.pipelines.benchmark.settings import Benchmark, Execution, listed
from l2hd.pipelines.benchmark.store import CellStore
from l2hd.progress import track
from l2hd.project.tracking import current_run
from l2hd.project.validation import flatten

logger = logging.getLogger(__name__)


def plan_benchmark(benchmark: Benchmark, settings: Settings, *shared: Any) -> Plan:
    variants = [
        Variant(
            label=method,
            method=method,
            seeds=benchmark.seeds_for.get(method, benchmark.seeds),
            changes=flatten(benchmark.method_settings.get(method, {}), "method_settings"),
        )
        for method in listed(benchmark.methods)
    ]
    return make_plan(listed(benchmark.tasks), variants, common_parameters(settings, *shared))


def run_plan(plan: Plan, store: CellStore, execution: Execution) -> Trials:
    cells = plan.cells
    known = {cell.key: store.find(cell, execution.any_code) for cell in cells}
    missing = [cell for cell in cells if not (found := known[cell.key]) or found.error]
    fresh: dict[str, Measurement] = {}
    if missing and not execution.finished_only:
        # Dask takes a second to import, which a finished benchmark need not wait for.
        from l2hd.pipelines.benchmark.cluster import run_cells
        from l2hd.pipelines.benchmark.worker import Origin

        origin = Origin.here(store.project, current_run().id())
        with closing(run_cells(missing, execution, origin)) as ended:
            for _, (cell, measurement) in zip(track(missing, "cell"), ended, strict=False):
                store.add(cell, measurement)
                fresh[cell.key] = measurement
                if measurement.error:
                    logger.warning("%s failed: %s", cell.name, measurement.error)
    trials = [
        Trial(
            table=variant.table,
            label=variant.label,
            method=cell.method,
            task=cell.task,
            seed=cell.seed,
            parameters=cell.parameters,
            code=cell.code,
            measurement=fresh.get(cell.key) or known[cell.key],
        )
        for variant, cell in plan.entries
    ]
    return Trials(tuple(trials), ran=len(fresh), resumed=len(cells) - len(missing))


def report_benchmark(trials: Trials) -> tuple[Overview, str, str, pd.DataFrame, pd.DataFrame, Any]:
    summary = summarise(trials, comparison_tables.published_score)
    tables, notes = comparison_tables.benchmark_tables(summary), trials.notes()
    return (
        Overview.of(summary, trials),
        to_markdown(tables, [*comparison_tables.LEGEND, *notes]),
        to_latex(tables, [*comparison_tables.LEGEND, *notes]),
        summary.drop(columns="table"),
        trials.to_frame().drop(columns="table"),
        distribution_plot(trials),
    )
