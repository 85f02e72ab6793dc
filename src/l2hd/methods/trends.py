"""Which networks are tried as the GP's prior mean, by the shape of the data."""

import math
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from l2hd.gp.folds import FOLDS
from l2hd.gp.function import trend_values
from l2hd.gp.trend import Trend, Windows
from l2hd.methods.settings import SurrogateSettings
from l2hd.space import Sequence
from l2hd.space.encoding import Encoder

SMALL_DATA_ROWS = 1000
BATCH_SIZE = 128
# With fewer columns, the kernel's centres can express a linear function themselves.
LINEAR_ABOVE_COLUMNS = 100
# Motifs need room to move, and their cost grows with the sequence.
MOTIF_MIN_LENGTH, MOTIF_MAX_COLUMNS = 6, 512
# (window, additive) of each convolutional trend.
MOTIF_SHAPES = ((7, True), (6, False))
MOTIF_WINDOWS_PER_STEP = 2048


def fit_trends(
    encoder: Encoder,
    x: Tensor,
    y: Tensor,
    counts: Tensor,
    fold: Tensor,
    settings: SurrogateSettings,
) -> Iterator[Trend]:
    """Member i of each trend never sees fold i, which validates it."""
    if not settings.trend_steps:
        return
    small, width = len(x) <= SMALL_DATA_ROWS, settings.trend_width
    steps = min(settings.trend_steps, math.ceil(14 * math.sqrt(len(x))))

    def fitted(trend: Trend, batch_size: int = BATCH_SIZE) -> Trend:
        members = torch.arange(trend.members, device=x.device)[:, None]
        chances = counts.sqrt() * (fold != members)
        trend.fit(x, y, chances, steps, min(batch_size, max(16, len(x) // 3)))
        return trend

    smooth = not encoder.space.classes.any()
    members, hidden = (FOLDS, width // 2 + 1) if small else (4, width)
    yield fitted(Trend.dense(x, members, [hidden, hidden], smooth))
    if x.shape[1] > LINEAR_ABOVE_COLUMNS:
        yield fitted(Trend.dense(x, members, [], smooth))
    sequence = _longest_sequence(encoder)
    if sequence is None or small:
        return
    columns = (encoder.slot_of_column >= encoder.space.slots[sequence.name].start).argmax()
    start, classes = int(columns), len(sequence.alphabet)
    batch_size = min(BATCH_SIZE, MOTIF_WINDOWS_PER_STEP // sequence.length)
    mirrored = False
    for index, (size, additive) in enumerate(MOTIF_SHAPES):
        windows = Windows(start, start + classes * sequence.length, classes, size, mirrored)
        trend = fitted(Trend.convolutional(x, 2, width, windows, additive), batch_size)
        if index == 0 and sequence.alphabet in ("ACGT", "ACGU"):
            mirrored = _strands_agree(trend.member(0), windows, x[fold == 0], y[fold == 0])
        yield replace(trend, windows=replace(windows, mirrored=mirrored))


def _longest_sequence(encoder: Encoder) -> Sequence | None:
    sequences = [
        variable
        for variable in encoder.space.variables
        if isinstance(variable, Sequence)
        and variable.length >= MOTIF_MIN_LENGTH
        and sum(variable.classes) <= MOTIF_MAX_COLUMNS
    ]
    return max(sequences, key=lambda sequence: sequence.length, default=None)


def _strands_agree(trend: Trend, windows: Windows, x: Tensor, y: Tensor) -> bool:
    """Whether reading both strands predicts held-out rows better, as for double-stranded DNA."""
    forward, backward = trend_values(trend, x)[0], trend_values(trend, windows.mirror(x))[0]
    return bool(((forward + backward) / 2 - y).norm() < (forward - y).norm())
