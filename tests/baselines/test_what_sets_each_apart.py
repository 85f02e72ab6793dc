"""One test for each baseline, of the idea that makes it that method."""

from functools import partial

import numpy as np
import pytest
import torch
from botorch.exceptions import BotorchError

from l2hd.methods.baselines import (
    bo_qei,
    cbas,
    cma_es,
    coms,
    ddom,
    expt,
    gradient_ascent,
    ict,
    mins,
    reinforce,
    roma,
    tri_mentoring,
)
from l2hd.methods.baselines.parts.ascent import plain_ascent
from l2hd.methods.baselines.parts.dataset import Dataset
from l2hd.methods.baselines.parts.ensemble import fit_ensemble
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.proxies import fit_proxies
from l2hd.methods.baselines.parts.vae import VAE
from l2hd.methods.interface import Request
from l2hd.methods.runtime import seeded


@pytest.fixture(autouse=True)
def _seed():
    with seeded(0, "test"):
        yield


@pytest.fixture
def data(problem):
    return Dataset.of(problem("numbers")[0], "onehot")


def test_bo_qei_stays_inside_the_box_of_the_data(problem, tiny):
    offline, _ = problem("numbers")
    designs = bo_qei.propose(offline, tiny("bo-qei"), Request(16, 48, 0))
    assert (designs <= offline.designs.max() + 1e-5).all(axis=None)
    assert (designs >= offline.designs.min() - 1e-5).all(axis=None)
    assert np.isclose(designs.max(), offline.designs.max()).any()


def test_bo_qei_falls_back_on_the_best_offline_designs(problem, tiny, monkeypatch, caplog):
    def fail(*args, **kwargs):
        raise BotorchError("no candidates")

    monkeypatch.setattr(bo_qei, "optimize_acqf", fail)
    offline, objective = problem("numbers")
    designs = bo_qei.propose(offline, tiny("bo-qei", steps=1), Request(16, 16, 0))
    assert objective(designs) == pytest.approx(np.sort(offline.scores)[:-17:-1], abs=1e-5)
    assert "stops early" in caplog.text


@pytest.mark.parametrize("full_covariance_width", [None, 2])
def test_cma_es_keeps_the_best_point_of_a_function_without_gradients(full_covariance_width):
    def staircase(x):
        return -(10 * (x - 2)).round().abs().sum(1)

    settings = cma_es.Settings(generations=60, full_covariance_width=full_covariance_width)
    scores = staircase(cma_es.evolve(staircase, torch.zeros(3), settings))
    assert (scores.diff() >= 0).all()
    assert scores[-1] == 0


def test_reinforce_never_draws_a_letter_that_its_starts_lack(problem, tiny):
    offline, _ = problem("sequence")
    rows = np.flatnonzero(~offline.designs["sequence"].str.startswith("G"))
    data = Dataset.of(offline.take(rows), "onehot")

    def count_g(x):
        return x.view(len(x), 6, 3)[..., 2].sum(1)

    last = reinforce.train_policy(count_g, data, tiny("reinforce"), n=64)[-1]
    share_of_g = last.view(64, 6, 3)[..., 2].mean(0)
    assert share_of_g[0] == 0
    assert (share_of_g[1:] > 0.9).all()


def test_gradient_ascent_runs_on_for_as_long_as_it_is_allowed(problem, tiny):
    offline, objective = problem("numbers")
    settings = tiny("gradient-ascent", ascent_steps=400)
    designs = gradient_ascent.propose(offline, settings, Request(8, 32, 0))
    last_to_first = objective(designs).reshape(4, 8).mean(1)
    assert (np.diff(last_to_first) < 0).all()
    assert designs[:8].max(axis=None) > offline.designs.max(axis=None)


def test_coms_holds_the_gain_from_ascent_near_its_budget(data, tiny):
    def gain(**changes):
        settings = tiny("coms", steps=200, alpha_rate=0.05, gap_numbers=0.3, **changes)
        model = coms.fit_conservative(data, settings)
        found = plain_ascent(model, data.x, 0.05, range(settings.ascent_steps))[-1]
        return (model(found) - model(data.x)).mean().item()

    assert gain(alpha=0.1) < 0.5 < 0.9 < gain(alpha=0.0)


