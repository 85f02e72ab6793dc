"""Searching the fitted GP with no bridge: a control, and the top-up when samples are too few."""

from dataclasses import replace

import numpy as np

from l2hd.methods.fitted_functions import climb_from
from l2hd.methods.pairs import Starts
from l2hd.methods.problem import Problem
from l2hd.methods.selection import shortlist
from l2hd.methods.settings import PairSettings
from l2hd.methods.surrogate import Surrogate

LISTING_LIMIT = 200_000
CLIMB_ROUNDS, BREEDING_ROUNDS = 4, 4
CHILDREN = 1024


def search(problem: Problem, surrogate: Surrogate, n: int, rng: np.random.Generator) -> np.ndarray:
    """A shortlist of new designs for a batch of `n`, best predicted first.

    A small space is ranked whole. Any other is climbed as for the pairs, and the best designs are
    then varied, which finds the neighbours of the peaks.
    """

    def best_of(*codes: np.ndarray) -> np.ndarray:
        return shortlist(problem, surrogate, np.vstack(codes), n)[0]

    space = problem.space
    listed = space.every_design(LISTING_LIMIT)
    if listed is not None:
        return best_of(listed)
    problem = replace(problem, encoder=surrogate.encoder)
    settings = PairSettings()
    starts = Starts.in_data(problem, settings.starts)
    climbs = [
        climb_from(starts, problem, surrogate.function, surrogate.support, settings, rng).x_high
        for _ in range(CLIMB_ROUNDS)
    ]
    found = space.repair(np.vstack([problem.encoder.decode(ends) for ends in climbs]), rng)
    count = max(CHILDREN, 2 * n)
    best = best_of(found)
    for _ in range(BREEDING_ROUNDS):
        parents = best if len(best) else found
        children = parents[rng.integers(min(len(parents), count // 2), size=count)]
        donors = np.hstack([variable.sample(count, rng) for variable in space.variables])
        # About one slot of each child changes: a class is drawn again, a number moves a little.
        changed = rng.random(children.shape) < 1.5 / len(space.classes)
        reach = np.where(space.classes > 0, 1, rng.random((count, 1)) ** 2)
        children = space.repair(children + changed * reach * (donors - children), rng)
        best = best_of(best, children)
    if len(best) < n:
        best = best_of(best, space.sample(16 * count, rng))
    return best
