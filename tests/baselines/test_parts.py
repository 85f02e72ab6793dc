"""The shared parts, against independent references."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.distributions import Categorical, Normal, kl_divergence

from l2hd.errors import L2HDError
from l2hd.methods.baselines.parts.ascent import AdamAscent, last_first, plain_ascent
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.distributions import Factorised, kl_from_standard
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.score_weights import score_weights
from l2hd.methods.baselines.parts.training import Training, batches, train
from l2hd.methods.interface import Request
from l2hd.methods.runtime import seeded
from l2hd.space import Category, Number, Space
from l2hd.space.encoding import Encoder


@pytest.fixture(autouse=True)
def _seed():
    with seeded(0, "test"):
        yield


def test_rows_are_ranked_by_score_or_by_nearness_to_the_aim(problem):
    offline, _ = problem("numbers")
    for aim, best in [(None, offline.scores.max()), (offline.scores[5], offline.scores[5])]:
        data = Dataset.of(replace(offline, aim=aim), "logit")
        assert data.encoder.decode(data.x[:1]).sum() == pytest.approx(best, abs=1e-5)
        assert (data.y.diff() <= 0).all()
        assert data.y.std(correction=0).item() == pytest.approx(1)


def test_one_score_is_too_few(problem):
    with pytest.raises(L2HDError, match="at least two"):
        Dataset.of(problem("numbers")[0].take(np.array([0])), "logit")


def test_diverged_designs_are_replaced_and_reported(problem, caplog):
    offline, objective = problem("numbers")
    x = torch.tensor([[torch.nan, 0, 0, 0], [0, 0, 0, 0], [torch.inf, 0, 0, 0]])
    designs = on_tensors()(lambda *_: x)(offline, None, Request(3, 3, 0))
    ranked = np.sort(offline.scores)
    assert objective(designs) == pytest.approx([ranked[-1], ranked.mean(), ranked[-3]], abs=1e-5)
    assert "2 designs diverged" in caplog.text


def test_a_copied_network_trains_apart_from_its_original():
    network, x = MLPs([2, 8, 1], torch.relu, members=3), torch.randn(10, 2)
    before, twin = network(x).detach(), copy.deepcopy(network)
    training = Training(steps=100, learning_rate=0.05)
    train(twin, lambda rows: (twin(x[rows]) - 1).square().mean(), 10, training, "")
    assert torch.equal(network(x), before)
    assert (twin(x) - 1).abs().max() < 0.2


def test_an_epoch_visits_every_row_and_weights_set_the_odds():
    epoch = torch.cat([rows for _, rows in batches(12, Training(batch=4, epochs=1), "")])
    assert sorted(epoch.tolist()) == list(range(12))
    steps = batches(3, Training(steps=1000), "", weights=torch.tensor([0.0, 1, 3]))
    shares = torch.cat([rows for _, rows in steps]).bincount() / 3000
    assert shares.tolist() == pytest.approx([0, 0.25, 0.75], abs=0.03)


def test_the_rate_climbs_and_then_follows_a_cosine():
    training = Training(learning_rate=2.0, warmup=0.2, cosine_span=1.0)
    assert [training.rate_at(p) for p in (0.1, 0.2, 0.6, 1)] == pytest.approx([1, 2, 1, 0])


def test_factorised_designs_agree_with_torch_distributions():
    space = Space((Number("x", 0, 1), Category("c", ("a", "b", "c"))))
    encoder = Encoder.fit(space, np.array([[0.0, 0], [1, 1]]), "onehot")
    location = torch.tensor([0.5, 0.0, 1.0, -1.0])
    design = Factorised(encoder, location.expand(5000, -1), torch.tensor(0.3))
    x, classes = design.sample(), Categorical(logits=location[1:])
    expected = Normal(0.5, 0.3).log_prob(x[:, 0]) + classes.log_prob(x[:, 1:].argmax(1))
    assert (design.log_prob(x) - expected).std() < 1e-5
    assert x.mean(0).tolist() == pytest.approx([0.5, *classes.probs.tolist()], abs=0.02)
    assert x[:, 0].std().item() == pytest.approx(0.3, abs=0.02)


def test_kl_agrees_with_torch_distributions():
    mean, sd = torch.randn(5), torch.rand(5) + 0.1
    assert torch.allclose(kl_from_standard(mean, sd), kl_divergence(Normal(mean, sd), Normal(0, 1)))


def test_score_weights_agree_with_a_histogram():
    y = np.random.default_rng(0).normal(size=500)
    counts, edges = np.histogram(y, 20)
    frequency = counts / len(y)
    mass = np.exp(edges[1:] / 0.7) * frequency / (frequency + 0.001)
    bins = np.digitize(y, edges[1:-1])
    expected = np.minimum(mass[bins] / mass.sum() / frequency[bins], 5)
    assert score_weights(torch.tensor(y).float(), 0.7).numpy() == pytest.approx(expected, rel=1e-4)


def test_plain_ascent_scales_its_rate_by_the_root_of_the_width():
    path = plain_ascent(lambda x: 3 * x.sum(1), torch.zeros(1, 4), 0.1, range(5))
    assert path[-1].flatten().tolist() == pytest.approx([5 * 0.1 * 2 * 3] * 4)


def test_adam_ascent_is_adam_with_a_rate_for_each_column():
    def objective(x):
        return -(x - 1).square().sum(-1)

    ascent = AdamAscent(torch.zeros(1, 2), torch.tensor([0.1, 0.01]))
    columns = [torch.zeros(1, requires_grad=True) for _ in range(2)]
    groups = [{"params": [columns[0]], "lr": 0.1}, {"params": [columns[1]], "lr": 0.01}]
    reference = torch.optim.Adam(groups, maximize=True)
    for _ in range(20):
        ascent.step(objective)
        reference.zero_grad()
        objective(torch.cat(columns)).backward()
        reference.step()
    assert torch.allclose(ascent.x[0], torch.cat(columns), atol=1e-4)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(steps=st.integers(1, 60), n=st.integers(1, 5), spare=st.integers(0, 100))
def test_the_pool_holds_the_last_iterates_then_distinct_earlier_ones(steps, n, spare):
    path = [torch.full((n, 1), step) for step in range(steps)]
    picked = last_first(path, Request(n, n + spare, 0))[::n, 0]
    assert picked[0] == steps - 1
    assert (picked.diff() < 0).all()
    assert len(picked) * n >= min(n + spare, steps * n)
