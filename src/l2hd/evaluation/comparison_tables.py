"""Lays a summary out as the paper's tables."""

import math
from collections.abc import Callable, Iterator

import pandas as pd

from l2hd.evaluation.comparison import BATCHES, PERCENTILES, Trial
from l2hd.evaluation.published import BATCH_SIZE, published
from l2hd.evaluation.table_formats import Entry, Table

PAPER_TABLES = {100: 1, 80: 8, 50: 9}
NOTHING = "–"
LEGEND = (
    "Entries are the mean ± standard deviation over seeds and, in brackets, the mean's 95% "
    "confidence interval (Student's t). The best of a column is bold.",
    "Raw is a method's own answer. Selected is the best-predicted new designs among its samples, "
    "by the same step for every method.",
    "Published columns are copied from the L2HD paper and were not measured here. They compare "
    "with the raw columns, and were made with the paper's settings.",
    "Seconds are elapsed time for the method and the selection, without loading or scoring. A "
    "stage that runs share is charged to each in full.",
)
# A header, and the entries under it by label.
Column = tuple[Entry, dict[str, Entry]]


def published_score(trial: Trial, percentile: int) -> tuple[float, float] | None:
    paper = published(trial.task, trial.method)
    protocol = trial.parameters["select.n"], trial.parameters["labelled_fraction"]
    if paper is None or protocol != (BATCH_SIZE, 1):
        return None
    return getattr(paper.mean, f"p{percentile}"), getattr(paper.sd, f"p{percentile}")


def benchmark_tables(summary: pd.DataFrame) -> list[Table]:
    """Tables 1, 8 and 9, the times, and how varied the answers are."""
    tables = []
    for percentile in PERCENTILES:
        rows = summary[summary["percentile"] == percentile]
        columns = [_seeds(rows)]
        for task, of_task in rows.groupby("task", sort=False):
            best = {"best offline design": Entry(number(of_task["best_offline"].mean()))}
            columns += [(head, best | column) for head, column in _scores(str(task), of_task)]
        columns += [_mean_ranks(rows[rows["batch"] == batch], batch) for batch in BATCHES]
        title = f"Table {PAPER_TABLES[percentile]}. The {percentile}th percentile"
        tables.append(_table(title, "method", ["best offline design", *_labels(rows)], columns))

    def times(row: pd.Series) -> Entry:
        return Entry(number(row["seconds"], 1), f"({number(row['surrogate_seconds'], 1)})")

    def distinct(row: pd.Series) -> Entry:
        return Entry(number(row["distinct"], 0))

    tasks = summary.groupby("task", sort=False)
    for title, entry in (
        ("Seconds a run (of which: fitting the GP that selects)", times),
        ("Distinct designs in the raw batch", distinct),
    ):
        columns = [_column(Entry(str(task)), rows, entry) for task, rows in tasks]
        tables.append(_table(title, "method", _labels(summary), columns))
    return tables


def ablation_table(title: str, summary: pd.DataFrame) -> Table:
    """The 100th percentile, as in the paper, and the median, which is far less noisy."""
    columns = [_seeds(summary)]
    for task, rows in summary.groupby("task", sort=False):
        for percentile in (100, 50):
            columns += _scores(f"{task} {percentile}th", rows[rows["percentile"] == percentile])
        seconds = Entry(str(task), "seconds")
        columns.append(_column(seconds, rows, lambda row: Entry(number(row["seconds"], 1))))
    return _table(title, "variant", _labels(summary), columns)


def number(value: float, digits: int = 3) -> str:
    return NOTHING if math.isnan(value) else f"{value:.{digits}f}"


def shortfall(row: pd.Series) -> str:
    """What became of the seeds that gave no result."""
    counts = {"failed": row["failed"], "not run": row["planned"] - row["seeds"] - row["failed"]}
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count)


def _scores(title: str, rows: pd.DataFrame) -> Iterator[Column]:
    def measured(row: pd.Series) -> Entry:
        missing = f"({shortfall(row)})" if shortfall(row) else ""
        interval = f"[{row['ci_low']:.3f}, {row['ci_high']:.3f}]" if row["seeds"] > 1 else ""
        best = row["rank"] == rows["rank"][rows["batch"] == row["batch"]].min()
        return Entry(_spread(row["mean"], row["sd"]), f"{interval} {missing}".strip(), best)

    def printed(row: pd.Series) -> Entry:
        return Entry(_spread(row["published_mean"], row["published_sd"]))

    if rows["published_mean"].notna().any():
        yield _column(Entry(title, "published"), rows[rows["batch"] == "raw"], printed)
    for batch in BATCHES:
        yield _column(Entry(title, batch), rows[rows["batch"] == batch], measured)


def _spread(mean: float, sd: float) -> str:
    return number(mean) + ("" if math.isnan(sd) else f" ± {sd:.3f}")


def _mean_ranks(rows: pd.DataFrame, batch: str) -> Column:
    ranks = rows.groupby("label")["mean_rank"].max()
    entries = {str(k): Entry(number(v, 2), bold=v == ranks.min()) for k, v in ranks.items()}
    return Entry("mean rank", batch), entries


def _seeds(rows: pd.DataFrame) -> Column:
    return _column(Entry("seeds"), rows, lambda row: Entry(str(row["planned"])))


def _labels(rows: pd.DataFrame) -> list[str]:
    return rows["label"].unique().tolist()


def _column(header: Entry, rows: pd.DataFrame, entry: Callable[[pd.Series], Entry]) -> Column:
    return header, {row["label"]: entry(row) for _, row in rows.iterrows()}


def _table(title: str, corner: str, labels: list[str], columns: list[Column]) -> Table:
    header = [Entry(corner), *(head for head, _ in columns)]
    body = [[Entry(k), *(column.get(k, Entry("")) for _, column in columns)] for k in labels]
    return Table(title, [header, *body])
