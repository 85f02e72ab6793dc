import json
import sqlite3
from contextlib import closing

import pytest

from l2hd.methods import adaptation, surrogate
from l2hd.pipelines.benchmark import worker
from l2hd.project.launch import run_cell

pytestmark = pytest.mark.usefixtures("no_cluster")


def counts(outputs):
    return outputs["overview"].ran, outputs["overview"].resumed


def count_calls(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: (calls.append(1), function(*given))[1])
    return calls


def test_only_cells_whose_settings_changed_run_again(bench):
    methods = ["l2hd", "own.py:GOOD"]
    first = bench(methods=methods)
    again = bench(methods=methods)
    assert [counts(first), counts(again)] == [(2, 0), (0, 2)]
    assert again["markdown"] == first["markdown"]

    def missing(params=None, **own):
        params = {"cells": {"finished_only": True}, **(params or {})}
        cells = bench(methods=methods, params=params, **own)["cells"]
        return cells["method"][cells["status"] == "not run"].tolist()

    assert missing({"pairs": {"steps": 7}}) == ["l2hd"]
    assert missing(method_settings={methods[1]: {"skip": 2}}) == methods[1:]
    assert missing({"surrogate": {"centres": 16}}) == methods
    assert missing({"labelled_fraction": 0.5}) == methods


def test_changed_code_or_data_is_never_taken_for_finished(bench, project):
    (project / "offset.txt").write_text("0")
    task = project / "task.py"
    read = "scores = oracle(designs) + float(open('offset.txt').read())"
    task.write_text(task.read_text().replace("scores = oracle(designs)", read))
    methods = ["random", "own.py:GOOD"]
    assert counts(bench(methods=methods)) == (2, 0)

    own = project / "own.py"
    own.write_text(own.read_text().replace("[: request.n]", "[-request.n :]"))
    kept = bench(methods=methods, params={"cells": {"any_code": True}})
    assert counts(kept) == (0, 2)
    assert "1 results come from other code" in kept["markdown"]
    # A worker from before the edit may hold old modules, so its result is not trusted later.
    assert counts(bench(methods=methods)) == (1, 1)
    del worker._imported[own]
    assert counts(bench(methods=methods)) == (1, 1)
    assert counts(bench(methods=methods)) == (0, 2)

    (project / "offset.txt").write_text("1")
    assert (
        bench(methods=methods, params={"cells": {"finished_only": True}})["overview"].not_run == 2
    )


def test_failed_and_damaged_cells_show_and_run_again(bench, project):
    out = bench(methods=["own.py:RAISES"], seeds=3)
    assert out["cells"]["status"].tolist() == ["finished", "failed", "finished"]
    assert "(1 failed)" in out["markdown"]
    assert r"RuntimeError: a \| in \*100%\* of \<b\>" in out["markdown"]
    assert r"100\%" in out["latex"]

    (project / "mended").touch()
    (record,) = project.glob("data/cells/*/*/seed0/*/*.json")
    for file in [record, *project.glob("data/shared_stages/*")]:
        file.write_bytes(file.read_bytes()[:50])
    mended = bench(methods=["own.py:RAISES"], seeds=3)
    assert counts(mended) == (2, 1)
    assert mended["overview"].failed == 0


def test_a_shared_surrogate_changes_no_score_and_is_charged_to_all(bench, tiny_params, monkeypatch):
    fits = count_calls(monkeypatch, surrogate, "fit")
    own = {"gp-search": tiny_params["surrogate"]}
    cells = bench(methods=["random", "l2hd", "gp-search"], method_settings=own)["cells"]
    assert len(fits) == 1
    assert cells["surrogate_seconds"].nunique() == 1
    assert (cells["seconds"] > cells["surrogate_seconds"]).all()
    alone = run_cell("task.py:make", "l2hd", 0, tiny_params)
    with open(cells["candidates"][1]) as file:
        assert file.read() == alone.candidates.read_text()
    assert cells["raw_p80"][1] == alone.results.raw.p80
    assert cells["selected_p50"][1] == alone.results.selected.p50


def test_ablations_share_the_default_cell_and_its_bridge(bench, monkeypatch):
    trainings = count_calls(monkeypatch, adaptation, "train")
    out = bench("ablations", studies="guidance steps", guidance="-1 2", steps=[4])
    assert counts(out) == (4, 0)
    # Two first bridges, and a second one in each of the four cells.
    assert len(trainings) == 2 + 4
    labels = ["-1", "0 (default)", "2", "4", "6 (default)"]
    assert out["cells"]["label"].tolist() == labels
    assert out["cells"]["candidates"][1] == out["cells"]["candidates"][4]
    assert "## Table 2. Gradient steps" in out["markdown"]
    assert counts(bench(methods=["l2hd"])) == (0, 1)


def test_every_default_method_and_study_can_be_planned(bench):
    params = {"cells": {"finished_only": True}}
    assert bench(params=params)["cells"]["method"].nunique() == 15
    assert bench("ablations", params=params)["markdown"].count("## Table") == 5


def test_the_paper_environment_reaches_a_cell_and_still_selects(bench, project):
    out = bench(methods=["own.py:GOOD"], env="paper")
    assert "published settings" in out["markdown"]
    (record,) = project.glob("data/cells/*/*/*/*/*.json")
    parameters = json.loads(record.read_text())["parameters"]
    assert parameters["method_settings.skip"] == 1
    assert parameters["encoding.form"] == "logit"
    assert parameters["select.enabled"]


def test_cells_are_children_of_one_mlflow_run(bench, project, tracking):
    cells = bench(methods=["random"], seeds=2)["cells"]
    with closing(sqlite3.connect(project / "mlflow.db")) as database:
        runs = dict(database.execute("select run_uuid, name from runs where status = 'FINISHED'"))
        query = "select run_uuid, value from tags where key = 'mlflow.parentRunId'"
        parents = dict(database.execute(query))
    assert set(parents) == set(cells["run_id"])
    assert [runs[parent] for parent in set(parents.values())] == ["benchmark"]
    assert len(runs) == 3
