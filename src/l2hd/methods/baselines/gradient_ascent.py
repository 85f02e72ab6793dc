"""Gradient ascent on one fitted network (Trabucco et al., "Design-Bench", 2022)."""

from dataclasses import dataclass

from torch import Tensor

from l2hd.methods.baselines.parts.ascent import last_first, plain_ascent
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.ensemble import EnsembleTraining, fit_ensemble
from l2hd.methods.interface import Method, Request
from l2hd.progress import track


@dataclass(frozen=True)
class Settings(EnsembleTraining):
    members: int = 1
    layers: int = 2
    hidden: int = 2048
    batch: int = 128
    learning_rate: float = 3e-4
    ascent_steps: int = 200
    ascent_rate: float = 0.01


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    surrogate = fit_ensemble(data, settings)
    steps = track(range(settings.ascent_steps), "Ascending")
    path = plain_ascent(surrogate.mean, data.x[data.top(request.n)], settings.ascent_rate, steps)
    return last_first(path, request)


METHOD = Method(propose, Settings(hidden=512, steps=3000, learning_rate=1e-3), Settings())
