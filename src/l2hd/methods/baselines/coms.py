"""Conservative objective models (Trabucco et al., 2021).

The surrogate is trained to think little of the designs that ascent on it finds.
"""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from l2hd.methods.baselines.parts.ascent import last_first, plain_ascent
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.networks import MLPs
from l2hd.methods.baselines.parts.training import Training, adam, batches, descend
from l2hd.methods.interface import Method, Request


@dataclass(frozen=True)
class Settings(Training):
    """In training, `adversaries` rows of a batch ascend, and serve for `adversary_every` steps."""

    hidden: int = 2048
    batch: int = 128
    learning_rate: float = 3e-4
    epochs: int = 50
    ascent_steps: int = 50
    ascent_rate_numbers: float = 0.05
    ascent_rate_classes: float = 2.0
    adversaries: int = 128
    adversary_every: int = 1
    gap_numbers: float = 0.5
    gap_classes: float = 2.0
    alpha: float = 0.1
    alpha_rate: float = 0.01

    def ascent_rates(self, data: Dataset) -> Tensor:
        return data.by_column(self.ascent_rate_numbers, self.ascent_rate_classes)


def fit_conservative(data: Dataset, settings: Settings) -> MLPs:
    """Minimise MSE + α·gap, where α grows while gap = mean(f(x⁻) − f(x)) exceeds its budget."""
    model = MLPs([data.width, settings.hidden, settings.hidden, 1], torch.relu)
    log_alpha = data.y.new_tensor(math.log(max(settings.alpha, 1e-30)), requires_grad=True)
    optimiser = adam(model.parameters(), settings.learning_rate)
    dual_optimiser = adam([log_alpha], settings.alpha_rate)
    budget = data.by_column(settings.gap_numbers, settings.gap_classes).mean()
    rates, steps = (
        settings.ascent_rates(data),
        batches(len(data.x), settings, "Training the surrogate"),
    )
    for step, (progress, batch) in enumerate(steps):
        x = data.x[batch]
        if step % settings.adversary_every == 0:
            starts = x[: settings.adversaries]
            adversaries = plain_ascent(model, starts, rates, range(settings.ascent_steps))[-1]
        real, adversarial = model(torch.cat([x, adversaries])).flatten().tensor_split([len(x)])
        gap = adversarial.mean() - real.mean()
        loss = (real - data.y[batch]).square().mean() + log_alpha.detach().exp() * gap
        descend(optimiser, loss, settings.rate_at(progress))
        descend(dual_optimiser, log_alpha.exp() * (budget - gap.detach()))
    return model


@on_tensors()
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    # The published rate for sequences is in plain logits, so their z-scoring is undone.
    is_class = data.by_column(0, 1).bool()
    scale = data.x.new_tensor(data.encoder.scale).where(is_class, 1)
    shift = data.x.new_tensor(data.encoder.shift).where(is_class, 0)
    data = replace(data, x=data.x * scale + shift)
    model, starts = fit_conservative(data, settings), data.x[data.top(request.n)]
    path = plain_ascent(model, starts, settings.ascent_rates(data), range(settings.ascent_steps))
    return (last_first(path, request) - shift) / scale


METHOD = Method(
    propose,
    Settings(hidden=256, steps=2200, learning_rate=1e-3, adversaries=32, adversary_every=5),
    Settings(),
)
