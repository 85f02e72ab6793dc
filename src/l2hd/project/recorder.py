"""The side process that writes to MLflow: it reads JSON messages, one a line.

MLflow takes seconds to import and to open its database. Here that overlaps with the run's own
start, and a run that is killed outright is still marked so, because its pipe closes.
"""

import gc
import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from l2hd.atomic import replacing

# Together these save a third of the start: the imports make no garbage, and tracking does not use
# the libraries that MLflow imports only if it finds them.
gc.disable()
sys.modules.update(dict.fromkeys(["pandas", "scipy"]))  # type: ignore[arg-type]

import mlflow.store.tracking.sqlalchemy_store  # noqa: E402, F401
from mlflow import MlflowClient  # noqa: E402
from mlflow.entities import Metric, Param, RunTag  # noqa: E402

EXPERIMENT = "l2hd"
# Tells the web page that these are training runs.
EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


def connect(folder: Path, uri: str | None) -> tuple[MlflowClient, str]:
    """A client and the experiment's id. A bare `mlflow ui` in `folder` finds the default store."""
    os.chdir(folder)
    database, artifacts = folder / "mlflow.db", folder / "mlruns"
    with FileLock(artifacts / ".lock"):
        if not uri and not database.exists():
            create_database(database)
        client = MlflowClient(uri or f"sqlite:///{database}")
        if experiment := client.get_experiment_by_name(EXPERIMENT):
            return client, experiment.experiment_id
        location = None if uri else (artifacts / EXPERIMENT).as_uri()
        return client, client.create_experiment(EXPERIMENT, location, EXPERIMENT_TAGS)


def create_database(path: Path) -> None:
    """Build it elsewhere first: MLflow cannot open one whose migrations stopped halfway."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, replacing(path) as partial:
        MlflowClient(f"sqlite:///{scratch}/mlflow.db").search_experiments()
        shutil.copy(f"{scratch}/mlflow.db", partial)


class Record:
    """One run. Its methods are the messages' actions; `now` is when each was sent, in ms."""

    id: str | None = None
    problem: str | None = None
    ended = False

    def start(self, now: int, folder: str, uri: str | None, name: str, tags: dict) -> None:
        self.client, experiment = connect(Path(folder), uri)
        self.id = self.client.create_run(experiment, now, tags, name).info.run_id

    def log(
        self,
        now: int,
        parameters: dict | None = None,
        tags: dict | None = None,
        metrics: list | None = None,
    ) -> None:
        self.client.log_batch(
            str(self.id),
            [Metric(key, value, now, step) for key, value, step in metrics or []],
            [Param(*pair) for pair in (parameters or {}).items()],
            [RunTag(*pair) for pair in (tags or {}).items()],
        )

    def attach(self, now: int, path: str) -> None:
        self.client.log_artifact(str(self.id), path)

    def end(self, now: int | None, status: str) -> None:
        self.ended = True
        self.client.set_terminated(str(self.id), status, now)

    def reply(self, now: int, ticket: str) -> None:
        print(ticket + json.dumps([self.id, self.problem]), flush=True)

    def do(self, action: str, now: int | None, arguments: dict) -> None:
        """A failure is reported in the next reply; it never stops the run."""
        try:
            getattr(self, action)(now, **arguments)
        except Exception as error:
            self.problem = self.problem or str(error).partition("\n")[0] or repr(error)


def main() -> None:
    gc.freeze()
    gc.enable()
    records: dict[str, Record] = {}
    for line in sys.stdin:
        # A killed run may leave half a line.
        if line.endswith("\n"):
            key, action, now, arguments = json.loads(line)
            records.setdefault(key, Record()).do(action, now, arguments)
    for record in records.values():
        if not record.ended:
            record.do("end", None, {"status": "KILLED"})


if __name__ == "__main__":
    main()
