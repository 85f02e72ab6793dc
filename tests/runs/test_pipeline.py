import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from kedro.framework.project import pipelines
from matplotlib.figure import Figure

from l2hd import tasks
from l2hd.datasets.records import read_record
from l2hd.evaluation.percentiles import Percentiles
from l2hd.methods import stages
from l2hd.methods.settings import Settings
from l2hd.project.launch import run_cell, run_pipeline
from l2hd.project.session import Session
from l2hd.project.validation import build


@pytest.fixture
def change_task(monkeypatch, tiny_task):
    task = tasks.load_task(tiny_task)
    return lambda **new: monkeypatch.setattr(tasks, "load_task", lambda *_: replace(task, **new))


def test_a_run_stores_what_the_python_api_computes(tiny_params, tmp_path, capsys):
    run = run_pipeline("l2hd", tiny_params | {"seed": 3}, folder=tmp_path)
    task = tasks.load_task(tiny_params.pop("task"))
    batch = stages.run(task.data, build(Settings, tiny_params, ""), 3)

    (path,) = tmp_path.glob("data/07_model_output/*/l2hd/seed3/candidates.csv/*/candidates.csv")
    candidates = pd.read_csv(path)
    assert candidates["sequence"].tolist() == batch.designs["sequence"].tolist()
    assert candidates["predicted"].is_monotonic_decreasing
    expected = Percentiles.of(task.oracle(candidates))
    assert run.outputs["results"].selected == expected
    stored = json.loads(run.files["results"].read_text())
    assert (stored["format"], stored["selected"]["p50"]) == (1, expected.p50)
    assert stored["best_offline"] == task.data.scores.max()
    assert list(run.seconds) == [
        *("load_task", "encode", "fit_surrogate", "sample_kernels", "make_pairs", "filter_pairs"),
        *("train_bridge", "adapt", "refine", "select", "evaluate", "report"),
    ]
    printed = capsys.readouterr().out
    assert f"{expected.p50:.3f}" in printed
    assert str(path) in printed
    assert "maximum" not in printed


def test_every_output_has_a_layer_and_a_preview(tiny_params, tmp_path, change_task):
    change_task(draw=lambda offline, proposed: Figure(figsize=(1, 1)))
    run_pipeline("l2hd", tiny_params, folder=tmp_path, quiet=True)
    with Session.create(tmp_path, runtime_params=tiny_params) as session:
        catalog = session.load_context().catalog
    for name in pipelines["l2hd"].all_outputs():
        viz = catalog[name].metadata["kedro-viz"]
        assert viz["layer"]
        if viz.get("preview", True):
            preview = catalog[name].preview()
            assert preview["data"] if isinstance(preview, dict) else preview


def test_changing_every_hidden_score_leaves_the_candidates(tiny_params, tmp_path, change_task):
    first = run_pipeline("l2hd", tiny_params, folder=tmp_path, quiet=True)
    change_task(oracle=lambda x: np.random.default_rng(0).normal(size=len(x)), score_range=(-9, 99))
    second = run_pipeline("l2hd", tiny_params, folder=tmp_path, quiet=True)
    assert first.files["candidates"].read_bytes() == second.files["candidates"].read_bytes()
    assert first.outputs["results"].selected != second.outputs["results"].selected


def test_the_results_flag_what_a_reader_must_know(tiny_params, tmp_path, change_task, capsys):
    change_task(oracle=lambda designs: np.full(len(designs), np.nan), note="Mind [this] note.")
    tiny_params["adapt"]["use_oracle_maximum"] = True
    results = run_pipeline("l2hd", tiny_params, folder=tmp_path).outputs["results"]
    assert (results.used_oracle_maximum, results.failed, results.selected.p100) == (True, 16, 0)
    printed = capsys.readouterr().out
    for words in ("oracle's maximum", "failed on 16 candidates", "Mind [this] note."):
        assert words in printed


def test_few_labels_hide_the_other_scores(tiny_params, tmp_path):
    run = run_pipeline(
        "l2hd", tiny_params | {"labelled_fraction": 0.1}, folder=tmp_path, quiet=True
    )
    data = read_record(run.files["offline_data"])
    assert data.labelled.sum() == round(0.1 * len(data.designs))


def test_another_method_never_runs_as_l2hd(tiny_params, tiny_task, tmp_path):
    cell = run_cell(tiny_task, "random", 1, tiny_params, folder=tmp_path)
    assert "run_method" in cell.seconds
    assert "train_bridge" not in cell.seconds
    assert set(pd.read_csv(cell.candidates)["source"]) == {"random"}
    assert cell.results.raw == cell.results.random
    assert cell.results.selected.p50 > cell.results.raw.p50


def test_the_papers_settings_return_the_raw_samples(tiny_params, tmp_path, capsys):
    run = run_pipeline("l2hd", tiny_params, "paper", tmp_path)
    raw = read_record(run.files["samples"])["sequence"].head(16)
    assert sorted(pd.read_csv(run.files["candidates"])["sequence"]) == sorted(raw)
    assert "oracle's maximum" in capsys.readouterr().out


def test_the_random_controls_can_be_left_out(tiny_params, tmp_path, capsys):
    run = run_pipeline("l2hd", tiny_params | {"controls": False}, folder=tmp_path)
    assert set(run.outputs["scores"]["batch"]) == {"selected", "raw"}
    assert "random.p50" not in run.outputs["results"].metrics()
    assert "random among" not in capsys.readouterr().out