def test_cbas_favours_good_samples_and_discounts_those_that_its_prior_would_not_make(data, tiny):
    settings = tiny("cbas")
    surrogate, prior = fit_ensemble(data, settings), VAE(data.encoder, 4, 16)
    x, weights = cbas.weighted_samples(prior, prior, surrogate, settings)
    ranked = weights[surrogate.mean(x).argsort()]
    assert ranked[:80].mean() < 0.1 < 0.7 < ranked[-20:].mean() <= 1

    _, strayed = cbas.weighted_samples(prior, VAE(data.encoder, 4, 16), surrogate, settings)
    assert strayed.median() < 0.01 * weights.median()


def test_mins_maps_a_score_back_to_designs_with_that_score(data, tiny):
    settings = tiny("mins", weight_temperature=100.0)
    generator = mins.fit_inverse(data, settings)
    z, ones = torch.randn(200, settings.latent), torch.ones(200)
    low, middle, high = (generator(z, y * ones).sum(1).mean() for y in (-1, 0, 1))
    assert low + 0.5 < middle < high - 0.5


def test_roma_flattens_the_surrogate_within_a_small_radius(data, tiny):
    model = roma.fit_robust(data, 5e-3, tiny("roma", steps=40))
    weights, x, y = model.body.weights, data.x[:16], data.y[:16]
    slope, nll = partial(roma.roughness, model, x, y, 0.0), partial(roma.nll, model, x, y)
    adapted = roma.perturb(weights, slope, 0.02, steps=5)
    assert slope(adapted) < 0.97 * slope(weights)
    assert all((a - w).norm() <= 0.0201 * w.norm() for a, w in zip(adapted, weights, strict=True))
    assert nll(roma.perturb(weights, nll, -0.02, steps=5)) > nll(weights)


@pytest.mark.parametrize("guidance", [0.0, 2.0])
def test_ddom_guidance_overshoots_the_condition_as_theory_says(guidance):
    settings = ddom.Settings(beta_max=20.0, guidance=guidance, sampling_steps=200)

    def exact_score(x_t, t, y):  # of x | y ~ N(y, 1)
        return y * (-(0.01 * t + 19.99 * t**2 / 2) / 2).exp() - x_t

    x = ddom.reverse_diffusion(exact_score, torch.randn(4000, 1), 1.0, settings)
    assert x.mean().item() == pytest.approx(1 + guidance, abs=0.08)
    assert x.std().item() == pytest.approx(1, abs=0.05)


def test_ict_students_choose_for_each_other():
    errors = torch.tensor([[0.0, 1, 5, 9], [9, 5, 1, 0]])
    assert ict.exchange(errors, kept=2).tolist() == [[3, 2], [0, 1]]


def test_ict_trusts_true_pseudo_labels_more_than_false_ones(data, tiny):
    student = MLPs([data.width, 32, 32, 1], torch.relu)
    x, y = data.x[-4:].repeat(2, 1), torch.cat([data.y[-4:], -data.y[-4:]])
    errors = (student(x).flatten() - y).square()
    weights = ict.importance(student, student.weights, errors, data, tiny("ict"))
    assert weights[:4].min() > 1 > weights[4:].max()


def test_tri_mentoring_corrects_only_the_proxy_that_is_outvoted(data, tiny):
    settings = tiny("tri-mentoring", steps=60, mentoring_rate=0.3, neighbour_sd=1.0)
    proxies = fit_proxies(data, settings)
    copies = [weight.detach()[[0, 0, 0]] for weight in proxies.weights]
    copies[-2][2] *= -1  # The third proxy now ranks every pair the wrong way round.
    mentored = [weight.clone().requires_grad_() for weight in copies]
    for _ in range(40):
        mentored = tri_mentoring.mentor(proxies, mentored, data.x[140:141], data, settings)

    assert all(torch.equal(new[:2], old[:2]) for new, old in zip(mentored, copies, strict=True))
    before, after = (proxies(data.x, weights)[[0, 2], :, 0] for weights in (copies, mentored))
    assert before.corrcoef()[0, 1] < -0.99
    assert after.corrcoef()[0, 1] > 0.5


def test_expt_reads_the_objective_from_its_context_without_training_on_it(data, tiny):
    model = expt.pretrain(data.x, tiny("expt"))
    x = data.x[None]
    for column, sign in [(0, 1), (0, -1), (3, 1)]:
        h = model.read(x, sign * x[..., [column]], wanted=torch.full((1, 1, 1), 1.5))[0]
        assert sign * model.sample(h, 200)[:, column].mean() > 0.5
