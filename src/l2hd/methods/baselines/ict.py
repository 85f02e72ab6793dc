"""Importance-aware co-teaching (Yuan et al., 2023).

Along one ascent path, each of three proxies in turn labels nearby designs for the other two. These
pick for each other the labels to learn from, and weigh them by their effect on the offline error.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from l2hd.methods.baselines.parts.ascent import AdamAscent, last_first
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.proxies import (
    PROXIES,
    ProxyTraining,
    fit_proxies,
    offline_error,
    stepped,
)
from l2hd.methods.baselines.parts.training import adam, descend
from l2hd.methods.interface import Method, Request
from l2hd.progress import track

MAX_WEIGHT_GRADIENT = 0.2


@dataclass(frozen=True)
class Settings(ProxyTraining):
    iterations: int = 100
    neighbours: int = 128
    neighbour_sd: float = 0.1
    kept: int = 8
    beta: float = 0.3
    teaching_rate: float = 1e-3
    ascent_steps: int = 100


def exchange(errors: Tensor, kept: int) -> Tensor:
    """For two students' errors (2 × neighbours), the rows that the *other* one fits best."""
    return errors.argsort(dim=1, stable=True)[:, :kept].flip(0)


def importance(
    proxies: MLPs, student: Sequence[Tensor], errors: Tensor, data: Dataset, settings: Settings
) -> Tensor:
    """Weights above 1 for the pseudo-labels whose simulated step lowers the offline error."""
    weights = torch.ones_like(errors, requires_grad=True)
    trial = stepped(student, (weights * errors).mean(), settings.teaching_rate, simulate=True)
    error = offline_error(proxies, trial, data, settings.offline_rows)
    (gradient,) = torch.autograd.grad(error, weights, retain_graph=True)
    gradient = gradient / gradient.abs().sum().clamp(min=1e-30)
    return (1 - settings.beta * gradient.clamp(-MAX_WEIGHT_GRADIENT, MAX_WEIGHT_GRADIENT)).clamp(
        0, 2
    )


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    proxies = fit_proxies(data, settings)
    # Views of the proxies' weights, so that each proxy can have an optimiser of its own.
    members = [
        [w.detach()[i : i + 1].requires_grad_() for w in proxies.weights] for i in range(PROXIES)
    ]
    optimisers = [adam(member, settings.teaching_rate) for member in members]
    scout = AdamAscent(data.x[:1], settings.ascent_rates(data))
    for _ in track(range(settings.iterations), "Co-teaching"):
        noise = torch.randn(settings.neighbours, data.width, device=data.x.device)
        x = scout.step(proxies) + settings.neighbour_sd * noise
        for students in map(list, itertools.combinations(range(PROXIES), 2)):
            with torch.no_grad():
                predicted = proxies(x)[..., 0]
                (labels,) = (predicted[i] for i in range(PROXIES) if i not in students)
                lessons = exchange((predicted[students] - labels).square(), settings.kept)
            for student, rows in zip(students, lessons, strict=True):
                errors = (proxies(x[rows], members[student]).flatten() - labels[rows]).square()
                weights = importance(proxies, members[student], errors, data, settings)
                descend(optimisers[student], (weights * errors).mean())
    ascent = AdamAscent(data.x[data.top(request.n)], settings.ascent_rates(data))
    path = [ascent.step(proxies) for _ in track(range(settings.ascent_steps), "Ascending")]
    return last_first(path, request)


# The teaching rate stays a hundredth of the training rate; faster teaching spoils the proxies.
METHOD = Method(
    propose,
    Settings(
        hidden=128, steps=4000, epochs=20, learning_rate=3e-3, offline_rows=512, teaching_rate=3e-5
    ),
    Settings(),
)
