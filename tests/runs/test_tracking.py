import json
import subprocess
import sys
import time

import pytest
from mlflow import MlflowClient

from l2hd import tasks
from l2hd.datasets.records import read_record
from l2hd.project.launch import run_pipeline
from l2hd.project.tracking import TrackedRun

pytestmark = pytest.mark.usefixtures("tracking")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tracked runs")


def client(folder):
    return MlflowClient(f"sqlite:///{folder}/mlflow.db")


def test_a_run_is_recorded_in_full(tiny_params, tiny_task, folder):
    with TrackedRun(folder, None) as parent:
        parent.start("parent", {}, {})
        run = run_pipeline("l2hd", tiny_params, None, folder, True, parent_run_id=parent.id())
    store = client(folder)
    record = store.get_run(run.run_id)
    assert (record.info.status, record.info.run_name) == ("FINISHED", f"{tiny_task} l2hd seed 0")
    assert store.get_parent_run(run.run_id).info.run_name == "parent"
    assert {"seed": "0", "select.n": "16"}.items() <= record.data.params.items()
    assert record.data.metrics["p80"] == run.outputs["results"].selected.p80
    assert record.data.metrics["seconds.train_bridge"] == run.seconds["train_bridge"]
    losses = [point.value for point in store.get_metric_history(run.run_id, "loss")]
    assert losses == list(read_record(run.files["bridge"]).losses)
    for name, path in run.files.items():
        assert record.data.tags[f"version.{name}"] == path.parent.name
    files = {file.path for file in store.list_artifacts(run.run_id)}
    assert {"candidates.csv", "bridge.safetensors", "score_plot.png", "results.json"} <= files


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, "KILLED"), (OSError, "FAILED")])
def test_a_stopped_run_is_not_finished(error, status, tiny_params, folder, monkeypatch):
    def stop(*arguments):
        raise error

    monkeypatch.setattr(tasks, "load_task", stop)
    with pytest.raises(error):
        run_pipeline("l2hd", tiny_params, folder=folder, quiet=True)
    store = client(folder)
    newest = store.search_runs([store.get_experiment_by_name("l2hd").experiment_id])[0]
    assert newest.info.status == status


def test_first_runs_share_a_new_database_and_are_marked_if_they_die(tmp_path):
    script = (
        "import os, pathlib; from l2hd.project.tracking import TrackedRun\n"
        "run = TrackedRun(pathlib.Path.cwd(), None); run.start('doomed', {}, {})\n"
        "print(run.id(), flush=True); os._exit(1)"
    )
    command = [sys.executable, "-c", script]
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(3)]
    ids = [run.communicate()[0].decode().strip() for run in runs]
    store = client(tmp_path)
    for _ in range(600):
        if "RUNNING" not in (statuses := [store.get_run(id).info.status for id in ids]):
            break
        time.sleep(0.1)
    assert statuses == ["KILLED"] * 3


def test_a_broken_database_costs_only_the_record(tiny_params, tmp_path, caplog):
    (tmp_path / "mlflow.db").write_text("not a database " * 20)
    run = run_pipeline("l2hd", tiny_params, folder=tmp_path, quiet=True)
    assert run.run_id is None
    assert json.loads(run.files["results"].read_text())["n"] == 16
    assert "MLflow's record of this run is incomplete" in caplog.text


def test_mlflow_alone_sends_no_telemetry(monkeypatch):
    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")
    script = "import mlflow; print(mlflow.environment_variables.MLFLOW_DISABLE_TELEMETRY.get())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"
