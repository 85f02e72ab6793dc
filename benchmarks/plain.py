"""The baseline of the speed ratios: L2HD's pairs in plain GPyTorch and autograd.

One synthetic function on 15,000 TFBind8 rows is timed. The paper's protocol needs 800 of them, and
the bridge's training on top, which is left out in the baseline's favour.
"""

import time

import gpytorch
import numpy as np
import torch

from l2hd.methods.problem import prepare
from l2hd.methods.settings import EncodingSettings
from l2hd.tasks import load_task

FUNCTIONS, ROWS, STARTS, STEPS = 800, 15_000, 1024, 100
LENGTHSCALE, VARIANCE, NOISE, STEP_SIZE = 6.25, 6.25, 0.01, 0.05


def protocol_seconds() -> float:
    settings = EncodingSettings(form="logit", merge_replicates=False, unskew=False)
    problem = prepare(load_task("tfbind8", 0).data, settings, np.random.default_rng(0))
    rows = torch.randperm(len(problem.x), generator=torch.Generator().manual_seed(0))[:ROWS]
    x, y = problem.x[rows], problem.y[rows]
    points = problem.x[problem.ranking()[:STARTS]].repeat(2, 1)
    rate = torch.tensor([-STEP_SIZE, STEP_SIZE]).repeat_interleave(STARTS)[:, None]

    start = time.perf_counter()
    kernel = gpytorch.kernels.RBFKernel().initialize(lengthscale=LENGTHSCALE).requires_grad_(False)
    covariance = VARIANCE * kernel.forward(x, x)
    covariance.diagonal().add_(NOISE)
    weights = torch.cholesky_solve(y[:, None], torch.linalg.cholesky(covariance))
    del covariance
    for _ in range(STEPS):
        points = points.detach().requires_grad_()
        values = VARIANCE * kernel.forward(points, x) @ weights
        points = points + rate * torch.autograd.grad(values.sum(), points)[0]
    return FUNCTIONS * (time.perf_counter() - start)


if __name__ == "__main__":
    print(protocol_seconds())
