"""A run that 0.1.0 stored, with the settings below, still opens and can be continued."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from l2hd.datasets.records import read_record
from l2hd.errors import L2HDError
from l2hd.project.launch import run_pipeline

HERE = Path(__file__).parent
PARAMS = {
    "task": "tiny_task.py:make",
    "surrogate": {"centres": 16, "trend_steps": 40, "trend_width": 4},
    "kernels": {"draws": 2},
    "pairs": {"starts": 32, "steps": 6},
    "bridge": {"epochs": 2, "epoch_steps": 5, "width": 8},
    "adapt": {"samples": 64, "steps": 3, "starts": 128},
    "select": {"n": 16},
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.unpack_archive(HERE / "stored_by_0.1.0.zip", tmp_path)
    shutil.copy(HERE / "tiny_task.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_every_record_opens(stored):
    records = {path.stem: read_record(path) for path in stored.glob("data/**/*Z/*.safetensors")}
    assert len(records) == 11
    surrogate, problem = records["surrogate"], records["problem"]
    predicted = surrogate.function(problem.encoder.encode(problem.codes))
    assert (predicted - problem.y).square().mean() < 0.5


def test_its_bridge_can_be_sampled_again(stored):
    resumed = run_pipeline("l2hd", PARAMS, quiet=True, from_nodes=["adapt"])
    assert "bridge" in resumed.reused
    assert len(pd.read_csv(resumed.files["candidates"])) == 16


def test_its_samples_count_as_those_of_one_round(stored):
    with pytest.raises(L2HDError, match=r"made with refine\.rounds=0, not 1"):
        run_pipeline("l2hd", PARAMS, quiet=True, from_nodes=["select"])
    one_round = PARAMS | {"refine": {"rounds": 0}}
    assert "samples" in run_pipeline("l2hd", one_round, quiet=True, from_nodes=["select"]).reused
