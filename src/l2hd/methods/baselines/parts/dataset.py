"""From offline data to tensors, and from a method's tensors back to allowed designs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from l2hd.errors import require
from l2hd.methods.interface import Request
from l2hd.methods.runtime import device, seeded
from l2hd.space import OfflineData
from l2hd.space.encoding import Encoder, Form

Settings = TypeVar("Settings")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    """Encoded designs `x` and z-scores `y` of the labelled rows, best first."""

    encoder: Encoder
    x: Tensor
    y: Tensor
    unlabelled: Tensor

    @classmethod
    def of(cls, data: OfflineData, form: Form) -> "Dataset":
        require(data.labelled.sum() >= 2, "A baseline needs at least two designs with a score.")
        codes = data.space.to_codes(data.designs)
        encoder = Encoder.fit(data.space, codes, form)
        x = encoder.encode(codes).to(device())
        scores = data.scores[data.labelled].astype(np.float64)
        if data.aim is not None:
            scores = -np.abs(scores - data.aim)
        order = np.argsort(-scores, kind="stable")
        y = x.new_tensor((scores[order] - scores.mean()) / (scores.std() or 1.0))
        labelled, unlabelled = np.flatnonzero(data.labelled), np.flatnonzero(~data.labelled)
        return cls(encoder, x[labelled[order]], y, x[unlabelled])

    @property
    def width(self) -> int:
        return self.x.shape[1]

    @property
    def has_classes(self) -> bool:
        return bool(self.encoder.space.classes.any())

    def top(self, n: int) -> Tensor:
        """The indices of the `n` best rows, which repeat if there are fewer."""
        return torch.arange(n, device=self.x.device) % len(self.x)

    def by_column(self, for_numbers: float, for_classes: float) -> Tensor:
        """Settings are published for numbers or for sequences; a mixed space needs both."""
        classes = self.encoder.space.classes[self.encoder.slot_of_column]
        return self.x.new_tensor(np.where(classes > 0, for_classes, for_numbers))


def on_tensors(
    form: Form = "logit", keep_unlabelled: bool = False
) -> Callable[
    [Callable[[Dataset, Settings, Request], Tensor]],
    Callable[[OfflineData, Settings, Request], pd.DataFrame],
]:
    """Turn a search over encoded designs into a seeded `Method.propose`."""

    def decorate(
        search: Callable[[Dataset, Settings, Request], Tensor],
    ) -> Callable[[OfflineData, Settings, Request], pd.DataFrame]:
        def propose(data: OfflineData, settings: Settings, request: Request) -> pd.DataFrame:
            if not keep_unlabelled:
                data = data.take(np.flatnonzero(data.labelled))
            dataset = Dataset.of(data, form)
            request = Request(request.n, max(request.n, request.pool), request.seed)
            with seeded(request.seed, "baseline") as rng, torch.enable_grad():
                x = _without_diverged(search(dataset, settings, request)[: request.pool], dataset)
                return data.space.to_frame(data.space.repair(dataset.encoder.decode(x), rng))

        return propose

    return decorate


def _without_diverged(x: Tensor, data: Dataset) -> Tensor:
    finite = x.isfinite().all(1, keepdim=True)
    if diverged := int((~finite).sum()):
        logger.warning("%d designs diverged; the best offline designs stand in for them.", diverged)
    return torch.where(finite, x, data.x[data.top(len(x))])
