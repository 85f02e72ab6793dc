"""A run's scores, beside what they should be compared with."""

from dataclasses import asdict, astuple, dataclass

import pandas as pd
from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from l2hd.evaluation.percentiles import Percentiles


@dataclass(frozen=True)
class Results:
    """`raw` is the method's own answer and `selected` is what the selection step made of it.

    `failed` counts the selected designs that the oracle could not score, `failed_raw` the raw ones.
    `topped_up` counts the selected designs that came from a search of the GP, not from the method.
    """

    task: str
    method: str
    seed: int
    preset: str
    n: int
    selection: bool
    selected: Percentiles
    raw: Percentiles
    random: Percentiles | None
    random_unseen: Percentiles | None
    best_offline: float
    published: Percentiles | None
    failed: int
    failed_raw: int
    topped_up: int
    used_oracle_maximum: bool
    note: str

    def metrics(self) -> dict[str, float]:
        """`p100`, `p80` and `p50` are those of the candidates."""
        others = {
            f"{batch}.{key}": value
            for batch in ("raw", "random", "random_unseen")
            if getattr(self, batch)
            for key, value in asdict(getattr(self, batch)).items()
        }
        counts = ("best_offline", "failed", "failed_raw", "topped_up", "used_oracle_maximum")
        return asdict(self.selected) | others | {key: float(getattr(self, key)) for key in counts}

    def notes(self) -> list[str]:
        notes = {
            "Conditioned on the oracle's maximum, as in the paper. No real user knows it.": (
                self.used_oracle_maximum
            ),
            f"The oracle failed on {self.failed} candidates and {self.failed_raw} raw samples. "
            "They score 0.": self.failed or self.failed_raw,
            f"{self.topped_up} candidates came from searching the GP, as the samples held too few "
            "new designs.": self.topped_up,
            self.note: self.note,
        }
        return [note for note, applies in notes.items() if applies]

    def __rich__(self) -> Group:
        settings = ", the paper's settings" if self.preset == "paper" else ""
        title = Text(f"{self.task}, seed {self.seed}, {self.n} designs{settings}", "bold")
        table = Table("percentile", "100th", "80th", "50th", box=box.SIMPLE_HEAD, show_edge=False)

        rows = {
            f"{self.method}, selected": self.selected if self.selection else None,
            f"{self.method}, raw samples": self.raw,
            "the paper (published, raw)": self.published,
            "random among unmeasured": self.random_unseen,
            "random": self.random,
        }
        for label, scores in rows.items():
            if scores:
                cells = (f"{score:.3f}" for score in astuple(scores))
                table.add_row(Text(label), *cells, style="" if table.rows else "bold")
        table.add_row("best offline design", f"{self.best_offline:.3f}")
        return Group(title, table, Text(""), *map(Text, self.notes()))


@dataclass(frozen=True)
class Evaluation:
    """`scores` has a row for each scored design: its columns, `batch`, `score` and `failed`."""

    results: Results
    scores: pd.DataFrame
