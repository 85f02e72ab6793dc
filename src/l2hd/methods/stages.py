"""L2HD, stage by stage. The Kedro nodes and the Python API both call these functions.

Each stage draws from a random stream of its own, and returns its tensors on the CPU.
"""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from l2hd.methods import adaptation, fitted_functions, fixed_functions, refinement, selection
from l2hd.methods import surrogate as surrogates
from l2hd.methods.adaptation import Bridge
from l2hd.methods.pairs import Pairs, Starts, pair_measured_rows
from l2hd.methods.problem import Problem, prepare
from l2hd.methods.runtime import device, moved, seeded
from l2hd.methods.search import search
from l2hd.methods.selection import Batch, Prediction
from l2hd.methods.settings import Settings
from l2hd.methods.surrogate import Surrogate
from l2hd.reuse import reusable
from l2hd.space import OfflineData

REFIT_ROWS, REFIT_FOLDS = 300, 5


@reusable("encoding", "surrogate")
def encode(data: OfflineData, settings: Settings, seed: int) -> Problem:
    """When most rows have no result, a GP on the others labels them (the few-shot setting)."""
    with seeded(seed, "encode") as rng:
        problem = prepare(data, settings.encoding, rng)
        if problem.labelled == len(problem.y):
            return problem
        first = surrogates.fit(problem, settings.surrogate, rng)
    labels, _ = selection.predict_y(first, problem.codes[problem.labelled :])
    y = torch.cat([problem.y[: problem.labelled], torch.from_numpy(labels).float()])
    return replace(problem, y=y)


@reusable("surrogate")
def fit_surrogate(problem: Problem, settings: Settings, seed: int) -> Surrogate:
    with seeded(seed, "surrogate") as rng:
        return moved(surrogates.fit(problem, settings.surrogate, rng), "cpu")


def sample_kernels(
    problem: Problem, surrogate: Surrogate, settings: Settings, seed: int
) -> pd.DataFrame:
    """One row for each synthetic function."""
    with seeded(seed, "kernels") as rng:
        if settings.kernels.fitted:
            return fitted_functions.draw(surrogate, settings.kernels, rng)
        return fixed_functions.draw(problem, settings.kernels, rng)


@reusable("kernels", "pairs")
def make_pairs(
    problem: Problem, surrogate: Surrogate, kernels: pd.DataFrame, settings: Settings, seed: int
) -> Pairs:
    with seeded(seed, "pairs") as rng:
        options = settings.pairs
        starts = Starts.in_data(problem, options.starts, options.start_from)
        if options.pairing != "gp":
            pairs = pair_measured_rows(problem, options.pairing, len(kernels) * options.starts)
        elif settings.kernels.fitted:
            pairs = fitted_functions.make_pairs(
                problem, moved(surrogate, device()), kernels, starts, options, rng
            )
        else:
            pairs = fixed_functions.make_pairs(problem, kernels, starts, settings)
    return moved(pairs, "cpu")


def filter_pairs(pairs: Pairs, settings: Settings) -> Pairs:
    """If no pair passes, the model is flat. All are kept then, and selection does what it can."""
    kept = pairs.above(settings.pairs.margin)
    if len(kept.y_high):
        return kept
    logging.getLogger(__name__).warning(
        "No pair gains more than pairs.margin=%g: the model sees nothing to improve, so the batch "
        "is little better than a guess.",
        settings.pairs.margin,
    )
    return pairs


@reusable("bridge")
def train_bridge(pairs: Pairs, settings: Settings, seed: int) -> Bridge:
    with seeded(seed, "train"):
        return moved(adaptation.train(pairs, settings.bridge), "cpu")


def adapt(
    problem: Problem,
    bridge: Bridge,
    settings: Settings,
    seed: int,
    stated_maximum: float | None = None,
) -> pd.DataFrame:
    """Sampled designs. The first `select.n` are the raw answer."""
    with seeded(seed, "adapt") as rng:
        starts = Starts.in_data(problem, settings.adapt.starts)
        codes = adaptation.adapt(problem, bridge, starts, settings, rng, stated_maximum)
    return problem.space.to_frame(codes)


