"""Controllers and data sets, made at a tiny size."""

import shutil

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.tasks.robots import offline, search, training
from l2hd.tasks.robots.ant import ANT
from l2hd.tasks.robots.gaits import GAITS
from l2hd.tasks.robots.offline import OfflineSet
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.search import Search, search_designs
from l2hd.tasks.robots.training import Training, train_controller


def test_the_network_computes_the_gaits_formula(trace):
    gait = GAITS[trace.robot.name]
    parameters = np.random.default_rng(0).normal(0, 0.1, gait.initial_parameters().shape)
    observation, expected = trace.obs[2, 3], []
    for leg in range(4):
        senses = [
            np.sign(s[0] * s[1]) * min(abs(s[0]), abs(s[1])) if isinstance(s, tuple) else s
            for s in gait.senses(observation[:, None], np.ones(1), leg).values()
        ]
        weights = parameters[0] + gait.front[leg] * parameters[1]
        expected.extend(gait.mirror[leg] * np.tanh(weights @ np.ravel(senses)))
    policy = Policy.from_arrays(gait.policy(parameters).to_arrays(), len(observation))
    np.testing.assert_allclose(policy(observation), expected, atol=1e-12)


def test_training_is_seeded_and_cached(cache, monkeypatch):
    def train(seed):
        settings = Training(1, progress_bonus=1.0, directions=2, seed=seed)
        return train_controller(GAITS["dkitty"], settings).fingerprint

    first = train(0)
    shutil.rmtree(cache)
    assert train(0) == first != train(1)
    monkeypatch.setattr(training, "_evolve", lambda *_: pytest.fail("trained again"))
    assert train(0) == first


def test_training_climbs(traces, cache, monkeypatch):
    gait, observation = GAITS["ant"], traces["ant"].obs[0, 10]
    monkeypatch.setattr(training, "_fitness", lambda _, p, *__: gait.policy(p)(observation)[0])
    trained = train_controller(gait, Training(20, progress_bonus=0.0, directions=4))
    assert trained(observation)[0] > gait.policy(gait.initial_parameters())(observation)[0] + 0.3


@pytest.fixture
def scored(cache, monkeypatch):
    """Stands in for the simulator with a bowl, and lists the batches that it is given."""
    batches = []

    def score(robot, policy, designs):
        batches.append(designs)
        return -np.square(robot.scale(designs) - robot.scale(robot.default)).sum(1)

    monkeypatch.setattr(search, "score_designs", score)
    return batches


def test_the_search_follows_the_recipe(traces, scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = Search(rows=1000, generations=25)
    designs, scores = search_designs(ANT, traces["ant"].policy, settings)
    assert (designs.shape, designs.dtype) == ((1 + 63 * 16, 60), np.float32)
    assert np.array_equal(designs[0], ANT.default.astype(np.float32))
    assert (designs < ANT.lower - 0.01).any()
    for start in (1, 401, 801):
        first = ANT.scale(designs[start : start + 16]) - ANT.scale(ANT.default)
        assert first.std(0).mean() == pytest.approx(0.02, rel=0.2)
        assert first.mean(0).std() == pytest.approx(0.075, rel=0.3)
    assert scores[385:401].min() > scores[1:17].max()
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_a_search_resumes_but_never_from_anothers_runs(traces, scored, cache):
    policy, settings = traces["ant"].policy, Search(rows=90, generations=2)
    designs, _ = search_designs(ANT, policy, settings)
    max(cache.rglob("*.npz")).unlink()
    scored.clear()
    assert np.array_equal(search_designs(ANT, policy, settings)[0], designs)
    assert len(scored) == 1 + 2
    scored.clear()
    search_designs(ANT, GAITS["ant"].policy(GAITS["ant"].initial_parameters()), settings)
    assert len(scored) == 1 + 6


def test_an_offline_set_survives_its_file(traces, tmp_path, monkeypatch):
    trace, path = traces["ant"], tmp_path / "set.npz"
    OfflineSet.split(trace.policy, trace.bulk_design[:11], np.arange(11.0)[::-1]).save(path)
    loaded = OfflineSet.load(path)
    assert (loaded.scores.tolist(), loaded.score_range) == ([4, 3, 2, 1, 0], (0, 10))
    assert np.array_equal(loaded.designs, trace.bulk_design[6:11])
    assert loaded.policy.fingerprint == trace.policy.fingerprint
    monkeypatch.setattr(offline, "FORMAT", 2)
    with pytest.raises(L2HDError, match="another version"):
        OfflineSet.load(path)
