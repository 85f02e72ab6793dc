"""The steps around the method's stages: loading a task, scoring and reporting."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from l2hd import tasks
from l2hd.errors import require
from l2hd.evaluation.percentiles import Percentiles
from l2hd.evaluation.plots import score_plot
from l2hd.evaluation.published import BATCH_SIZE, published
from l2hd.evaluation.results import Evaluation, Results
from l2hd.evaluation.scoring import random_batches, score_batches
from l2hd.methods import stages
from l2hd.methods.registry import L2HD
from l2hd.methods.runtime import seeded
from l2hd.methods.settings import Settings
from l2hd.project.parameters import Run
from l2hd.space import OfflineData

RESULT_COLUMNS = {"predicted", "sd", "source", "batch", "score", "failed"}


@lru_cache(maxsize=1)
def _task(run: Run) -> tasks.Task:
    """An oracle cannot be stored, so the nodes that need the task each ask for it."""
    return tasks.load_task(run.task, run.seed, run.design_bench_data, run.design_bench_python)


def load_task(run: Run, settings: Settings) -> tuple[OfflineData, float]:
    """The offline data, and the oracle's maximum if the settings ask for it (else NaN)."""
    _task.cache_clear()
    task = _task(run)
    data = task.data
    taken = sorted(RESULT_COLUMNS & set(data.space.names))
    require(not taken, f"The results use the column names {taken}. Rename those variables.")
    if run.labelled_fraction < 1:
        with seeded(run.seed, "few labels") as rng:
            data = data.with_few_labels(run.labelled_fraction, rng)
    return data, task.score_range[1] if _uses_maximum(run, settings) else math.nan


def adapt(
    problem: stages.Problem, bridge: stages.Bridge, settings: Settings, seed: int, maximum: float
) -> pd.DataFrame:
    return stages.adapt(problem, bridge, settings, seed, None if math.isnan(maximum) else maximum)


def select(
    problem: stages.Problem,
    surrogate: stages.Surrogate,
    samples: pd.DataFrame,
    settings: Settings,
    run: Run,
) -> tuple[stages.Batch, pd.DataFrame]:
    # A baseline is judged on its own designs, with no help from a search of the GP.
    ours = run.method == L2HD
    source = "bridge" if ours else run.method
    batch = stages.select(problem, surrogate, samples, settings, run.seed, source, fill=ours)
    return batch, batch.designs.assign(predicted=batch.predicted, sd=batch.sd, source=batch.source)


def evaluate(
    batch: stages.Batch, samples: pd.DataFrame, settings: Settings, run: Run
) -> Evaluation:
    """The only node that calls the oracle."""
    require(len(batch.designs), "The offline data already holds every design of this task.")
    task, n = _task(run), settings.select.n
    controls = random_batches(task.data, n, run.seed) if run.controls else {}
    scores = score_batches(task, {"selected": batch.designs, "raw": samples.head(n), **controls})
    batches = scores.groupby("batch")
    percentiles = {name: Percentiles.of(rows["score"].to_numpy()) for name, rows in batches}
    failed = batches["failed"].sum()
    paper = published(run.task, run.method)
    comparable = run.labelled_fraction == 1 and n == BATCH_SIZE
    results = Results(
        task=run.task,
        method=run.method,
        seed=run.seed,
        preset=run.preset,
        n=len(batch.designs),
        selection=settings.select.enabled,
        selected=percentiles["selected"],
        raw=percentiles["raw"],
        random=percentiles.get("random"),
        random_unseen=percentiles.get("random-unseen"),
        best_offline=float(np.nanmax(task.scaled(task.data.scores))),
        published=paper.mean if paper and comparable else None,
        failed=int(failed["selected"]),
        failed_raw=int(failed["raw"]),
        topped_up=batch.source.count("gp-search") if run.method == L2HD else 0,
        used_oracle_maximum=_uses_maximum(run, settings),
        note=task.note,
    )
    return Evaluation(results, scores)


def report(evaluation: Evaluation, run: Run) -> tuple[Any, ...]:
    """The results, the scores, a plot of them, and the best designs if the task can draw them."""
    results, scores = evaluation.results, evaluation.scores
    task = _task(run)
    drawing: Any = ()
    if task.draw:
        selected = scores[scores["batch"] == "selected"]
        proposed = selected[task.data.space.names].iloc[int(selected["score"].argmax())]
        drawing = task.draw(task.data.designs.iloc[np.nanargmax(task.data.scores)], proposed)
    return results, scores, score_plot(scores, results), drawing


def _uses_maximum(run: Run, settings: Settings) -> bool:
    return run.method == L2HD and settings.adapt.use_oracle_maximum
