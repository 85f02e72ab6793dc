"""The values that a number may take: its levels, or its bounds and its precision."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from l2hd.errors import require
from l2hd.space.variables import decimals, exact
from l2hd.tables.inference.evidence import wild_inputs
from l2hd.tables.notes import typed
from l2hd.tables.spec import Column

TYPED_DIGITS = 6


def precision(values: np.ndarray) -> int:
    """The decimals that nearly all values are written with; a sensible few for raw floats."""
    values = values[:: len(values) // 2000 + 1]
    values = values[np.isfinite(values) & (values != 0)]
    if not len(values):
        return 0
    sizes = np.abs(values)
    scale = np.ptp(values) or sizes.max()
    coarsest = -math.floor(math.log10(scale))
    first = max(coarsest, 0) if sizes.max() < 1e15 else coarsest
    for places in range(first, max(first, coarsest + TYPED_DIGITS) + 1):
        if np.mean(np.abs(values.round(places) - values) <= 1e-13 * sizes) >= 0.95:
            return places
    finest = min(scale, 100 * np.percentile(sizes, 5))
    return min(3 - math.floor(math.log10(finest)), coarsest + 12)


def complete_number(
    name: str, values: np.ndarray, given: Column, on_levels: bool, places: int
) -> Column:
    """`places` is the least precision that the rules need of this number."""
    values = values[~np.isnan(values)]
    require(len(values), f"'{name}' holds no numbers. Leave it out with --ignore.")
    values = values[~wild_inputs(values)]
    least, most = float(values.min()), float(values.max())
    column = replace(given, kind=given.kind or "number", why=f"seen from {least:g} to {most:g}")
    if given.fixed is not None:
        return column
    bounds = [bound for bound in (given.low, given.high) if bound is not None]
    if given.levels is not None:
        return column
    freed = (
        given.kind or given.step or len(bounds) == 2 or any(not least <= b <= most for b in bounds)
    )
    if on_levels and not freed:
        return replace(column, levels=tuple(map(typed, np.unique(values))))
    low = least if given.low is None else given.low
    high = most if given.high is None else given.high
    require(low <= high, f"'{name}': low ({low:g}) is above high ({high:g}).")
    if given.step == "none":
        return replace(column, low=low, high=high)
    step = given.step
    if step is None:
        places = max(precision(values), places, *map(decimals, bounds))
        if given.kind == "number" and high > low:
            places = max(places, 2 - math.floor(math.log10(high - low)))
        step = 1.0 if given.kind == "integer" else float(Decimal(1).scaleb(-places))
    require(step > 0, f"'{name}': step must be positive.")
    # Bounds that the user did not give move inward, onto multiples of the step.
    if given.low is None:
        low = float(math.ceil(exact(low) / exact(step)) * exact(step))
    if given.high is None and high >= low:
        high = float(exact(low) + int((exact(high) - exact(low)) / exact(step)) * exact(step))
    require(low <= high, f"'{name}': no multiple of {step:g} lies in its range. Give low and high.")
    if given.kind is None and given.step is None and step == 1:
        return replace(column, kind="integer", low=low, high=high)
    return replace(column, low=low, high=high, step=given.step if given.kind == "integer" else step)
