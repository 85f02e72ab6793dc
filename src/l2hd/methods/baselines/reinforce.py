"""A policy over designs, trained by REINFORCE on a fitted ensemble (Williams, 1992)."""

from dataclasses import dataclass

from torch import Tensor

from l2hd.methods.baselines.parts.ascent import Objective, last_first
from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.distributions import Factorised, map_classes
from l2hd.methods.baselines.parts.ensemble import EnsembleTraining, fit_ensemble
from l2hd.methods.baselines.parts.training import adam, descend
from l2hd.methods.interface import Method, Request
from l2hd.progress import track


@dataclass(frozen=True)
class Settings(EnsembleTraining):
    iterations: int = 200
    policy_rate: float = 0.01
    policy_sd: float = 0.1
    samples_numbers: int = 2048
    samples_classes: int = 256


def train_policy(reward: Objective, data: Dataset, settings: Settings, n: int) -> list[Tensor]:
    """`n` fresh samples after each iteration. The reward is never differentiated."""
    average = data.x[data.top(n)].mean(0)
    location = map_classes(data.encoder, average, lambda share: share.clamp(min=1e-30).log())
    optimiser = adam([location.requires_grad_()], settings.policy_rate)
    samples = int(data.by_column(settings.samples_numbers, settings.samples_classes).max())

    def policy(count: int) -> Factorised:
        sd = location.new_tensor(settings.policy_sd)
        return Factorised(data.encoder, location.expand(count, -1), sd)

    path = []
    for _ in track(range(settings.iterations), "Training the policy"):
        x = policy(samples).sample()
        rewards = reward(x)
        advantage = (rewards - rewards.mean()) / (rewards.std(correction=0) + 1e-6)
        descend(optimiser, -(advantage * policy(1).log_prob(x)).mean())
        path.append(policy(n).sample())
    return path


@on_tensors("onehot")
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    surrogate = fit_ensemble(data, settings)
    return last_first(train_policy(surrogate.mean, data, settings, request.n), request)


METHOD = Method(propose, Settings(steps=4000, samples_numbers=1024), Settings())
