"""Cross-validation inside the GP: how much each trend, and the kernel, should count."""

import itertools

import torch
from torch import Tensor

from l2hd.gp.fitting import KernelFit
from l2hd.gp.sparse import Evidence

FOLDS = 8
# A trend leaves less for the kernel to explain. Validation picks how much less.
VARIANCE_FACTORS = (1.0, 0.1, 0.01)
# The shares are pulled towards equal ones with the weight of this many rows.
SHARE_PRIOR_ROWS = 5.0
LEAST_SHARE = 0.05
# A trend must save this many rows' worth of squared error, which chance seldom does.
ENTRY_PRICE = 4.0


def gp_variance(features: Tensor, explained: Tensor, kernel: KernelFit) -> Tensor:
    unexplained = (1 - ((features @ explained) * features).sum(1)).clamp(min=0)
    return kernel.noise + kernel.variance * unexplained


class Folds:
    """The GP and the trends' members, each without one fold, predicting that fold."""

    def __init__(
        self, features: Tensor, y: Tensor, counts: Tensor, fold: Tensor, members: list[Tensor]
    ) -> None:
        count = min([FOLDS, len(y), *(len(values) for values in members)])
        # Targets of fold i: the scores, then member i of each trend.
        targets = [torch.stack([y, *(values[i] for values in members)], 1) for i in range(count)]
        everything = Evidence.of(features, torch.cat(targets, 1), counts)
        held = [(fold == i).nonzero()[:, 0] for i in range(count)]
        self.rows = torch.cat(held)
        self.features = [features[rows] for rows in held]
        self.targets = torch.cat([targets[i][rows] for i, rows in enumerate(held)])
        self.evidence = [
            Evidence(everything.gram, moments).without(
                Evidence.of(features[rows], targets[i][rows], counts[rows])
            )
            for i, (rows, moments) in enumerate(
                zip(held, everything.moments.chunk(count, 1), strict=True)
            )
        ]

    def best_mix(self, fitted: KernelFit) -> tuple[KernelFit, list[float], Tensor]:
        """The signal variance and the trends' shares that predict best, and their predictions."""
        options = []
        for factor in VARIANCE_FACTORS:
            kernel = KernelFit(fitted.lengthscale, fitted.variance * factor, fitted.noise)
            parts = zip(self.features, self.evidence, strict=True)
            smoothed = torch.cat([phi @ rest.coefficients(kernel.ratio) for phi, rest in parts])
            # The prediction is linear in the shares: GP(y) + Σ share (trend − GP(trend)).
            missed = self.targets - smoothed
            shares = _shares(missed[:, 1:], missed[:, 0])
            mean = smoothed[:, 0] + missed[:, 1:] @ shares
            options.append((float((mean - self.targets[:, 0]).norm()), kernel, shares, mean))
        _, kernel, shares, mean = min(options, key=lambda option: option[0])
        return kernel, shares.tolist(), mean

    def variance(self, kernel: KernelFit) -> Tensor:
        parts = zip(self.features, self.evidence, strict=True)
        return torch.cat([gp_variance(phi, e.explained(kernel.ratio), kernel) for phi, e in parts])


def _shares(columns: Tensor, target: Tensor) -> Tensor:
    """Least squares, over the subsets of columns that all get a share worth computing."""
    count = columns.shape[1]
    pull = SHARE_PRIOR_ROWS * target.square().mean() + 1e-9
    gram = columns.T @ columns + pull * torch.eye(count, device=columns.device)
    moments = columns.T @ target + pull / max(count, 1)
    best, best_gain = columns.new_zeros(count), 0.0
    for mask in itertools.product([False, True], repeat=count):
        chosen, shares = [i for i in range(count) if mask[i]], columns.new_zeros(count)
        shares[chosen] = torch.linalg.solve(gram[chosen][:, chosen], moments[chosen])
        gain = float(shares @ moments - ENTRY_PRICE * len(chosen) * target.square().mean())
        if (shares[chosen] >= LEAST_SHARE).all() and gain > best_gain:
            best, best_gain = shares, gain
    return best
