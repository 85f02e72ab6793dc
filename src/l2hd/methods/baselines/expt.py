"""Experiment pretrained transformers (Nguyen, Agrawal and Grover, 2023).

On random functions of the unlabelled designs, a transformer learns to read a few scored examples
and to produce designs with a given score. The real scores are only ever its context.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.distributions import kl_from_standard
from l2hd.methods.baselines.parts.networks import ConditionedMLP
from l2hd.methods.baselines.parts.training import Training
from l2hd.methods.interface import Method, Request
from l2hd.methods.runtime import device
from l2hd.progress import track

LENGTH_SCALES = (5.0, 10.0)
VARIANCES = (1.0, 10.0)
# Gradients are added up over groups of functions, to bound the memory.
FUNCTIONS_AT_ONCE = 8


@dataclass(frozen=True)
class Settings(Training):
    """A batch is of synthetic functions; `hidden` is the width of the VAE."""

    hidden: int = 512
    batch: int = 128
    learning_rate: float = 5e-4
    steps: int | None = 10_000
    warmup: float = 0.1
    cosine_span: float | None = 1.5
    context: int = 100
    targets: int = 128
    input_noise: float = 0.1
    width: int = 128
    layers: int = 4
    heads: int = 4
    feed_forward: int = 512
    dropout: float = 0.1
    latent: int = 32
    latent_draws: int = 10
    decoder_sd: float = 0.5
    max_context: int = 2000
    standardise: bool = False


def synthetic_functions(designs: Tensor, count: int, settings: Settings) -> tuple[Tensor, Tensor]:
    """Points near the designs (count × points × d), scored by draws from RBF GP priors."""
    points = settings.context + settings.targets
    x = designs[torch.randint(len(designs), (count, points), device=designs.device)]
    x = x + settings.input_noise * torch.randn_like(x)
    scaled = (x / torch.empty_like(x[:, :1]).uniform_(*LENGTH_SCALES)).double()
    covariance = (-torch.cdist(scaled, scaled).square() / 2).exp()
    covariance.diagonal(dim1=1, dim2=2).add_(1e-6)
    y = (torch.linalg.cholesky(covariance) @ torch.randn_like(scaled[..., :1])).float()
    if settings.standardise:
        return x, (y - y.mean(1, keepdim=True)) / y.std(1, keepdim=True)
    return x, y * torch.empty_like(y[:, :1]).uniform_(*VARIANCES).sqrt()


class InverseModel(nn.Module):
    def __init__(self, d: int, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.embed_context, self.embed_target = nn.Linear(d + 1, width), nn.Linear(1, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width,
                settings.heads,
                settings.feed_forward,
                settings.dropout,
                "gelu",
                batch_first=True,
            )
            for _ in range(settings.layers)
        )
        self.recognition = ConditionedMLP(d, width, settings.hidden, 2 * settings.latent, 0.0)
        self.generation = ConditionedMLP(settings.latent, width, settings.hidden, d, 0.0)
        self.to(device())

    def read(self, x: Tensor, y: Tensor, wanted: Tensor) -> Tensor:
        """One vector for each wanted score. Every token attends to the context (x, y) alone."""
        context = self.embed_context(torch.cat([x, y], -1))
        tokens = torch.cat([context, self.embed_target(wanted)], 1)
        mask = tokens.new_zeros(tokens.shape[1], tokens.shape[1])
        mask[:, x.shape[1] :] = -math.inf
        for layer in self.layers:
            tokens = layer(tokens, mask)
        return tokens[:, x.shape[1] :]

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        context, draws = self.settings.context, self.settings.latent_draws
        h, targets = self.read(x[:, :context], y[:, :context], y[:, context:]), x[:, context:]
        mean, log_sd = self.recognition(targets, h).chunk(2, -1)
        z = mean + log_sd.exp() * torch.randn(draws, *mean.shape, device=x.device)
        errors = (
            self.generation(z, h.expand(draws, *h.shape)) - targets
        ) / self.settings.decoder_sd
        return errors.square().mean() / 2 + kl_from_standard(mean, log_sd.exp()).mean()


def pretrain(designs: Tensor, settings: Settings) -> InverseModel:
    model = InverseModel(designs.shape[1], settings)
    optimiser = torch.optim.AdamW(
        model.parameters(), betas=(0.9, 0.99), weight_decay=1e-5, fused=True
    )
    steps = settings.step_count(len(designs))
    for step in track(range(steps), "Pretraining"):
        optimiser.zero_grad()
        for done in range(0, settings.batch, FUNCTIONS_AT_ONCE):
            count = min(FUNCTIONS_AT_ONCE, settings.batch - done)
            loss = model.loss(*synthetic_functions(designs, count, settings))
            (loss * count / settings.batch).backward()
        optimiser.param_groups[0]["lr"] = settings.rate_at((step + 1) / steps)
        optimiser.step()
    return model.eval().requires_grad_(False)


@on_tensors(keep_unlabelled=True)
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    model = pretrain(torch.cat([data.x, data.unlabelled]), settings)
    # Attention is quadratic, so a large context is thinned evenly by rank.
    stride = math.ceil(len(data.x) / settings.max_context)
    x, y = data.x[None, ::stride], data.y[None, ::stride, None]
    h = model.read(x, y, wanted=y[:, :1])[0]
    z = torch.randn(request.pool, settings.latent, device=h.device)
    return model.generation(z, h.expand(request.pool, -1))


METHOD = Method(
    propose,
    Settings(
        hidden=96,
        batch=4,
        steps=1500,
        learning_rate=2e-3,
        cosine_span=1.0,
        context=64,
        targets=48,
        width=64,
        layers=1,
        feed_forward=128,
        dropout=0.0,
        latent_draws=1,
        standardise=True,
    ),
    Settings(),
)
