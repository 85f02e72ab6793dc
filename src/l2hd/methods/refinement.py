"""Further rounds of bridging, each from the most promising samples so far.

The first bridge spends its capacity on every start alike, so it is blurred at the few peaks that
the batch comes from. A bridge that starts there has only short moves to learn.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from l2hd.methods import adaptation, fitted_functions, selection
from l2hd.methods.pairs import Starts
from l2hd.methods.problem import Problem
from l2hd.methods.settings import MAX_BATCH, SelectSettings, Settings
from l2hd.methods.surrogate import Surrogate


def refine(
    problem: Problem,
    surrogate: Surrogate,
    kernels: pd.DataFrame,
    codes: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> np.ndarray:
    """Puts each round's samples before `codes`. The paper's functions and pairings have no rounds,
    and nor has a space with fewer designs than there are samples already.
    """
    own_pairs = settings.kernels.fitted and settings.pairs.pairing == "gp"
    if not own_pairs or problem.space.size <= len(codes):
        return codes
    kernels = kernels.head(math.ceil(settings.refine.effort * len(kernels)))
    settings = _lighter(settings)
    for _ in range(settings.refine.rounds):
        best = selection.choose(problem, surrogate, codes, SelectSettings(settings.adapt.starts))
        if not len(best):
            break
        merit = selection.predicted_merit(problem, surrogate, best).float()
        starts = Starts(problem.encoder.encode(best), merit)
        pairs = fitted_functions.make_pairs(
            problem, surrogate, kernels, starts, settings.pairs, rng
        ).above(settings.pairs.margin)
        if not len(pairs.y_high):
            break
        bridge = adaptation.train(pairs, settings.bridge)
        codes = np.vstack([adaptation.adapt(problem, bridge, starts, settings, rng), codes])
    return codes


def _lighter(settings: Settings) -> Settings:
    def part(count: int) -> int:
        return math.ceil(settings.refine.effort * count)

    starts = min(part(settings.pairs.starts), MAX_BATCH)
    samples = part(settings.adapt.samples)
    return replace(
        settings,
        pairs=replace(settings.pairs, starts=starts, steps=part(settings.pairs.steps)),
        bridge=replace(settings.bridge, epochs=part(settings.bridge.epochs)),
        adapt=replace(settings.adapt, starts=starts, samples=samples, use_oracle_maximum=False),
    )
