"""Runs a pipeline from Python, in any folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from kedro.framework import project

from l2hd.hooks.outcome import Outcome
from l2hd.project.session import Session

if TYPE_CHECKING:
    import pandas as pd

    from l2hd.evaluation.results import Results

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    """One method's run on one task with one seed."""

    results: "Results"
    scores: "pd.DataFrame"
    seconds: dict[str, float]
    run_id: str | None
    candidates: Path


def run_pipeline(
    name: str,
    params: Parameters | None = None,
    env: str | None = None,
    folder: Path | None = None,
    quiet: bool = False,
    parent_run_id: str | None = None,
    **how: Any,
) -> Outcome:
    """As `kedro run`, with data/ and mlflow.db in `folder`. `how` goes to `KedroSession.run`."""
    session = _session(params, env, folder)
    session.quiet, session.parent_run_id = quiet, parent_run_id
    session.run(pipeline_names=[name], **how)
    return session.outcome


def run_cell(
    task: str,
    method: str,
    seed: int,
    params: Parameters | None = None,
    env: str | None = None,
    folder: Path | None = None,
    parent_run_id: str | None = None,
) -> Cell:
    params = {**(params or {}), "task": task, "method": method, "seed": seed}
    run = run_pipeline("l2hd", params, env, folder, quiet=True, parent_run_id=parent_run_id)
    results, scores = run.outputs["results"], run.outputs["scores"]
    return Cell(results, scores, run.seconds, run.run_id, run.files["candidates"])


def cell_parameters(
    task: str, method: str, seed: int, params: Parameters | None = None, env: str | None = None
) -> Parameters:
    """Every parameter of a cell, checked and with the defaults filled in, by dotted name."""
    params = {**(params or {}), "task": task, "method": method, "seed": seed}
    return _session(params, env, None).plan(["l2hd"]).parameters


def _session(params: Parameters | None, env: str | None, folder: Path | None) -> Session:
    if project.PACKAGE_NAME != "l2hd":
        project.configure_project("l2hd")
    return cast(Session, Session.create(folder or Path.cwd(), env=env, runtime_params=params))
