"""Between code matrices and the real vectors that models work on."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from l2hd.space.space import Space
from l2hd.space.variables import Number, Sequence

Form = Literal["onehot", "logit"]
# (classes, first column, end column) of each block, with 0 classes for numbers.
Layout = tuple[tuple[int, int, int], ...]
LOGIT_SOFTENING = 0.4


@dataclass(frozen=True)
class Block:
    """Neighbouring slots with the same number of classes, and the columns that encode them."""

    classes: int
    slots: slice
    columns: slice


@dataclass(frozen=True)
class Encoder:
    """Numbers become z-scores. Classes become one-hot vectors, or Design-Bench's logit form
    (log-odds of a softened one-hot vector against its first class) and then z-scores.
    """

    space: Space
    form: Form
    shift: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, space: Space, codes: np.ndarray, form: Form) -> "Encoder":
        plain = cls(space, form, np.zeros(0), np.ones(0))
        shift, scale = np.zeros(plain.width), np.ones(plain.width)
        for block in plain.blocks:
            if block.classes == 0 or form == "logit":
                values = plain._expand(codes, block)
                spread = values.std(0)
                varies = np.ptp(values, axis=0) > 0
                shift[block.columns] = values.mean(0)
                scale[block.columns] = np.where(varies, spread, np.abs(values[0]).clip(1))
        return replace(plain, shift=shift, scale=scale)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        blocks, slot, column = [], 0, 0
        for classes, run in itertools.groupby(self.space.classes.tolist()):
            count = len(list(run))
            width = count * (classes - (self.form == "logit") if classes else 1)
            blocks.append(Block(classes, slice(slot, slot + count), slice(column, column + width)))
            slot, column = slot + count, column + width
        return tuple(blocks)

    @property
    def layout(self) -> Layout:
        return tuple((b.classes, b.columns.start, b.columns.stop) for b in self.blocks)

    @property
    def width(self) -> int:
        return self.blocks[-1].columns.stop

    @cached_property
    def slot_of_column(self) -> np.ndarray:
        classes = self.space.classes
        widths = np.where(classes > 0, classes - (self.form == "logit"), 1)
        return np.repeat(np.arange(len(classes)), widths)

    def encode(self, codes: np.ndarray) -> Tensor:
        x = np.empty((len(codes), self.width), np.float32)
        for block in self.blocks:
            values = self._expand(codes, block)
            if values.dtype != bool:
                values = (values - self.shift[block.columns]) / self.scale[block.columns]
            x[:, block.columns] = values
        return torch.from_numpy(x)

    def decode(self, x: Tensor) -> np.ndarray:
        """The nearest classes, and numbers as they are: `Space.repair` applies the bounds."""
        encoded = x.detach().cpu().numpy()
        codes = np.empty((len(x), len(self.space.classes)))
        for block in self.blocks:
            values = encoded[:, block.columns]
            if block.classes == 0 or self.form == "logit":
                values = values * self.scale[block.columns] + self.shift[block.columns]
            if block.classes:
                count = block.slots.stop - block.slots.start
                values = values.reshape(len(x), count, values.shape[1] // count)
                if self.form == "logit":
                    values = np.pad(values, ((0, 0), (0, 0), (1, 0)))
                values = values.argmax(-1)
            codes[:, block.slots] = values
        return codes

    def box(self) -> tuple[Tensor, Tensor]:
        """The lowest and highest value that each column takes among allowed designs."""
        classes = self.space.classes
        corners = np.empty((max(2, classes.max()), len(classes)))
        for variable in self.space.variables:
            slots = self.space.slots[variable.name]
            if isinstance(variable, Number):
                corners[0, slots], corners[1:, slots] = variable.low, variable.high
            else:
                codes = (
                    variable.letters if isinstance(variable, Sequence) else variable.every_value()
                )
                corners[:, slots] = np.resize(codes, (len(corners), 1))
        low, high = self.encode(corners).aminmax(dim=0)
        return low, high

    def _expand(self, codes: np.ndarray, block: Block) -> np.ndarray:
        values = codes[:, block.slots]
        if block.classes == 0:
            return values
        shape = (len(codes), block.columns.stop - block.columns.start)
        onehot = values[..., None] == np.arange(block.classes)
        if self.form == "onehot":
            return onehot.reshape(shape)
        log_odds = math.log(1 + (1 - LOGIT_SOFTENING) * block.classes / LOGIT_SOFTENING)
        return (log_odds * (onehot[..., 1:] - onehot[..., :1].astype(float))).reshape(shape)
