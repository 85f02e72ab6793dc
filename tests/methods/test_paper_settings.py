"""The paper's pairs, made with every shortcut, against the plain computation."""

from dataclasses import replace
from pathlib import Path

import gpytorch
import numpy as np
import pytest
import torch
import yaml

from l2hd.methods import stages
from l2hd.methods.settings import Settings
from l2hd.space import Number, Sequence, Space

PAPER_FILE = Path(__file__).parents[2] / "conf" / "paper" / "parameters_l2hd.yml"


def paper(**changes):
    groups = yaml.safe_load(PAPER_FILE.read_text()) | {"surrogate": {"trend_steps": 0}}
    return Settings(
        **{
            name: replace(getattr(Settings(), name), **values | changes.get(name, {}))
            for name, values in groups.items()
        }
    )


def plain_ends(x, y, starts, lengthscale, variance, rate):
    kernel = gpytorch.kernels.RBFKernel().double().initialize(lengthscale=lengthscale)
    kernel.requires_grad_(False)
    weights = torch.linalg.solve(variance * kernel(x).to_dense() + 0.01 * torch.eye(len(x)), y)
    for _ in range(100):
        starts = starts.detach().requires_grad_()
        values = variance * kernel(starts, x).to_dense() @ weights
        starts = starts + rate * torch.autograd.grad(values.sum(), starts)[0]
    return starts.detach(), variance * kernel(starts.detach(), x).to_dense() @ weights


@pytest.mark.parametrize(
    ("space", "rate"),
    [
        (Space((Sequence("dna", "ACGT", 8),)), 0.05),
        (Space((Sequence("fills_a_grid", "ACGT", 4),)), 0.05),
        (Space(tuple(Number(f"x{i}", 0, 1) for i in range(8))), 0.001),
    ],
)
def test_the_pairs_equal_those_from_autograd_through_gpytorch(measure, space, rate):
    data = measure(space, lambda codes: np.sin(3 * codes).sum(1), 400, noise=0.3)
    settings = paper(pairs={"starts": 24})
    problem = stages.encode(data, settings, 0)
    kernels = stages.sample_kernels(problem, None, settings, 0)
    pairs = stages.make_pairs(problem, None, kernels, settings, 0)
    assert pairs.x_high.shape == (800 * 24, problem.encoder.width)

    x, y = problem.x.double(), problem.y.double()
    starts = x[problem.ranking()[:24]]
    for draw in (0, 411):
        rows = slice(24 * draw, 24 * (draw + 1))
        for sign, ends, values in ((1, pairs.x_high, pairs.y_high), (-1, pairs.x_low, pairs.y_low)):
            exact, exact_values = plain_ends(x, y, starts, *kernels.iloc[draw], sign * rate)
            error = (ends[rows] - exact).norm(dim=1) / (exact - starts).norm(dim=1)
            assert error.quantile(0.9) < 0.02
            assert (values[rows] - exact_values).abs().median() < 0.01


def test_the_raw_samples_are_returned_and_follow_the_stated_maximum(measure):
    data = measure(Space((Number("a", -9, 9), Number("b", -9, 9))), lambda c: c.sum(1), 50)
    small = {"width": 16, "epochs": 2}
    settings = paper(kernels={"draws": 2}, bridge=small, adapt={"steps": 5})
    problem = stages.encode(data, settings, 0)
    kernels = stages.sample_kernels(problem, None, settings, 0)
    bridge = stages.train_bridge(
        stages.make_pairs(problem, None, kernels, settings, 0), settings, 0
    )
    samples = stages.adapt(problem, bridge, settings, 0, stated_maximum=18.0)
    assert not samples.equals(stages.adapt(problem, bridge, settings, 0, stated_maximum=30.0))

    batch = stages.select(problem, stages.fit_surrogate(problem, settings, 0), samples, settings, 0)
    assert len(samples) == 128
    assert sorted(batch.designs.a) == sorted(samples.a)


def test_each_set_of_rows_gives_the_same_pairs_with_and_without_interpolation(measure):
    data = measure(Space((Sequence("dna", "ACGT", 8),)), lambda c: c.sum(1), 600, noise=3)

    def climbed(**kernels):
        kernels = {"draws": 40, "rows": 300, "row_sets": 4} | kernels
        settings = paper(kernels=kernels, pairs={"starts": 96})
        problem = stages.encode(data, settings, 0)
        draws = stages.sample_kernels(problem, None, settings, 0)
        ends = stages.make_pairs(problem, None, draws, settings, 0).x_high.view(40, 96, -1)
        return ends - problem.x[problem.ranking()[:96]]

    exact, fast = climbed(tolerance=0), climbed()
    assert ((fast - exact).norm(dim=2) / exact.norm(dim=2)).quantile(0.9) < 0.02
    assert fast.std(0).mean() > 2 * climbed(row_sets=1).std(0).mean()
