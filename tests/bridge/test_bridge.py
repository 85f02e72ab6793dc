import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from l2hd.bridge import sampler, schedule, training
from l2hd.bridge.network import CLASS_NOISE, BayesNetwork, PlainNetwork
from l2hd.neural import Adam

quick = settings(max_examples=40, deadline=None, derandomize=True)
two_steps = st.lists(st.integers(0, schedule.STEPS - 1), min_size=2, max_size=2, unique=True)


def times(steps):
    return schedule.mixing(torch.tensor(sorted(steps), dtype=torch.float64))


def test_the_bridge_is_pinned_at_both_ends():
    x_0, x_T, noise = torch.randn(3, 5)
    assert_close(schedule.forward(x_0, x_T, torch.tensor(0.0), noise), x_0)
    assert_close(schedule.forward(x_0, x_T, torch.tensor(1.0), noise), x_T)
    assert schedule.variance(torch.tensor(0.5)) == 0.5


@quick
@given(two_steps)
def test_the_reverse_step_equals_gaussian_conditioning(steps):
    """The reference conditions a Brownian motion of variance 2m on its values at m_t and 1."""
    m_s, m_t = times(steps)
    x_t, x_0, x_T, zero = torch.tensor([0.3, -1.2, 0.8, 0.0], dtype=torch.float64)
    m = torch.stack([m_s, m_t, zero + 1])
    covariance = 2 * torch.minimum(m[:, None], m)
    gain = torch.linalg.solve(covariance[1:, 1:], covariance[1:, 0])

    mean = schedule.reverse(x_t, x_0, x_T, m_t, m_s, zero, eta=1.0)
    sd = schedule.reverse(x_t, x_0, x_T, m_t, m_s, zero + 1, eta=1.0) - mean
    assert_close(mean, x_0 + gain @ (torch.stack([x_t, x_T]) - x_0))
    assert_close(sd**2, covariance[0, 0] - gain @ covariance[1:, 0])


@quick
@given(two_steps, st.floats(0, 1))
def test_every_eta_keeps_the_marginal(steps, eta):
    m_s, m_t = times(steps)
    x_0, x_T = torch.tensor([[-1.2], [0.8]], dtype=torch.float64)
    # x_s is linear in the two noises, so three evaluations give its mean and its variance.
    earlier, fresh = torch.tensor([[0.0, 1, 0], [0, 0, 1]], dtype=torch.float64)
    x_t = schedule.forward(x_0, x_T, m_t, earlier)
    x_s = schedule.reverse(x_t, x_0, x_T, m_t, m_s, fresh, eta)
    assert_close(x_s[:1], torch.lerp(x_0, x_T, m_s))
    assert_close((x_s[1:] - x_s[0]).square().sum(), schedule.variance(m_s))


def test_denoising_equals_bayes_rule_summed_numerically():
    torch.manual_seed(0)
    network = BayesNetwork.create(0.7 * torch.randn(50, 4), [4], ((3, 0, 3), (0, 3, 4)))
    x_T, step = torch.tensor([[0.0, 1, 0, 0.4]]), torch.tensor([[600.0]])
    x_t, prior, m = torch.randn(1, 4) / 2, torch.randn(1, 4), schedule.mixing(step)
    guess = network.denoise(prior, x_t, x_T, step)[0]

    def posterior_mean(options, log_prior, columns, scale):
        distance = x_t[:, columns] - torch.lerp(options, x_T[:, columns], m)
        log_likelihood = -distance.square().sum(1) / (2 * schedule.variance(m)[0] * scale**2)
        return (log_prior + log_likelihood).softmax(0) @ options

    assert_close(guess[:3], posterior_mean(torch.eye(3), prior[0, :3], slice(3), CLASS_NOISE))
    moves, scale = torch.linspace(-9, 9, 4001), network.noise_scale[3]
    options, log_prior = (0.4 + scale * moves)[:, None], -(moves - prior[0, 3]).square() / 2
    assert_close(guess[3:], posterior_mean(options, log_prior, slice(3, 4), scale))


def test_guidance_mixes_the_outputs_as_in_equation_31():
    def network(x_t, x_T, step, condition):
        return 1 + condition[:, :1]

    network.denoise = lambda output, *_: output
    result = sampler.sample(network, torch.zeros(1, 1), torch.tensor([[2.0, 0]]), 1, 0, -1.5)
    assert result.item() == (1 - 1.5) * 3 + 1.5 * 1


@pytest.mark.parametrize("kind", ["plain", "bayes"])
def test_a_trained_bridge_goes_where_its_condition_says(kind):
    torch.manual_seed(0)
    x_T, side = torch.randn(2000, 2) / 4, torch.randint(2, (2000, 1)) * 2.0 - 1
    x_0, condition = 2 * side + torch.randn(2000, 2) / 10, torch.cat([side, side], 1)
    if kind == "plain":
        network, steps = PlainNetwork.create(x_0, [32, 32]), 1200
    else:
        network, steps = BayesNetwork.create(x_0 - x_T, [32], ((0, 0, 2),)), 200
    recipe = training.Recipe(4, steps // 4, 128, 0.01, 0.15, plateau=False)
    losses = training.train(network, x_0, x_T, condition, recipe)
    samples = sampler.sample(network, x_T[:200], condition[:200], 20, 0.2, 0.0)
    assert losses[-1] < losses[0]
    assert (samples - 2 * side[:200]).abs().median() < 0.4


def test_the_learning_rate_halves_as_torchs_scheduler_does():
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    reference = torch.optim.lr_scheduler.ReduceLROnPlateau(
        optimiser, factor=0.5, patience=training.PATIENCE, cooldown=training.COOLDOWN
    )
    plateau = training.Plateau()
    torch.manual_seed(0)
    for loss in (torch.rand(3000) + 3 / torch.arange(1, 3001)).tolist():
        reference.step(loss)
        plateau.observe(loss)
        assert plateau.factor == optimiser.param_groups[0]["lr"]
    assert plateau.factor < 1


def test_the_optimiser_equals_torchs_adamw():
    ours, theirs = torch.arange(4.0), torch.arange(4.0).requires_grad_()
    optimiser, reference = Adam([ours], 0.1), torch.optim.AdamW([theirs], 0.05, weight_decay=0.1)
    for _ in range(5):
        optimiser.step(ours.sin().sum(), 0.05)
        reference.zero_grad()
        theirs.sin().sum().backward()
        reference.step()
    assert_close(ours, theirs)
