import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from l2hd.cli import main
from l2hd.errors import L2HDError
from l2hd.pipelines.benchmark.cluster import WORKER_DIED, Queue
from l2hd.project.validation import flatten


@pytest.fixture
def dask_cluster(tmp_path_factory):
    """A real scheduler on the loopback interface, and a way to start workers in another folder."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(program, *arguments):
            local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *local, *arguments]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        file = folder / "scheduler.json"
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(
            address=address,
            start_worker=lambda: start("worker", address, "--no-nanny", "--nthreads=2"),
            stop=lambda: (scheduler.kill(), scheduler.wait()),
        )


def test_on_a_real_scheduler_a_dead_worker_costs_one_cell(
    bench, dask_cluster, project, monkeypatch
):
    cells = {"scheduler": dask_cluster.address}
    impatient = {"cells": cells | {"patience": 0.5}}
    assert bench(methods=["random"], params=impatient)["overview"].not_run == 1

    workers = [dask_cluster.start_worker() for _ in range(2)]
    methods = ["own.py:DIES", "own.py:GOOD"]
    out = bench(methods=methods, seeds=2, seeds_for={methods[0]: 1}, params={"cells": cells})
    assert out["cells"]["status"].tolist() == ["failed", "finished", "finished"]
    assert out["cells"]["error"][0] == WORKER_DIED
    assert "(1 failed)" in out["markdown"]
    (survivor,) = (worker.pid for worker in workers if worker.poll() is None)
    assert json.loads((project / "process1.json").read_text())[0] == survivor

    dask_cluster.stop()
    monkeypatch.setattr("l2hd.pipelines.benchmark.cluster.CONNECT_SECONDS", 0.2)
    with pytest.raises(L2HDError, match="No Dask scheduler answers"):
        bench(methods=["random"], params=impatient)


def test_a_local_worker_is_pinned_and_is_replaced_when_it_dies(project, tiny_params):
    del tiny_params["task"]
    params = ",".join(f"{key}={value}" for key, value in flatten(tiny_params).items())
    options = "--methods own.py:DIES,own.py:GOOD --seeds 2 --seeds-for own.py:DIES=1 --workers 1"
    arguments = ["bench", "--tasks", "task.py:make", "--params", params, *options.split()]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1, result.output
    (table,) = project.glob("data/08_reporting/benchmark/cells.csv/*/cells.csv")
    assert pd.read_csv(table)["status"].tolist() == ["failed", "finished", "finished"]
    first, second = (json.loads((project / f"process{n}.json").read_text()) for n in range(2))
    assert first == second
    assert first[0] != os.getpid()
    assert first[1] is None or len(first[1]) == 1


def test_a_cell_steps_aside_while_its_surrogate_is_being_fitted():
    def cell(key):
        return SimpleNamespace(key=key, shared_work=lambda: {"surrogate": key[0]})

    queue = Queue(list(map(cell, ["a1", "a2", "a3", "b1", "b2"])))
    first = queue.take()
    assert [first.key, queue.take().key] == ["a1", "b1"]
    queue.ended(first)
    # With nothing else to do, b2 does not wait for b1.
    assert [queue.take().key for _ in range(3)] == ["a2", "a3", "b2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--tasks tfbnd8", "Did you mean 'tfbind8'"),
        ("--methods l2hd,comms", "Did you mean 'coms'"),
        ("--seeds 0", "seeds must be from 1"),
        ("--seeds-for l2hd", "METHOD=N"),
        ("--methods random --seeds-for l2hd=2", "benchmark.seeds_for.l2hd"),
        ("--workers 0", "at least 1"),
        ("--workers 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("--params seed=3", "no effect"),
        ("--methods coms --params benchmark.method_settings.coms.stpes=3", "stpes"),
        ("--ablations --methods coms", "take no --methods"),
        ("--studies setps", "steps"),
        ("--studies steps --params ablations.steps=2.5", "pairs.steps"),
        ("--studies steps --params ablations.steps=few", "not a list of numbers"),
    ],
)
def test_a_mistake_stops_the_run_before_any_cell(project, arguments, message):
    result = CliRunner().invoke(main, ["bench", *arguments.split()])
    assert result.exit_code
    assert message in result.output
    assert not (project / "data" / "cells").exists()
