"""CMA-ES on a fitted ensemble, one search from each of the best designs (Hansen, 2006)."""

from dataclasses import dataclass

import cma
import numpy as np
import torch
from torch import Tensor

from l2hd.methods.baselines.parts.ascent import Objective, last_first
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.ensemble import EnsembleTraining, fit_ensemble
from l2hd.methods.interface import Method, Request
from l2hd.progress import track


@dataclass(frozen=True)
class Settings(EnsembleTraining):
    """Designs wider than `full_covariance_width` adapt a diagonal covariance only."""

    generations: int = 100
    sigma: float = 0.5
    full_covariance_width: int | None = None


def evolve(objective: Objective, start: Tensor, settings: Settings) -> Tensor:
    """The best point evaluated so far, after each generation."""
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    width = len(start)
    options = {
        "CMA_diagonal": width > (settings.full_covariance_width or width),
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": np.nan,  # Leaves NumPy's global generator alone.
        "signals_filename": "",
        "verbose": -9,
    }
    # The package does not support one dimension, so a second, unused one is added.
    search = cma.CMAEvolutionStrategy(
        np.resize(start.tolist(), max(2, width)), settings.sigma, options
    )
    best = []
    for generation in range(settings.generations):
        if not (generation and search.stop()):
            population = search.ask()
            scores = objective(start.new_tensor(np.array(population)[:, :width]))
            search.tell(population, scores.neg().tolist())
        best.append(search.best.x[:width])
    return start.new_tensor(np.array(best))


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    surrogate = fit_ensemble(data, settings)
    starts = track(data.x[data.top(request.n)].unbind(), "Evolving")
    paths = torch.stack([evolve(surrogate.mean, start, settings) for start in starts], dim=1)
    return last_first(list(paths), request)


METHOD = Method(
    propose, Settings(steps=4000, generations=50, full_covariance_width=100), Settings()
)
