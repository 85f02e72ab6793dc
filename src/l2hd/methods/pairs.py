"""Low/high pairs, the starts that they grow from, and the two pairings that need no GP."""

from dataclasses import dataclass

import pandas as pd
import torch
from torch import Tensor

from l2hd.methods.problem import Problem
from l2hd.space.encoding import Layout

BINS = 64


@dataclass(frozen=True)
class Pairs:
    """Encoded designs (n, d) and their standardised merits (n,), with the encoder's `layout`."""

    x_low: Tensor
    y_low: Tensor
    x_high: Tensor
    y_high: Tensor
    layout: Layout

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        columns = zip(*((p.x_low, p.y_low, p.x_high, p.y_high) for p in parts), strict=True)
        x_low, y_low, x_high, y_high = map(torch.cat, columns)
        return cls(x_low, y_low, x_high, y_high, parts[0].layout)

    def above(self, margin: float) -> "Pairs":
        kept = self.y_high - self.y_low > margin
        if kept.all():
            return self
        low, high = (self.x_low[kept], self.y_low[kept]), (self.x_high[kept], self.y_high[kept])
        return Pairs(*low, *high, self.layout)

    def summary(self) -> pd.DataFrame:
        columns = {"low": self.y_low, "high": self.y_high, "margin": self.y_high - self.y_low}
        frame = pd.DataFrame({name: values.numpy() for name, values in columns.items()})
        return frame.describe().reset_index(names="score")


@dataclass(frozen=True)
class Starts:
    """Encoded designs (n, d) from which climbs or the bridge set out, and their merits (n,)."""

    x: Tensor
    y: Tensor

    @classmethod
    def in_data(cls, problem: Problem, count: int, start_from: str = "highest") -> "Starts":
        order = problem.ranking()
        if start_from == "random":
            order = torch.randperm(len(order))
        elif start_from == "lowest":
            order = order.flip(0)
        return cls(problem.x[order[:count]], problem.merit(problem.y[order[:count]]))

    def rows(self, numbers: Tensor) -> "Starts":
        """Numbers past the end begin again at the first start."""
        return Starts(self.x[numbers % len(self.y)], self.y[numbers % len(self.y)])


def pair_measured_rows(problem: Problem, pairing: str, count: int) -> Pairs:
    """Random rows of the lowest half (or 64th) of the data with random rows of the highest."""
    order, merit = problem.ranking(), problem.merit(problem.y)
    size = max(1, len(order) // (2 if pairing == "halves" else BINS))
    high = order[torch.randint(size, (count,))]
    low = order[-1 - torch.randint(size, (count,))]
    return Pairs(problem.x[low], merit[low], problem.x[high], merit[high], problem.encoder.layout)
