"""Bayesian optimisation of an ensemble by batch expected improvement (Wilson et al., 2017)."""

import logging
import warnings
from dataclasses import dataclass

import torch
from botorch.acquisition import qExpectedImprovement
from botorch.exceptions import BotorchError, BotorchWarning
from botorch.models import SingleTaskGP
from botorch.models.utils.gpytorch_modules import get_matern_kernel_with_gamma_prior
from botorch.optim import optimize_acqf
from botorch.optim.fit import fit_gpytorch_mll_scipy
from botorch.sampling import SobolQMCNormalSampler
from gpytorch.kernels import Kernel
from gpytorch.mlls import ExactMarginalLogLikelihood
from linear_operator.utils.errors import NanError, NotPSDError
from linear_operator.utils.warnings import NumericalWarning
from torch import Tensor

from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.ensemble import EnsembleTraining, fit_ensemble
from l2hd.methods.interface import Method, Request
from l2hd.progress import track

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings(EnsembleTraining):
    initial_rows: int = 500
    noise: float = 0.1
    rounds: int = 10
    q: int = 32
    normal_draws: int = 128
    raw_samples: int = 128
    restarts: int = 10
    search_iterations: int = 200
    fit_iterations: int = 15_000


def next_batch(x: Tensor, y: Tensor, kernel: Kernel, box: Tensor, settings: Settings) -> Tensor:
    """Refit `kernel` in place, then choose q points jointly inside `box`."""
    noise = torch.full_like(y[:, None], settings.noise**2)
    gp = SingleTaskGP(x, y[:, None], noise, covar_module=kernel, outcome_transform=None)
    likelihood = ExactMarginalLogLikelihood(gp.likelihood, gp).train()
    fit_gpytorch_mll_scipy(likelihood, options={"maxiter": settings.fit_iterations})
    sampler = SobolQMCNormalSampler(torch.Size([settings.normal_draws]))
    batch, _ = optimize_acqf(
        qExpectedImprovement(gp.eval(), y.max(), sampler),
        box,
        settings.q,
        settings.restarts,
        max(settings.raw_samples, settings.restarts),
        options={"maxiter": settings.search_iterations},
        retry_on_optimization_warning=False,
    )
    return batch.detach()


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    surrogate = fit_ensemble(data, settings)
    x, y = data.x[: settings.initial_rows].double(), data.y[: settings.initial_rows].double()
    box = torch.stack(data.x.aminmax(dim=0)).double()
    kernel = get_matern_kernel_with_gamma_prior(data.width)
    with warnings.catch_warnings():
        # BoTorch advises against the published choices: plain qEI, and inputs as z-scores.
        warnings.simplefilter("ignore", BotorchWarning)
        warnings.simplefilter("ignore", NumericalWarning)
        for _ in track(range(settings.rounds), "Optimising"):
            try:
                batch = next_batch(x, y, kernel, box, settings)
            except (BotorchError, NanError, NotPSDError) as error:
                logger.warning("BO-qEI stops early: %s", error)
                break
            labels = surrogate.mean(batch.float()).double()
            x = torch.cat([x, batch])
            y = torch.cat([y, labels + settings.noise * torch.randn_like(labels)])
    order = y.argsort(descending=True, stable=True)
    return x[order[torch.arange(max(len(x), request.n)) % len(x)]].float()


METHOD = Method(
    propose,
    Settings(
        steps=4000,
        initial_rows=200,
        raw_samples=32,
        restarts=2,
        search_iterations=25,
        fit_iterations=8,
    ),
    Settings(),
)
