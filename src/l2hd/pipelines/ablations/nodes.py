"""Plans and reports the ablations; the benchmark's node runs them."""

import csv
from pathlib import Path
from typing import Any

import pandas as pd

from l2hd.evaluation.comparison import Trial, Trials, summarise
from l2hd.evaluation.comparison_tables import LEGEND, ablation_table
from l2hd.evaluation.overview import Overview
from l2hd.evaluation.published import BATCH_SIZE
from l2hd.evaluation.table_formats import to_latex, to_markdown
from l2hd.methods.settings import Settings
from l2hd.pipelines.ablations.studies import TITLES, Ablations
from l2hd.pipelines.benchmark.cells import Plan, common_parameters, make_plan
from l2hd.pipelines.benchmark.settings import listed


def plan_ablations(ablations: Ablations, settings: Settings, *shared: Any) -> Plan:
    common = common_parameters(settings, *shared)
    return make_plan(listed(ablations.tasks), ablations.variants(common), common)


def report_ablations(trials: Trials) -> tuple[Overview, str, str, pd.DataFrame, pd.DataFrame]:
    summary = summarise(trials, published_ablation)
    studies = summary.groupby("table", sort=False)
    tables = [ablation_table(TITLES[str(study)], rows) for study, rows in studies]
    notes = [*LEGEND, *trials.notes()]
    overview = Overview.of(summary, trials)
    return overview, to_markdown(tables, notes), to_latex(tables, notes), summary, trials.to_frame()


def published_ablation(trial: Trial, percentile: int) -> tuple[float, float] | None:
    """The paper's Tables 2 to 6 give the 100th percentile, with the rest of its own settings."""
    fraction = 0.01 if trial.table == "few_shot" else 1
    protocol = trial.parameters["select.n"], trial.parameters["labelled_fraction"]
    if percentile == 100 and protocol == (BATCH_SIZE, fraction):
        wanted = [trial.table, trial.label.removesuffix(" (default)"), trial.task]
        for *key, mean, sd in csv.reader(_PUBLISHED.read_text().splitlines()):
            if key == wanted:
                return float(mean), float(sd)
    return None


_PUBLISHED = Path(__file__).with_name("published.csv")
