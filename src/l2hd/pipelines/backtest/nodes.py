"""Thin nodes around `l2hd.tables.backtest`."""

from pathlib import Path

import pandas as pd

from l2hd.project.tracking import current_run
from l2hd.tables.backtest import Backtest
from l2hd.tables.options import TableOptions
from l2hd.tables.report.pages import backtest_page
from l2hd.tables.report.summary import backtest_summary
from l2hd.tables.study import Study


def report(
    study: Study, result: Backtest, options: TableOptions, seed: int
) -> tuple[pd.DataFrame, str, str]:
    title = Path(options.file).name
    current_run().rename(f"backtest {title} seed {seed}")
    return result.summary(), backtest_page(title, study, result), backtest_summary(study, result)
