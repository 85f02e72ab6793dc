"""The scores that the L2HD paper prints in its Tables 1, 8 and 9. We measured none of them."""

import csv
from dataclasses import dataclass
from pathlib import Path

from l2hd.evaluation.percentiles import Percentiles

SAME_TASK = {"tfbind8-SIX6_REF_R1": "tfbind8"}
BATCH_SIZE = 128


@dataclass(frozen=True)
class Published:
    """Over 8 runs, of 128 designs each."""

    mean: Percentiles
    sd: Percentiles


def published(task: str, method: str) -> Published | None:
    for row in csv.reader(Path(__file__).with_suffix(".csv").read_text().splitlines()):
        if row[:2] == [SAME_TASK.get(task, task), method]:
            return Published(Percentiles(*map(float, row[2:5])), Percentiles(*map(float, row[5:])))
    return None
