"""Model inversion networks (Kumar and Levine, 2020).

A conditional Wasserstein GAN learns to map a score to designs, and is asked for the best score.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from l2hd.methods.baselines.parts.dataset import Dataset, on_tensors
from l2hd.methods.baselines.parts.distributions import gumbel_like, map_classes
from l2hd.methods.baselines.parts.networks import ConditionedMLP
from l2hd.methods.baselines.parts.score_weights import score_weights
from l2hd.methods.baselines.parts.training import Training, adam, batches, descend
from l2hd.methods.interface import Method, Request
from l2hd.methods.runtime import device

BETAS = (0.0, 0.9)
LABEL_SMOOTHING = 0.01


@dataclass(frozen=True)
class Settings(Training):
    """A step is one of the critic; the generator moves once in `critic_steps`."""

    hidden: int = 1024
    layers: int = 3
    batch: int = 128
    learning_rate: float = 2e-4
    epochs: int = 200
    latent: int = 32
    score_embedding: int = 1024
    critic_steps: int = 10
    gradient_penalty: float = 10.0
    weight_temperature: float = 0.1
    first_temperature: float = 5.0
    last_temperature: float = 1.0


class Player(nn.Module):
    """The generator or the critic: a perceptron that reads an embedding of the score."""

    def __init__(self, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        self.embed = nn.Linear(1, settings.score_embedding)
        sizes = [inputs, *[settings.hidden] * settings.layers, outputs]
        self.body = ConditionedMLP(sizes, settings.score_embedding, 0.2)
        self.to(device())

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self.body(x, self.embed(y[:, None]))


def critic_loss(critic: Player, real: Tensor, fake: Tensor, y: Tensor, penalty: float) -> Tensor:
    between = real.lerp(fake, torch.rand_like(y)[:, None]).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between, y).sum(), between, create_graph=True)
    on_real, on_fake = critic(torch.cat([real, fake]), y.repeat(2)).chunk(2)
    return (on_fake - on_real).mean() + penalty * (slope.norm(dim=1) - 1).square().mean()


def fit_inverse(data: Dataset, settings: Settings) -> Player:
    generator = Player(settings.latent, data.width, settings)
    critic = Player(data.width, 1, settings)
    generator_optimiser = adam(generator.parameters(), settings.learning_rate, BETAS)
    critic_optimiser = adam(critic.parameters(), settings.learning_rate, BETAS)
    logits = map_classes(
        data.encoder, data.x, lambda x: x.lerp(x.mean(-1, keepdim=True), LABEL_SMOOTHING).log()
    )

    def relax(x: Tensor, progress: float) -> Tensor:
        heat = settings.first_temperature * (1 - progress) + settings.last_temperature * progress
        return map_classes(data.encoder, x, lambda z: ((z + gumbel_like(z)) / heat).softmax(-1))

    weights = score_weights(data.y, settings.weight_temperature)
    steps = batches(len(data.x), settings, "Training the GAN", weights)
    for step, (progress, batch) in enumerate(steps, start=1):
        y, real, rate = data.y[batch], relax(logits[batch], progress), settings.rate_at(progress)
        generator_moves = step % settings.critic_steps == 0
        with torch.set_grad_enabled(generator_moves):
            z = torch.randn(len(y), settings.latent, device=y.device)
            fake = relax(generator(z, y), progress)
        loss = critic_loss(critic, real, fake.detach(), y, settings.gradient_penalty)
        descend(critic_optimiser, loss, rate)
        if generator_moves:
            descend(generator_optimiser, -critic(fake, y).mean(), rate)
    return generator.requires_grad_(False)


@on_tensors("onehot")
def propose(data: Dataset, settings: Settings, request: Request) -> Tensor:
    generator = fit_inverse(data, settings)
    z = torch.randn(request.pool, settings.latent, device=device())
    logits = generator(z, data.y.max().expand(request.pool))
    return map_classes(data.encoder, logits, lambda z: z + gumbel_like(z))


METHOD = Method(
    propose,
    Settings(
        hidden=128,
        layers=2,
        score_embedding=16,
        batch=64,
        steps=3600,
        critic_steps=3,
        learning_rate=2e-3,
        cosine_span=1.0,
    ),
    Settings(),
)
