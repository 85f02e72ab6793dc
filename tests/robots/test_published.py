"""`ant` and `dkitty` on files in Design-Bench's layout, with the original simulators' scores."""

import pickle

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.tasks import load_task
from l2hd.tasks.robots import agreement, loading

ROWS = 12


def publish(folder, trace, scores=None, policy=None, designs=None):
    name = trace.robot.name
    stem = folder / f"{name}_morphology" / name
    stem.parent.mkdir()
    scores = trace.bulk_return[:ROWS] if scores is None else scores
    np.save(f"{stem}_morphology-x-0.npy", trace.bulk_design[:ROWS] if designs is None else designs)
    np.save(f"{stem}_morphology-y-0.npy", scores[:, None])
    with open(f"{stem}_oracle.pkl", "wb") as file:
        pickle.dump(trace.policy.to_arrays() if policy is None else policy, file, 3)


def test_download_split_and_agreement(trace, mirror, monkeypatch):
    publish(mirror.folder, trace)
    task = load_task(trace.robot.name)
    stored = trace.bulk_return[:ROWS]
    low = np.sort(np.argsort(stored)[:5])
    assert np.array_equal(task.data.scores, stored[low])
    assert np.array_equal(task.data.designs, trace.bulk_design[low])
    assert task.score_range == (stored.min(), stored.max())
    assert f"{ROWS} stored designs" in task.note
    assert "do not compare" in task.note
    assert np.median(np.abs(task.oracle(task.data.designs) - stored[low])) < 5

    monkeypatch.setattr(agreement, "score_designs", lambda *_: pytest.fail("simulated again"))
    assert load_task(trace.robot.name).note == task.note
    assert len(mirror.requests) == 3


def test_the_published_range_draws_no_warning(traces, cache, tmp_path, monkeypatch):
    stored = traces["dkitty"].bulk_return[:ROWS]
    monkeypatch.setitem(loading.PUBLISHED_RANGES, "dkitty", (stored.min(), stored.max()))
    publish(tmp_path, traces["dkitty"])
    assert "do not compare" not in load_task("dkitty", design_bench_data=tmp_path).note


@pytest.mark.parametrize("spoil", [np.flip, lambda y: y + 0.03 * np.ptp(y)], ids=["order", "level"])
def test_poor_agreement_stops_every_run(traces, cache, tmp_path, spoil):
    publish(tmp_path, traces["dkitty"], scores=spoil(traces["dkitty"].bulk_return[:ROWS]))
    for _ in range(2):
        with pytest.raises(L2HDError, match=r"would not compare.*rank correlation.*dkitty-builtin"):
            load_task("dkitty", design_bench_data=tmp_path)


def test_another_policy_is_checked_afresh(traces, cache, tmp_path):
    trace = traces["ant"]
    publish(tmp_path, trace)
    load_task("ant", design_bench_data=tmp_path)
    other = {key: -array for key, array in trace.policy.to_arrays().items()}
    (tmp_path / "ant_morphology/ant_oracle.pkl").write_bytes(pickle.dumps(other))
    with pytest.raises(L2HDError, match="would not compare"):
        load_task("ant", design_bench_data=tmp_path)


def test_designs_that_all_fail_do_not_agree():
    assert not agreement.Agreement.between(np.arange(9.0), np.full(9, np.nan), 8.0).good


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda other: {"policy": other.policy.to_arrays()}, "ant_oracle.pkl.*179 inputs"),
        (lambda other: {"policy": {}}, "ant_oracle.pkl.*no array base_network"),
        (lambda other: {"policy": {"w": print}}, "ant_oracle.pkl.*builtins.print"),
        (lambda other: {"designs": other.bulk_design[:ROWS]}, "x-0.npy.*60 numbers"),
        (lambda other: {"scores": np.full(ROWS, np.nan)}, "y-0.npy.*one score a row"),
    ],
)
def test_wrong_files_are_named(traces, cache, tmp_path, wrong, message):
    publish(tmp_path, traces["ant"], **wrong(traces["dkitty"]))
    with pytest.raises(L2HDError, match=message):
        load_task("ant", design_bench_data=tmp_path)
