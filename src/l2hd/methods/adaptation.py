"""The bridge as a stage: trained on the pairs, then run from the best offline designs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from l2hd.bridge import sampler, training
from l2hd.bridge.network import BayesNetwork, Network, PlainNetwork
from l2hd.errors import L2HDError, require
from l2hd.methods.pairs import Pairs, Starts
from l2hd.methods.problem import Problem
from l2hd.methods.runtime import device, moved, threads_for
from l2hd.methods.settings import BridgeSettings, Settings
from l2hd.progress import track

LEAST_PER_CANDIDATE, MOST_PER_CANDIDATE = 8, 256
MAX_SAMPLED_VALUES = 4_000_000
LEAST_TRUST = 0.3
CHUNK_VALUES = 1_000_000


@dataclass(frozen=True)
class Bridge:
    """`high_scores` are the 0th … 100th percentiles of the pairs' high scores."""

    network: Network
    losses: tuple[float, ...]
    high_scores: np.ndarray
    condition_scale: float

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"epoch": range(1, len(self.losses) + 1), "loss": self.losses})


def train(pairs: Pairs, settings: BridgeSettings) -> Bridge:
    x_0, x_T = pairs.x_high.to(device()), pairs.x_low.to(device())
    condition = torch.stack([pairs.y_high, pairs.y_low], 1).to(device())
    hidden = [settings.width] * settings.hidden_layers
    network: Network
    if settings.network == "plain":
        network, scale = PlainNetwork.create(x_0, hidden), 1.0
    else:
        network = BayesNetwork.create(x_0 - x_T, hidden, pairs.layout)
        scale = float(condition.square().mean().sqrt()) / 2 or 1.0
    recipe = training.Recipe(
        settings.epochs,
        settings.epoch_steps,
        settings.batch_size,
        settings.learning_rate,
        settings.condition_dropout,
        settings.plateau,
    )
    with threads_for(settings.width * max(settings.width, x_0.shape[1])):
        losses = training.train(network, x_0, x_T, condition / scale, recipe)
    require(np.isfinite(losses).all(), "The bridge's loss diverged. Lower bridge.learning_rate.")
    return Bridge(network, losses, np.percentile(pairs.y_high.cpu().numpy(), range(101)), scale)


def adapt(
    problem: Problem,
    bridge: Bridge,
    starts: Starts,
    settings: Settings,
    rng: np.random.Generator,
    stated_maximum: float | None = None,
) -> np.ndarray:
    """Codes of the samples. The first n are the plain answer; the rest are spread more widely."""
    options, n, encoder = settings.adapt, settings.select.n, problem.encoder
    count = _sample_count(settings, encoder.width)
    if options.use_oracle_maximum:
        if stated_maximum is None:
            raise L2HDError("adapt.use_oracle_maximum needs a benchmark task.")
        wanted = np.full(count, options.alpha * problem.score_scale.to_y(stated_maximum))
    else:
        wanted = bridge.high_scores[rng.integers(round(100 * options.quantile), 101, count)]
    high = torch.from_numpy(wanted).float()

    network, trust = moved(bridge.network, device()), torch.ones(count, 1)
    if isinstance(network, BayesNetwork):
        trust[n:] = LEAST_TRUST ** torch.rand(count - n, 1)
    chunks = torch.arange(count).split(max(1, min(2048, CHUNK_VALUES // encoder.width)))
    codes = []
    for chunk in track(chunks, "Sampling"):
        low = starts.rows(chunk)
        condition = torch.stack([high[chunk], low.y], 1) / bridge.condition_scale
        x_T, asked, weight = moved((low.x, condition, trust[chunk]), device())
        x_0 = sampler.sample(
            network, x_T, asked, options.steps, options.eta, options.guidance, weight
        )
        require(x_0.isfinite().all(), "The bridge's samples diverged. Try adapt.guidance=0.")
        codes.append(encoder.decode(x_0))
    return problem.space.repair(np.vstack(codes), rng)


def _sample_count(settings: Settings, width: int) -> int:
    """`adapt.samples`, but fewer for a small batch or a wide design, and more for a large batch."""
    n = settings.select.n
    most = min(settings.adapt.samples, MOST_PER_CANDIDATE * max(n, 16), MAX_SAMPLED_VALUES // width)
    return max(most, n * (LEAST_PER_CANDIDATE if settings.select.enabled else 1))