def refine(
    problem: Problem,
    surrogate: Surrogate,
    kernels: pd.DataFrame,
    samples: pd.DataFrame,
    settings: Settings,
    seed: int,
) -> pd.DataFrame:
    """The samples of the further rounds, the last round's first, and then `samples`."""
    codes, surrogate = problem.space.to_codes(samples), moved(surrogate, device())
    with seeded(seed, "refine") as rng:
        codes = refinement.refine(problem, surrogate, kernels, codes, settings, rng)
    return problem.space.to_frame(codes)


def select(
    problem: Problem,
    surrogate: Surrogate,
    samples: pd.DataFrame,
    settings: Settings,
    seed: int,
    source: str = "bridge",
    fill: bool = True,
) -> Batch:
    """The best-predicted distinct, feasible, unmeasured samples.

    If there are too few, a search of the GP adds more, or without `fill` the raw answer does.
    """
    n, codes = settings.select.n, problem.space.to_codes(samples)
    surrogate = moved(surrogate, device())
    chosen = codes
    if settings.select.enabled:
        chosen = selection.choose(problem, surrogate, codes, settings.select)
    chosen, raw = chosen[:n], codes[:n]
    if len(chosen) < n and not fill:
        chosen = np.vstack([chosen, raw[selection.best_first(problem, surrogate, raw)]])[:n]
    own = len(chosen)
    if own < n and fill:
        with seeded(seed, "search") as rng:
            found = search(problem, surrogate, n, rng)
        chosen = np.vstack([chosen, selection.choose(problem, surrogate, found, settings.select)])
        chosen = chosen[selection.new_rows(problem, chosen)[:n]]
    sources = [source] * own + ["gp-search"] * (len(chosen) - own)
    return selection.as_batch(problem, surrogate, chosen, sources)


def predict(
    problem: Problem, surrogate: Surrogate, designs: pd.DataFrame, with_sd: bool = True
) -> Prediction:
    codes = problem.space.to_codes(designs)
    return Prediction.of(problem, *selection.predict_y(moved(surrogate, device()), codes, with_sd))


def cross_validate(
    data: OfflineData,
    problem: Problem,
    surrogate: Surrogate,
    settings: Settings,
    seed: int,
    refit: bool = True,
) -> pd.DataFrame:
    """Out-of-sample predictions of rows of `data`; replicates are held out together.

    With few rows even the kernel's parameters could flatter it, so `refit` fits each fold anew.
    """
    held_out = surrogate.held_out
    rows, y, sd = held_out.rows.numpy(), held_out.mean.numpy(), held_out.variance.sqrt().numpy()
    if refit and 2 * REFIT_FOLDS <= problem.labelled <= REFIT_ROWS:
        with seeded(seed, "validate") as rng:
            folds = np.array_split(rng.permutation(problem.labelled), REFIT_FOLDS)
            results = []
            for fold in folds:
                refitted = surrogates.fit(problem.without(fold), settings.surrogate, rng)
                results.append(selection.predict_y(refitted, problem.codes[fold], with_sd=True))
        rows, (y, sd) = np.concatenate(folds), np.hstack(results)
    prediction = Prediction.of(problem, y.astype(np.float64), sd)
    columns = {"row": problem.rows[rows], "observed": data.scores[problem.rows[rows]]}
    frame = pd.DataFrame({**columns, "predicted": prediction.mean, "sd": prediction.sd})
    return frame.sort_values("row", ignore_index=True)


def run(data: OfflineData, settings: Settings, seed: int) -> Batch:
    problem = encode(data, settings, seed)
    return run_fitted(problem, fit_surrogate(problem, settings, seed), settings, seed)


def run_fitted(problem: Problem, surrogate: Surrogate, settings: Settings, seed: int) -> Batch:
    kernels = sample_kernels(problem, surrogate, settings, seed)
    pairs = filter_pairs(make_pairs(problem, surrogate, kernels, settings, seed), settings)
    samples = adapt(problem, train_bridge(pairs, settings, seed), settings, seed)
    samples = refine(problem, surrogate, kernels, samples, settings, seed)
    return select(problem, surrogate, samples, settings, seed)
