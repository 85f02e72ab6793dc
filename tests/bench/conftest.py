import shutil
import sys
from pathlib import Path

import pytest

from l2hd.pipelines.benchmark import cluster, worker
from l2hd.project.launch import run_pipeline


@pytest.fixture
def project(tmp_path, tiny_task, monkeypatch):
    """A user's folder, with a task and some methods of their own."""
    shutil.copy(tiny_task.rpartition(":")[0], tmp_path / "task.py")
    shutil.copy(Path(__file__).with_name("own_methods.py"), tmp_path / "own.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return tmp_path


@pytest.fixture
def no_cluster(monkeypatch):
    """Runs the cells in this process, which saves a worker's imports."""

    def run_cells(cells, execution, origin):
        queue = cluster.Queue(cells)
        for cell in cells:
            yield cell, worker.measure(cell, origin, None, queue.shares_bridge(cell))

    monkeypatch.setattr(cluster, "run_cells", run_cells)
    # Drawing takes most of a tiny cell's time.
    monkeypatch.setattr("l2hd.pipelines.l2hd.nodes.score_plot", lambda *_: ())


@pytest.fixture
def bench(project, tiny_params, monkeypatch):
    """Runs a pipeline on the tiny task, and returns its outputs by their short names."""
    monkeypatch.setattr("l2hd.pipelines.benchmark.nodes.distribution_plot", lambda _: ())

    def run(name="benchmark", params=None, env=None, **own):
        settings = {key: value for key, value in tiny_params.items() if key != "task"}
        for key, value in (params or {}).items():
            settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
        settings[name] = {"tasks": ["task.py:make"], "seeds": 1, **own}
        outputs = run_pipeline(name, settings, env, quiet=True).outputs
        return {key.removeprefix(f"{name}_"): value for key, value in outputs.items()}

    return run
