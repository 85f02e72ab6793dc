"""Linear equalities and inequalities that hold on the allowed values, not just before rounding."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from l2hd.space.constraints import Forbidden
from l2hd.space.variables import Number

if TYPE_CHECKING:
    from l2hd.space.space import Space

TOLERANCE = 1e-11
PROJECTION_ROUNDS = 40
WALK_ROUNDS = 60
WALK_CHOICES = 12


@dataclass(frozen=True)
class Linear:
    """`low <= weights @ x <= high` for the numbers in `names`, with one rule in each row.

    All of a space's linear rules belong in one of these, so that they are repaired together.
    """

    names: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    def satisfied(self, space: "Space", codes: np.ndarray) -> np.ndarray:
        system = _System(self, space)
        return system.holds(codes[:, system.slots])

    def reachable(self, space: "Space", codes: np.ndarray) -> np.ndarray:
        """Which rows, given only their first slots, the other slots could still make feasible."""
        system = _System(self, space)
        known = system.slots < codes.shape[1]
        sums = codes[:, system.slots[known]] @ system.weights[:, known].T
        ends = (system.weights * system.box[:, None])[..., ~known]
        least, most = sums + ends.min(0).sum(1), sums + ends.max(0).sum(1)
        return ((most >= system.low - system.slack) & (least <= system.high + system.slack)).all(1)

    def repair(self, space: "Space", codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Project onto the rules as if the numbers were continuous, round, then mend the rest."""
        system = _System(self, space)
        rows = np.flatnonzero(~system.holds(codes[:, system.slots]))
        # Moving a number that a forbidden combination names may undo that one's repair.
        rivals = [c for c in space.constraints if isinstance(c, Forbidden)]
        contested = np.isin(self.names, [part.name for c in rivals for part in c.conditions])
        x = codes[np.ix_(rows, system.slots)]
        if contested.any():
            x = system.project(x, ~contested)
        x = system.project(x, np.ones(len(self.names), bool))
        x = system.snap(x, np.arange(len(self.names)), rng)
        codes = codes.copy()
        codes[np.ix_(rows, system.slots)] = system.walk(x, rng)
        return codes


class _System:
    """The rules as arrays. `x` is (rows, names); distances are in units of each number's range."""

    def __init__(self, rules: Linear, space: "Space") -> None:
        numbers = {v.name: v for v in space.variables if isinstance(v, Number)}
        self.numbers = [numbers[name] for name in rules.names]
        self.slots = np.array([space.slots[name].start for name in rules.names])
        self.weights = np.array(rules.weights, float)
        self.low, self.high = np.array(rules.low), np.array(rules.high)
        self.box = np.array([(number.low, number.high) for number in self.numbers], float).T
        self.span = self.box[1] - self.box[0]
        self.continuous = np.array([number.size == np.inf for number in self.numbers])
        self.slack = TOLERANCE * (np.abs(self.weights) @ np.abs(self.box).max(0))
        self.scale = np.linalg.norm(self.weights * self.span, axis=1).clip(1e-300)

    def shortfall(self, sums: np.ndarray) -> np.ndarray:
        """What each rule's sum must gain to be satisfied."""
        gap = sums.clip(self.low, self.high) - sums
        return np.where(np.abs(gap) > self.slack, gap, 0.0)

    def holds(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(~self.shortfall(x @ self.weights.T).any(1))

    def snap(self, x: np.ndarray, columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.stack([self.numbers[j].snap(x[:, i], rng) for i, j in enumerate(columns)], 1)

    def project(self, x: np.ndarray, movable: np.ndarray) -> np.ndarray:
        """Take least-norm steps onto the broken rules, holding numbers that ran into a bound."""
        rows = np.arange(len(x))
        weights = self.weights * self.span / self.scale[:, None]
        held = np.zeros(x.shape, bool)
        binding = np.tile(self.low == self.high, (len(x), 1))
        products = (weights[:, None] * weights).reshape(-1, x.shape[1])
        identity = np.eye(len(weights))
        for _ in range(PROJECTION_ROUNDS):
            gap = self.shortfall(x[rows] @ self.weights.T) / self.scale
            broken = gap.any(1)
            rows, gap, held = rows[broken], gap[broken], held[broken]
            if not len(rows):
                break
            binding = binding[broken] | (gap != 0)
            free = movable & ~held
            gram = (free @ products.T).reshape(-1, *identity.shape)
            gram = gram * binding[:, None] * binding[..., None] + 1e-9 * identity
            pull = np.linalg.solve(gram, gap[..., None])[..., 0]
            moved = x[rows] + (pull @ weights) * free * self.span
            x[rows] = moved.clip(*self.box)
            held |= moved != x[rows]
            # Holding too much leaves no way to satisfy the rules: let go and go on from here.
            cornered = np.abs(pull).max(1) > 1e6 * np.abs(gap).max(1)
            held[cornered], binding[cornered] = False, self.low == self.high
        return x

    def walk(self, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Min-conflicts search: move one number at a time, to whatever breaks the rules least."""
        rows = np.arange(len(x))
        last_moved = np.full(len(x), -1)
        for _ in range(WALK_ROUNDS):
            if self.continuous.any():
                x[rows] = self.project(x[rows], self.continuous)
            rows = rows[~self.holds(x[rows])]
            if not len(rows) or self.continuous.all():
                break
            columns = rng.permutation(len(self.numbers))[:WALK_CHOICES]
            current = x[np.ix_(rows, columns)]
            sums = x[rows] @ self.weights.T
            moved = self._moves(current, columns, self.shortfall(sums), rng)
            after = sums[:, None] + (moved - current)[..., None] * self.weights.T[columns]
            cost = (np.abs(self.shortfall(after)) / self.scale).sum(-1)
            undoing = (columns == last_moved[rows, None]) & (cost > 0)
            cost = cost * rng.uniform(1, 2, cost.shape) + 1e-15 * rng.random(cost.shape)
            cost[(moved == current) | undoing] = np.inf
            choice = cost.argmin(1)
            x[rows, columns[choice]] = moved[np.arange(len(rows)), choice]
            last_moved[rows] = columns[choice]
        return x

    def _moves(
        self, current: np.ndarray, columns: np.ndarray, gap: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Where each number would go to mend one broken rule alone; at least one value along."""
        rule = ((gap != 0) * rng.uniform(1, 2, gap.shape)).argmax(1)
        weights = self.weights[:, columns][rule]
        needed = gap[np.arange(len(gap)), rule, None] / np.where(weights != 0, weights, np.inf)
        nearest = self.snap(current + needed, columns, rng)
        adjacent = np.stack(
            [self.numbers[j].beyond(current[:, i], needed[:, i]) for i, j in enumerate(columns)], 1
        )
        return np.where(nearest == current, adjacent, nearest)
