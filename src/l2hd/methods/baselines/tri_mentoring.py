"""Tri-mentoring (Chen et al., 2023).

Each design climbs its own copies of three proxies. These vote on how to rank the design's
neighbours, and a proxy that is outvoted is trained towards the majority.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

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
from l2hd.methods.interface import Method, Request
from l2hd.progress import track


@dataclass(frozen=True)
class Settings(ProxyTraining):
    """`together` designs are handled at once, which trades memory for speed."""

    ascent_steps_numbers: int = 200
    ascent_steps_classes: int = 100
    neighbours: int = 10
    neighbour_sd: float = 0.1
    mentor_every: int = 1
    mentoring_rate: float = 1e-3
    label_rate: float = 0.1
    together: int = 1


def predict(proxies: MLPs, copies: Sequence[Tensor], x: Tensor) -> Tensor:
    """For x (designs × rows × d), each design's own proxies give (designs × 3 × rows)."""
    return proxies(x.repeat_interleave(PROXIES, 0), copies).view(len(x), PROXIES, -1)


def vote(margins: Tensor) -> tuple[Tensor, Tensor]:
    """For margins (designs × 3 × pairs): the majority's labels, and who was outvoted."""
    votes = margins > 0
    majority = (2 * votes.sum(1, keepdim=True) > PROXIES).expand_as(votes)
    return majority.to(margins.dtype), votes != majority


def mentor(
    proxies: MLPs, copies: list[Tensor], x: Tensor, data: Dataset, settings: Settings
) -> list[Tensor]:
    noise = torch.randn(len(x), settings.neighbours, data.width, device=x.device)
    scores = predict(proxies, copies, x[:, None] + settings.neighbour_sd * noise)
    first, second = torch.triu_indices(settings.neighbours, settings.neighbours, 1, device=x.device)
    margins = scores[..., first] - scores[..., second]
    labels, outvoted = vote(margins)
    if not outvoted.any():
        return copies
    share = outvoted / outvoted.sum(-1, keepdim=True).clamp(min=1)

    def loss(targets: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(margins, targets, share, reduction="sum")

    trial = stepped(copies, loss(labels.requires_grad_()), settings.mentoring_rate, simulate=True)
    error = offline_error(proxies, trial, data, settings.offline_rows)
    (gradient,) = torch.autograd.grad(error, labels, retain_graph=True)
    soft_labels = (labels.detach() - settings.label_rate * gradient).clamp(0, 1)
    return stepped(copies, loss(soft_labels), settings.mentoring_rate, simulate=False)


def climb(proxies: MLPs, starts: Tensor, data: Dataset, settings: Settings) -> Tensor:
    """The iterates (steps × designs × d)."""
    copies = [w.detach().repeat(len(starts), 1, 1).requires_grad_() for w in proxies.weights]
    ascent, path = AdamAscent(starts[:, None], settings.ascent_rates(data)), []
    steps = data.by_column(settings.ascent_steps_numbers, settings.ascent_steps_classes)
    for step in range(int(steps.max())):
        if step % settings.mentor_every == 0:
            copies = mentor(proxies, copies, ascent.x[:, 0], data, settings)
        path.append(ascent.step(partial(predict, proxies, copies))[:, 0])
    return torch.stack(path)


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    proxies = fit_proxies(data, settings)
    groups = track(data.x[data.top(request.n)].split(settings.together), "Mentoring")
    paths = torch.cat([climb(proxies, starts, data, settings) for starts in groups], dim=1)
    return last_first(list(paths), request)


METHOD = Method(
    propose,
    Settings(
        hidden=128,
        steps=4000,
        epochs=20,
        learning_rate=3e-3,
        offline_rows=32,
        mentor_every=5,
        mentoring_rate=5e-3,
        together=16,
    ),
    Settings(),
)
