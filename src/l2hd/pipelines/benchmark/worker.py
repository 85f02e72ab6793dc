"""What a Dask worker does with a cell."""

import contextlib
import os
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path

from l2hd.errors import L2HDError
from l2hd.evaluation.comparison import BATCHES, Measurement
from l2hd.pipelines.benchmark.cells import Cell, for_launch
from l2hd.pipelines.benchmark.identity import cell_code
from l2hd.pipelines.benchmark.sharing import SharedStages
from l2hd.pipelines.benchmark.source import PACKAGE
from l2hd.project.launch import run_cell
from l2hd.reuse import stage_runner

TRACKING_VARIABLES = ("MLFLOW_TRACKING_URI", "L2HD_TRACKING")
NOT_THE_METHOD = ("load_task", "evaluate", "report")

# Random generators, Kedro's configuration and the current folder belong to the whole process.
_one_at_a_time = threading.Lock()
# The source that this process imported, whatever has happened on disk since.
_imported = {path: path.read_bytes() for path in PACKAGE.rglob("*.py")}


@dataclass(frozen=True)
class Origin:
    """Where the benchmark was started. `tracking` holds its TRACKING_VARIABLES."""

    project: Path
    cwd: Path
    parent_run_id: str | None
    tracking: dict[str, str]

    @classmethod
    def here(cls, project: Path, parent_run_id: str | None) -> "Origin":
        tracking = {name: os.environ.get(name, "") for name in TRACKING_VARIABLES}
        return cls(project, Path.cwd(), parent_run_id, tracking)


def measure(cell: Cell, origin: Origin, core: int | None, keep_bridge: bool) -> Measurement:
    """Whatever goes wrong in the cell is its result."""
    with _one_at_a_time:
        try:
            if core is not None:
                os.sched_setaffinity(0, {core})
            os.environ.update(origin.tracking)
            origin.cwd.mkdir(parents=True, exist_ok=True)
            with contextlib.chdir(origin.cwd):
                return _measure(cell, origin, keep_bridge)
        except (Exception, SystemExit) as error:
            known = isinstance(error, L2HDError)
            reason = str(error) if known else f"{type(error).__name__}: {error}"
            return Measurement(cell.code, error=reason, traceback=traceback.format_exc())


def _measure(cell: Cell, origin: Origin, keep_bridge: bool) -> Measurement:
    code = cell_code(cell.task, cell.method)
    imported = code.digest(_as_imported)
    shared = SharedStages(origin.project / "data" / "shared_stages", _as_imported, keep_bridge)
    parameters, env = for_launch(cell.parameters)
    token = stage_runner.set(shared)
    try:
        run = run_cell(
            cell.task, cell.method, cell.seed, parameters, env, origin.project, origin.parent_run_id
        )
    finally:
        stage_runner.reset(token)
    results, scores = run.results, run.scores
    seconds = sum(spent for node, spent in run.seconds.items() if node not in NOT_THE_METHOD)
    return Measurement(
        # After an edit, some modules may have been imported before it and some after.
        code=imported if imported == code.digest() else "edited",
        scores={batch: scores["score"][scores["batch"] == batch].tolist() for batch in BATCHES},
        best_offline=results.best_offline,
        seconds=seconds + shared.seconds_saved,
        surrogate_seconds=shared.surrogate_seconds,
        unscored=results.failed + results.failed_raw,
        topped_up=results.topped_up,
        used_oracle_maximum=results.used_oracle_maximum,
        note=results.note,
        run_id=run.run_id,
        candidates=str(run.candidates),
        distinct=len(scores[scores["batch"] == "raw"].drop_duplicates()),
    )


def _as_imported(path: Path) -> bytes:
    if path not in _imported:
        _imported[path] = path.read_bytes()
    return _imported[path]
