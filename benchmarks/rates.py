"""How near the paper's ascent and training come to this machine's matrix-product rate."""

import time
from collections.abc import Callable

import torch

from l2hd.bridge.network import PlainNetwork
from l2hd.bridge.training import Recipe, train
from l2hd.gp.posterior import PosteriorMean


def gigaflops(work: Callable[[], object], operations: float) -> float:
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return operations / min(seconds) / 1e9


def rates() -> dict[str, float]:
    """GFLOP/s in single precision. Only the operations inside matrix products are counted."""
    square, width = torch.randn(2048, 2048), 24
    points, centres = torch.randn(2048, width), torch.randn(15_000, width)
    mean = PosteriorMean(centres / 6.25, torch.randn(len(centres)), torch.tensor(6.25))
    network = PlainNetwork.create(points, [1024] * 3)
    recipe = Recipe(1, 40, 128, 1e-3, 0.15, plateau=True)
    weights = sum(weight.numel() for weight in network.parameters[::2])
    return {
        "matrix product": gigaflops(lambda: square @ square, 2 * len(square) ** 3),
        "ascent": gigaflops(
            lambda: mean.with_gradient(points), 2 * len(points) * len(centres) * (2 * width + 3)
        ),
        "training": gigaflops(
            lambda: train(network, points, -points, points[:, :2], recipe),
            6 * weights * recipe.batch_size * recipe.epoch_steps,
        ),
    }


if __name__ == "__main__":
    measured = rates()
    for name, rate in measured.items():
        print(f"{name}: {rate:.0f} GFLOP/s, {rate / measured['matrix product']:.0%}")
