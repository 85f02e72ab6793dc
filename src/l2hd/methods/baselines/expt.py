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
    """A batch is of synthetic functions; `hidden` is the width of the VAE.

    The last three settings are not in the published method. They let a short pretraining learn to
    read its context: z-scored synthetic functions, a first attention layer that already compares
    scores, and a least-squares guess at the design, which leaves the VAE the remainder.
    """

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
    vae_layers: int = 3
    latent: int = 32
    latent_draws: int = 10
    decoder_sd: float = 0.5
    max_context: int = 2000
    standardise: bool = False
    aligned_start: bool = False
    residual_vae: bool = False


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


class Layer(nn.Module):
    """A post-norm transformer layer whose tokens attend to the context alone."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width, dropout = settings.width, settings.dropout
        self.attention = nn.MultiheadAttention(width, settings.heads, dropout, batch_first=True)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, settings.feed_forward),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(settings.feed_forward, width),
        )
        self.dropout = nn.Dropout(dropout)
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])

    def forward(self, tokens: Tensor, context: Tensor) -> Tensor:
        attended, _ = self.attention(tokens, context, context, need_weights=False)
        tokens = self.norms[0](tokens + self.dropout(attended))
        return self.norms[1](tokens + self.dropout(self.feed_forward(tokens)))


class InverseModel(nn.Module):
    def __init__(self, d: int, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.embed_context, self.embed_target = nn.Linear(d + 1, width), nn.Linear(1, width)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        hidden = [settings.hidden] * settings.vae_layers
        self.recognition = ConditionedMLP([d, *hidden, 2 * settings.latent], width, 0.0)
        self.generation = ConditionedMLP([settings.latent, *hidden, d], width, 0.0)
        self.guess = nn.Linear(width, d) if settings.residual_vae else None
        if settings.aligned_start:
            self._align()
        self.to(device())

    @torch.no_grad()
    def _align(self) -> None:
        """Start with targets attending to the context points whose scores are like their own."""
        self.embed_context.weight[:, -1:] = self.embed_target.weight
        self.embed_target.bias.zero_()
        attention = self.layers[0].get_submodule("attention")
        query, key, value = attention.get_parameter("in_proj_weight").chunk(3)
        key.copy_(query.div_(2))
        # What is attended to passes through unmixed, and loud enough to be noticed.
        attention.get_parameter("out_proj.weight").copy_(3 * nn.init.orthogonal_(value).T)
        self.embed_context.weight[:, :-1] *= 2

    def read(self, x: Tensor, y: Tensor, wanted: Tensor) -> Tensor:
        """One vector for each wanted score. Every token attends to the context (x, y) alone."""
        context = self.embed_context(torch.cat([x, y], -1))
        tokens = torch.cat([context, self.embed_target(wanted)], 1)
        for layer in self.layers[:-1]:
            tokens = layer(tokens, tokens[:, : x.shape[1]])
        return self.layers[-1](tokens[:, x.shape[1] :], tokens[:, : x.shape[1]])

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        context, draws = self.settings.context, self.settings.latent_draws
        h, targets = self.read(x[:, :context], y[:, :context], y[:, context:]), x[:, context:]
        if self.guess:
            targets = targets - self.guess(h)
            h = h.detach()
        guess_loss, targets = targets.square().mean(), targets.detach()
        mean, log_sd = self.recognition(targets, h).chunk(2, -1)
        z = mean + log_sd.exp() * torch.randn(draws, *mean.shape, device=x.device)
        errors = self.generation(z, h.expand(draws, *h.shape)) - targets
        nll = (errors / self.settings.decoder_sd).square().mean() / 2
        return guess_loss + nll + kl_from_standard(mean, log_sd.exp()).mean()

    def sample(self, h: Tensor, n: int) -> Tensor:
        z = torch.randn(n, self.settings.latent, device=h.device)
        return self.generation(z, h.expand(n, -1)) + (self.guess(h) if self.guess else 0)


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
    return model.sample(h, request.pool)


METHOD = Method(
    propose,
    Settings(
        hidden=128,
        vae_layers=1,
        batch=4,
        steps=1600,
        learning_rate=5e-3,
        cosine_span=1.0,
        targets=48,
        width=64,
        layers=1,
        feed_forward=128,
        dropout=0.0,
        latent_draws=1,
        standardise=True,
        aligned_start=True,
        residual_vae=True,
        heads=1,
    ),
    Settings(),
)
