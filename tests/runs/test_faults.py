import errno

import pandas as pd
import pytest

from l2hd.datasets import RecordDataset
from l2hd.errors import L2HDError
from l2hd.project.launch import run_pipeline


@pytest.fixture
def run(tiny_params, tmp_path):
    def run(changes=None, **how):
        groups = {key: tiny_params.get(key, {}) | new for key, new in (changes or {}).items()}
        return run_pipeline("l2hd", tiny_params | groups, folder=tmp_path, quiet=True, **how)

    return run


@pytest.fixture
def while_saving(monkeypatch):
    """Do something, once, when the first half of a dataset's file has been written."""

    def arrange(name, action):
        write = RecordDataset.write

        def interrupted(dataset, data, path):
            if path.parents[1].stem == name:
                monkeypatch.setattr(RecordDataset, "write", write)
                path.write_bytes(b"half")
                action()
            write(dataset, data, path)

        monkeypatch.setattr(RecordDataset, "write", interrupted)

    return arrange


def raising(error):
    def action():
        raise error

    return action


def candidates(outcome):
    return outcome.files["candidates"].read_text()


def version(outcome):
    return next(iter(outcome.files.values())).parent.name


def test_adapting_from_a_stored_model_equals_a_whole_run(run):
    first = run()
    resumed = run({"adapt": {"guidance": 0.25}}, from_nodes=["adapt"])
    assert list(resumed.seconds) == ["adapt", "refine", "select", "evaluate", "report"]
    assert resumed.reused["bridge"] == version(first)
    assert candidates(resumed) == candidates(run({"adapt": {"guidance": 0.25}}))


def test_a_stored_model_is_not_passed_off_as_one_with_other_settings(run):
    with pytest.raises(L2HDError, match="Run the whole pipeline first"):
        run(from_nodes=["adapt"])
    run({"pairs": {"steps": 3}}, to_nodes=["train_bridge"])
    with pytest.raises(L2HDError, match=r"made with pairs\.steps=3, not 4"):
        run({"pairs": {"steps": 4}}, from_nodes=["adapt"])


def test_resumed_runs_build_on_each_other_or_on_a_named_version(run):
    first = run(to_nodes=["train_bridge"])
    margin = {"pairs": {"margin": 0.002}}
    second = run(margin, from_nodes=["filter_pairs"], to_nodes=["train_bridge"])
    reused = run(margin, node_names=["adapt"]).reused
    assert (reused["problem"], reused["bridge"]) == (version(first), version(second))
    run(to_nodes=["train_bridge"])
    reused = run(node_names=["adapt"], load_versions={"bridge": version(first)}).reused
    assert set(reused.values()) == {version(first)}


def test_a_run_that_overtakes_another_does_not_lend_it_data(run, while_saving):
    alone = run()
    while_saving("bridge", lambda: run({"select": {"n": 5}, "pairs": {"steps": 2}}))
    overtaken = run()
    assert len(pd.read_csv(overtaken.files["candidates"])) == 16
    assert candidates(overtaken) == candidates(alone)
    assert {path.parent.name for path in overtaken.files.values()} == {version(overtaken)}


def test_an_interrupted_run_leaves_the_last_finished_one_in_use(run, while_saving):
    finished = run()
    while_saving("bridge", raising(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        run()
    resumed = run(from_nodes=["adapt"])
    assert set(resumed.reused.values()) == {version(finished)}
    assert candidates(resumed) == candidates(finished)


def test_a_full_disk_is_named_and_leaves_no_partial_file(run, while_saving, tmp_path):
    while_saving("problem", raising(OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(L2HDError, match=r"^Cannot write .*problem\.safetensors: No space left"):
        run()
    assert not [path for path in tmp_path.glob("data/03_primary/**/*") if path.is_file()]


def test_a_corrupt_model_is_named_and_a_whole_run_replaces_it(run):
    first = run()
    model = first.files["bridge"]
    model.write_bytes(model.read_bytes()[:-8] + bytes(8))
    with pytest.raises(L2HDError, match=r"bridge\.safetensors is damaged"):
        run(from_nodes=["adapt"])
    run(to_nodes=["train_bridge"])
    assert candidates(run(from_nodes=["adapt"])) == candidates(first)
