"""Tells a wild value, such as a slipped decimal point, from the honest end of a long tail."""

from dataclasses import dataclass

import numpy as np

MOST_ROUNDS = 6
TAIL_VALUES = 15
# A Pareto tail's last step is this many times its usual one about once in 150 tables.
SURPRISE = 5.0
ABSURD_GAP = 1000.0
FEW_VALUES = 8


@dataclass(frozen=True)
class Outliers:
    """Values that are surely `wild`, and `doubtful` ones that a long tail might explain."""

    wild: np.ndarray
    doubtful: np.ndarray


def find_outliers(values: np.ndarray, least_gap: float = 1.0) -> Outliers:
    """An outlier stands alone, further from the others than `least_gap` times their whole range.

    Several extreme values close to each other are taken for real hits. NaNs are passed over.
    """
    wild, doubtful = np.zeros((2, len(values)), bool)
    rest = np.sort(values[~np.isnan(values)])
    for _ in range(MOST_ROUNDS):
        before = len(rest)
        for sign in (1, -1):
            ordered = sign * rest[::sign]
            count, sure = _extremes(ordered, least_gap)
            if count:
                flagged = wild if sure else doubtful
                flagged |= (sign * values >= ordered[-count]) & ~wild & ~doubtful
                rest = (sign * ordered[:-count])[::sign]
        if len(rest) == before:
            break
    return Outliers(wild, doubtful)


def _extremes(ordered: np.ndarray, least_gap: float) -> tuple[int, bool]:
    """How many of the highest values are outliers, and whether that is beyond doubt."""
    if len(ordered) < FEW_VALUES:
        return 0, False
    most = max(1, min(len(ordered) // 20, 50))
    # The lowest value may be wild itself, so ranges start from the next.
    tops, below = ordered[: -most - 1 : -1], ordered[-2 : -most - 2 : -1]
    spans = below - ordered[1]
    gaps = (tops - below) / np.where(spans > 0, spans, np.inf)
    # Instruments and people write 9999 or -999 for no reading, often more than once.
    placeholder = np.isin(np.abs(tops), [999, 9999, 99999, 999999]) & (tops == tops[0])
    if (absurd := (gaps > ABSURD_GAP) | (placeholder & (gaps > 2 * least_gap))).any():
        count = int(absurd.argmax()) + 1
        if placeholder[count - 1] or _is_surprising(ordered[: len(ordered) - count + 1], 1e6):
            return count, True
    if gaps[0] <= least_gap:
        return 0, False
    if len(np.unique(ordered)) <= FEW_VALUES:
        return int(gaps[0] > FEW_VALUES * least_gap), True
    lower, median, upper = np.percentile(ordered, [25, 50, 75])
    skew = (below[0] - median) / max(upper - lower, 1e-300 * spans[0], 1e-100)
    if gaps[0] > least_gap * max(4, 2 * skew) or _is_surprising(ordered, ABSURD_GAP):
        return 1, True
    return int(gaps[0] > 2 * least_gap * np.clip(skew / 5, 1, 15)), False


def _is_surprising(ordered: np.ndarray, enough: float) -> bool:
    """Whether the last step is too long for the tail, going by Hill's estimate of its weight."""
    heights = ordered[: -TAIL_VALUES - 2 : -1] - np.median(ordered)
    heights = heights[: max(3, len(ordered) // 4)]
    steps = -np.diff(np.log(heights[heights > 0]))
    if len(steps) < 2:
        return len(steps) == 1 and bool(steps[0] > np.log(enough))
    weight = np.mean(steps[1:] * np.arange(2, len(steps) + 1))
    return bool(steps[0] > min(SURPRISE * weight, np.log(enough)))
