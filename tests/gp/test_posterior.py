"""The fast GP mathematics against GPyTorch and autograd."""

import gpytorch
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from l2hd.gp.exact import ExactFamily
from l2hd.gp.fitting import fit_kernel
from l2hd.gp.function import Function
from l2hd.gp.grid import GridFamily
from l2hd.gp.posterior import PosteriorMean
from l2hd.gp.sparse import Basis, Evidence
from l2hd.gp.trend import Traits, Trend, Windows


def reference_posterior(x, y, lengthscale, variance, noise, points):
    class Model(gpytorch.models.ExactGP):
        def forward(self, x):
            return gpytorch.distributions.MultivariateNormal(x.new_zeros(len(x)), kernel(x))

    kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=x.shape[1]))
    kernel.double().initialize(outputscale=variance, **{"base_kernel.lengthscale": lengthscale})
    likelihood = gpytorch.likelihoods.FixedNoiseGaussianLikelihood(noise.double())
    with torch.no_grad(), gpytorch.settings.fast_computations(False, False, False):
        posterior = Model(x.double(), y.double(), likelihood).eval()(points.double())
        return posterior.mean.float(), posterior.variance.float()


@pytest.fixture
def data():
    torch.manual_seed(0)
    x = torch.randn(300, 6)
    return x, x[:, 0].sin() + 0.3 * x[:, 1] + 0.1 * torch.randn(300), torch.randn(40, 6)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 1500), st.integers(1, 1200), st.integers(1, 30), st.floats(0.5, 8))
def test_the_tiled_gradient_equals_autograd(rows, centres, width, lengthscale):
    torch.manual_seed(rows)
    x, c = torch.randn(rows, width).double(), torch.randn(centres, width).double()
    weights, scale = torch.randn(centres).double(), lengthscale * (1 + torch.rand(width).double())
    mean = PosteriorMean(c / scale, weights, scale)
    value, gradient = mean.with_gradient(x)

    x.requires_grad_()
    expected = torch.exp(-torch.cdist(x / scale, c / scale).square() / 2) @ weights
    assert_close(value, expected.detach())
    assert_close(mean(x.detach()), expected.detach())
    assert_close(gradient, torch.autograd.grad(expected.sum(), x)[0])


@pytest.mark.parametrize(("lengthscale", "variance"), [(2.0, 1.0), (1.75, 1.25), (2.25, 0.75)])
def test_every_member_of_an_exact_family_equals_gpytorch(data, lengthscale, variance):
    x, y, points = data
    family = ExactFamily(x, y)
    family.mean(2.1, 0.01)
    mean = family.mean(lengthscale, 0.01 / variance)
    expected, _ = reference_posterior(x, y, lengthscale, variance, torch.full((300,), 0.01), points)
    assert_close(mean(points), expected, atol=2e-3, rtol=0)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 5), st.integers(2, 3), st.floats(0.7, 6), st.floats(0.002, 0.5))
def test_the_mean_on_a_grid_equals_the_dense_one(width, levels, lengthscale, ratio):
    torch.manual_seed(width)
    # Some cells get several rows, and some none.
    x, y, points = (
        torch.randint(levels, (90, width)).double(),
        torch.randn(90),
        torch.randn(9, width),
    )
    y, points = y.double(), points.double().requires_grad_()
    mean = GridFamily.of(x, y).mean(lengthscale, ratio)
    value, gradient = mean.with_gradient(points.detach())

    def kernel(a):
        return torch.exp(-(a[:, None] - x).square().sum(2) / (2 * lengthscale**2))

    expected = kernel(points) @ torch.linalg.solve(kernel(x) + ratio * torch.eye(90), y)
    assert_close(value, expected.detach(), atol=5e-3, rtol=0)
    assert_close(gradient, torch.autograd.grad(expected.sum(), points)[0], atol=5e-3, rtol=0)


def test_scattered_rows_have_no_grid(data):
    assert GridFamily.of(*data[:2]) is None


def test_traits_carry_what_some_positions_teach_over_to_another():
    torch.manual_seed(0)
    letters, effect = torch.randint(20, (1500, 6)), torch.randn(20)
    # The last position never shows the first five letters.
    letters[:, -1] = torch.randint(5, 20, (1500,))
    probes = letters[:100].clone()
    probes[:, -1] = torch.arange(100) % 5
    x, unseen = (torch.eye(20)[each].flatten(1) for each in (letters, probes))

    def error(shared):
        trend = Trend.dense(x, 2, [32, 32], smooth=False)
        traits = Traits.create(trend.layers[0], 0, 6, 20) if shared else None
        trend = trend.fitted(x, effect[letters].sum(1), torch.ones(2, 1500), 300, 64, traits)
        return (trend(unseen).mean(0) - effect[probes].sum(1)).std()

    assert error(shared=True) < 0.5 * error(shared=False)


def test_with_every_row_as_a_centre_the_sparse_gp_equals_gpytorch(data):
    x, y, points = data
    lengthscale, counts = torch.linspace(1, 3, 6), torch.randint(1, 4, (300,)).float()
    basis = Basis.around(x, lengthscale)
    evidence, ratio = Evidence.of(basis(x), y[:, None], counts), 0.05 / 1.5
    mean, variance = reference_posterior(x, y, lengthscale, 1.5, 0.05 / counts, points)

    assert_close(basis.mean(evidence.coefficients(ratio)[:, 0])(points), mean, atol=2e-3, rtol=0)
    features = basis(points)
    explained = ((features @ evidence.explained(ratio)) * features).sum(1)
    assert_close(1.5 * (1 - explained), variance, atol=2e-3, rtol=0)


def test_the_fitted_kernel_finds_the_noise_and_the_inputs_that_matter(data):
    x, y, _ = data
    fit = fit_kernel(x[:150], y[:150], torch.ones(150), torch.arange(6))
    assert fit.lengthscale[0] < fit.lengthscale[2:].min() / 3
    assert 0.004 < fit.noise < 0.025


def test_a_function_with_trends_has_the_gradient_of_its_values(data):
    x, y, points = data
    residual = PosteriorMean(x / 2, y / 10, torch.tensor(2.0))
    function = Function((Trend.dense(x, 3, [8, 8], smooth=True),), (0.7,), residual)
    value, gradient = function.with_gradient(points)
    direction = torch.nn.functional.normalize(torch.randn_like(points), dim=1)
    difference = (function(points + 0.01 * direction) - function(points - 0.01 * direction)) / 0.02
    assert_close(value, function(points))
    assert_close((gradient * direction).sum(1), difference, atol=1e-3, rtol=0)


def test_a_mirrored_trend_gives_both_strands_one_value():
    torch.manual_seed(0)
    letters = torch.randint(4, (20, 9))
    x, complement = (torch.eye(4)[each].flatten(1) for each in (letters, 3 - letters.flip(1)))
    trend = Trend.convolutional(x, 2, 8, Windows(0, 36, 4, 4, mirrored=True), additive=False)
    assert_close(trend(x), trend(complement))
    assert trend(x).std() > 1e-3
