"""Which networks are tried as the GP's prior mean, by the shape of the data."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import torch
from torch import Tensor

from l2hd.gp.folds import FOLDS
from l2hd.gp.function import trend_values
from l2hd.gp.trend import TRAITS, Traits, Trend, Windows
from l2hd.methods.settings import SurrogateSettings
from l2hd.space import Sequence
from l2hd.space.encoding import Encoder

SMALL_DATA_ROWS = 1000
BATCH_SIZE = 128
# Networks that agree less than this with held-out rows may have learned noise: try fewer steps.
MOSTLY_NOISE, SHORT_SHARE = 0.2, 0.25
VALIDATION_ROWS = 2048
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

    def fitted(trend: Trend, batch_size: int = BATCH_SIZE, traits: Traits | None = None) -> Trend:
        members = torch.arange(trend.members, device=x.device)[:, None]
        chances = counts.sqrt() * (fold != members)
        batch_size = min(batch_size, max(16, len(x) // 3))
        if small:
            return trend.fitted(x, y, chances, steps, batch_size, traits)
        untrained, untrained_traits = deepcopy((trend, traits))
        full = trend.fitted(x, y, chances, steps, batch_size, traits)
        agreement = _agreement(full, x, y, fold)
        if agreement > MOSTLY_NOISE:
            return full
        fewer = math.ceil(SHORT_SHARE * steps)
        short = untrained.fitted(x, y, chances, fewer, batch_size, untrained_traits)
        return short if _agreement(short, x, y, fold) > agreement else full

    smooth = not encoder.space.classes.any()
    members, hidden = (FOLDS, width // 2 + 1) if small else (4, width)
    dense = Trend.dense(x, members, [hidden, hidden], smooth)
    yield fitted(dense, traits=_traits(encoder, dense))
    if x.shape[1] > LINEAR_ABOVE_COLUMNS:
        yield fitted(Trend.dense(x, members, [], smooth))
    sequence = _longest_sequence(encoder)
    if sequence is None or small:
        return
    start, classes = _first_column(encoder, sequence), len(sequence.alphabet)
    batch_size = min(BATCH_SIZE, MOTIF_WINDOWS_PER_STEP // sequence.length)
    mirrored = False
    for index, (size, additive) in enumerate(MOTIF_SHAPES):
        windows = Windows(start, start + classes * sequence.length, classes, size, mirrored)
        trend = fitted(Trend.convolutional(x, 2, width, windows, additive), batch_size)
        if index == 0 and sequence.alphabet in ("ACGT", "ACGU"):
            mirrored = _strands_agree(trend.member(0), windows, x[fold == 0], y[fold == 0])
        yield replace(trend, windows=replace(windows, mirrored=mirrored))


def _agreement(trend: Trend, x: Tensor, y: Tensor, fold: Tensor) -> float:
    """The cosine between held-out scores and their predictions, whose scale is fitted later."""
    held = [(fold == i).nonzero()[:VALIDATION_ROWS, 0] for i in range(trend.members)]
    guess = torch.cat([trend_values(trend.member(i), x[rows])[0] for i, rows in enumerate(held)])
    return float(torch.cosine_similarity(guess, y[torch.cat(held)], 0))


def _first_column(encoder: Encoder, sequence: Sequence) -> int:
    return int((encoder.slot_of_column >= encoder.space.slots[sequence.name].start).argmax())


def _traits(encoder: Encoder, dense: Trend) -> Traits | None:
    for variable in encoder.space.variables:
        if isinstance(variable, Sequence) and len(variable.alphabet) > TRAITS:
            start = _first_column(encoder, variable)
            return Traits.create(dense.layers[0], start, variable.length, len(variable.alphabet))
    return None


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
