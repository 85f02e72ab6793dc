"""A comparison in short, for the terminal and for MLflow."""

from dataclasses import dataclass

import pandas as pd
from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from l2hd.evaluation.comparison import BATCHES, PERCENTILES, Trials
from l2hd.evaluation.comparison_tables import number, shortfall


@dataclass(frozen=True)
class Overview:
    """`ran` and `resumed` count runs; `failed` and `not_run` count the gaps in the tables."""

    rows: dict[str, list[list[str]]]
    notes: list[str]
    ran: int
    resumed: int
    failed: int
    not_run: int

    @classmethod
    def of(cls, summary: pd.DataFrame, trials: Trials) -> "Overview":
        rows: dict[str, list[list[str]]] = {}
        for (task, table, label), group in summary.groupby(["task", "table", "label"], sort=False):
            means, first = group.set_index(["batch", "percentile"])["mean"], group.iloc[0]
            scores = [_triple(means, batch, 3) for batch in BATCHES]
            seeds = ", ".join(filter(None, [str(first["seeds"]), shortfall(first)]))
            row = [f"{table} {label}".strip(), *scores, number(first["seconds"], 0), seeds]
            rows.setdefault(str(task), []).append(row)
        if len(rows) > 1 and not summary["table"].any():
            ranks = summary.groupby(["label", "batch", "percentile"])["mean_rank"].max()
            rows["mean rank"] = [
                [label, *(_triple(ranks[label], batch, 2) for batch in BATCHES)]
                for label in summary["label"].unique()
            ]
        statuses = [trial.status for trial in trials.trials]
        gaps = statuses.count("failed"), statuses.count("not run")
        return cls(rows, trials.notes(), trials.ran, trials.resumed, *gaps)

    def metrics(self) -> dict[str, float]:
        names = ("ran", "resumed", "failed", "not_run")
        return {f"cells.{name}": getattr(self, name) for name in names}

    def __rich__(self) -> Group:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
        table.add_column("mean over seeds", overflow="fold")
        for batch in BATCHES:
            table.add_column(f"{batch}\n100th  80th  50th", no_wrap=True)
        table.add_column("s", justify="right")
        table.add_column("seeds")
        for task, rows in self.rows.items():
            table.add_row(Text(task, "bold"))
            for row in rows:
                table.add_row(*map(Text, row))
        counts = f"{self.ran} cells ran, and {self.resumed} were already finished."
        return Group(table, Text(""), *map(Text, [*self.notes, counts]))


def _triple(values: pd.Series, batch: str, digits: int) -> str:
    return " ".join(number(values[batch][p], digits).rjust(5) for p in PERCENTILES)
