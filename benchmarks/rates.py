"""How near the paper's ascent and training come to this machine's matrix-product rate."""

import time
from collections.abc import Callable

import torch

from l2hd.bridge.network import PlainNetwork
from l2hd.bridge.training import Recipe, train
from l2hd.gp.ascent import follow_gradient
from l2hd.gp.grid import GridMean
from l2hd.gp.posterior import PosteriorMean

POINTS, LENGTHSCALE = 2048, 6.25
STILL = torch.zeros(POINTS)


def gigaflops(work: Callable[[], object], operations: float) -> float:
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return operations / min(seconds) / 1e9


def ascent_on_rows(rows: int, width: int) -> float:
    points, centres = torch.randn(POINTS, width), torch.randn(rows, width) / LENGTHSCALE
    mean = PosteriorMean(centres, torch.randn(rows), torch.tensor(LENGTHSCALE))
    return gigaflops(lambda: mean.with_gradient(points), 2 * POINTS * rows * (2 * width + 3))


def ascent_on_grid(side: int, width: int) -> float:
    points, halves = torch.randn(POINTS, width), torch.randn(2, side, width // 2) / LENGTHSCALE
    mean = GridMean(*halves, torch.randn(side, side), LENGTHSCALE)
    operations = 2 * POINTS * side * (2 * side + 2 * width + 4)
    return gigaflops(lambda: follow_gradient(mean.with_gradient, points, STILL, 9), 10 * operations)


def training(width: int) -> float:
    points = torch.randn(POINTS, width)
    network = PlainNetwork.create(points, [1024] * 3)
    recipe = Recipe(1, 40, 128, 1e-3, 0.15, plateau=True)
    weights = sum(weight.numel() for weight in network.parameters[::2])
    operations = 6 * weights * recipe.batch_size * recipe.epoch_steps
    return gigaflops(lambda: train(network, points, -points, points[:, :2], recipe), operations)


def rates() -> dict[str, float]:
    """GFLOP/s in single precision. Only the operations inside matrix products are counted."""
    square = torch.randn(2048, 2048)
    return {
        "matrix product": gigaflops(lambda: square @ square, 2 * len(square) ** 3),
        "ascent, TFBind8's size": ascent_on_grid(256, 24),
        "ascent, TFBind10's size": ascent_on_rows(10_000, 30),
        "ascent, the Ant's size": ascent_on_rows(10_000, 60),
        "training": training(24),
    }


if __name__ == "__main__":
    measured = rates()
    for name, rate in measured.items():
        print(f"{name}: {rate:.0f} GFLOP/s, {rate / measured['matrix product']:.0%}")
