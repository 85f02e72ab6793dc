"""Small controllers for the built-in tasks: what each leg senses, and where training starts.

A leg's three actions are `tanh(weights @ senses)`, with senses made from the observation.
Right legs mirror left ones, so there is one weight matrix for the front pair and one for the back.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from l2hd.tasks.robots.ant import ANT
from l2hd.tasks.robots.dkitty import DKITTY
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import JOINTS, Robot

# A pair (a, b) stands for (|a + b| - |a - b|) / 2: the sign of a × b with the smaller magnitude.
# That is as near to a product as ReLUs come, and lets a heading error lengthen one side's stride.
Sense = np.ndarray | tuple[np.ndarray, np.ndarray]
Senses = dict[str, Sense]


@dataclass(frozen=True, eq=False)
class Gait:
    """A family of controllers, indexed by parameters of shape (2, joints, senses)."""

    robot: Robot
    front: tuple[int, int, int, int]
    """+1 for a front leg, -1 for a back one."""
    mirror: np.ndarray
    """(legs, joints): -1 where a joint turns the other way in the mirror image."""
    senses: Callable[[np.ndarray, np.ndarray, int], Senses]
    """(observation, the constant 1, leg) -> senses of about unit size."""
    start: Mapping[tuple[str, str], float]
    """Weights by (joint, sense) that set the legs swinging; the others start at zero."""

    @cached_property
    def _senses(self) -> list[Senses]:
        """Applied to the unit vectors, a sense's formula gives its row over (observation, 1)."""
        basis = np.eye(self.robot.observation_size + 1)
        return [self.senses(basis[:-1], basis[-1], leg) for leg in range(4)]

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        """The ReLU units, and the matrix that adds them up to every leg's senses."""
        parts = [_as_relus(sense) for senses in self._senses for sense in senses.values()]
        return np.vstack([rows for rows, _ in parts]), block_diag(*[signs for _, signs in parts])

    def initial_parameters(self) -> np.ndarray:
        shared = [[self.start.get((j, sense), 0.0) for sense in self._senses[0]] for j in JOINTS]
        return np.array([shared, np.zeros_like(shared)])

    def policy(self, parameters: np.ndarray) -> Policy:
        """`parameters` holds the weights that all legs share, and the front's lead over them."""
        shared, lead = parameters
        units, to_senses = self._units
        legs = zip(self.front, self.mirror, strict=True)
        weights = block_diag(*[signs[:, None] * (shared + front * lead) for front, signs in legs])
        return Policy.with_one_hidden_layer(units[:, :-1], units[:, -1], weights @ to_senses)


def _as_relus(sense: Sense) -> tuple[np.ndarray, list[float]]:
    if isinstance(sense, tuple):
        a, b = sense
        return np.array([a + b, -a - b, a - b, b - a]), [0.5, 0.5, -0.5, -0.5]
    return np.array([sense, -sense]), [1.0, -1.0]


# Both robots list their legs going round the body, starting at the front.
_DIAGONAL = np.array([1, -1, 1, -1])
_ANT_SIDE = (1, 1, -1, -1)
_ANT_MIRROR = np.array([[1, side, 1] for side in _ANT_SIDE])


def _ant_senses(observation: np.ndarray, one: np.ndarray, leg: int) -> Senses:
    side = _ANT_SIDE[leg]
    centres = np.pi * observation[119:].reshape(4, 15, -1)[:, 6:12:2]
    angles = _ANT_MIRROR[..., None] * (observation[5:17].reshape(4, 3, -1) - centres) / 0.5
    rates = _ANT_MIRROR[..., None] * observation[23:35].reshape(4, 3, -1) / 6
    # The thighs' trot pattern is the oscillator that every joint follows.
    beat = _DIAGONAL[leg] * (_DIAGONAL / 4 @ angles[:, 1] + 0.2 * one)  # The offset starts it.
    beat_rate = _DIAGONAL[leg] * (_DIAGONAL / 4 @ rates[:, 1])
    yaw = side * observation[4] / 0.3
    return {
        "one": one,
        "beat": beat,
        "beat rate": beat_rate,
        "hip": angles[leg, 0],
        "thigh": angles[leg, 1] - beat,
        "thigh rate": rates[leg, 1] - beat_rate,
        "ankle": angles[leg, 2],
        "ankle rate": rates[leg, 2],
        "roll": side * observation[2] / 0.3,
        "pitch": observation[3] / 0.3,
        "yaw": yaw,
        "steer": (yaw, beat),
        "steer rate": (yaw, beat_rate),
        "roll rate": side * observation[20] / 5,
        "pitch rate": observation[21] / 5,
        "yaw rate": side * observation[22] / 5,
    }


_DKITTY_SIDE = (1, -1, -1, 1)


def _dkitty_senses(observation: np.ndarray, one: np.ndarray, leg: int) -> Senses:
    side = _DKITTY_SIDE[leg]
    # The last action is observed, so its trot pattern can serve as the state of an oscillator.
    _, thigh_beat, ankle_beat = np.tensordot(_DIAGONAL / 4, observation[36:48].reshape(4, 3, -1), 1)
    change = observation[52:] - np.outer(DKITTY.scale(DKITTY.default), one)
    change = change.reshape(4, 14, -1)[leg] / DKITTY.restart_noise
    thigh_beat = _DIAGONAL[leg] * (thigh_beat + 0.05 * one) / 0.5  # The offset starts it.
    ankle_beat = _DIAGONAL[leg] * ankle_beat / 0.5
    off_course = side * (observation[5] - observation[0] / 1.5) / 0.3
    hip, thigh, ankle = observation[6:18].reshape(4, 3, -1)[leg]
    return {
        "one": one,
        "thigh beat": thigh_beat,
        "ankle beat": ankle_beat,
        "off course": off_course,
        "thigh steer": (off_course, thigh_beat),
        "ankle steer": (off_course, ankle_beat),
        "hip": side * hip / 0.3,
        "thigh": (thigh - np.pi / 4 * one) / 0.3,
        "ankle": (ankle + one) / 0.4,
        "pitch": observation[3] / 0.15,
        "roll": side * observation[4] / 0.15,
        "pitch rate": observation[21],
        "roll rate": side * observation[22],
        "mount pitch": change[3],
        "mount roll": side * change[4],
        "mount yaw": side * change[5],
        "hip centre": side * change[6],
        "thigh centre": change[8],
        "ankle centre": change[10],
    }


GAITS = {
    "ant": Gait(
        robot=ANT,
        front=(1, -1, -1, 1),
        mirror=_ANT_MIRROR,
        senses=_ant_senses,
        start={
            ("thigh", "beat"): -0.4,
            ("thigh", "beat rate"): 0.1,
            ("thigh", "thigh"): -0.5,
            ("thigh", "thigh rate"): -0.5,
            ("ankle", "ankle"): -0.6,
            ("thigh", "steer"): 0.3,
            ("ankle", "ankle rate"): -0.5,
            ("ankle", "beat rate"): 0.15,
        },
    ),
    "dkitty": Gait(
        robot=DKITTY,
        front=(1, 1, -1, -1),
        mirror=np.array([[side, 1, 1] for side in _DKITTY_SIDE]),
        senses=_dkitty_senses,
        start={
            ("thigh", "thigh beat"): 0.4,
            ("thigh", "ankle beat"): 0.5,
            ("ankle", "thigh beat"): -0.5,
            ("ankle", "ankle beat"): 0.4,
            ("hip", "hip centre"): -0.6,
            ("hip", "mount roll"): -0.6,
            ("thigh", "thigh centre"): -0.3,
            ("thigh", "mount pitch"): 0.3,
            ("ankle", "ankle centre"): -0.3,
            ("thigh", "thigh steer"): -0.3,
            ("thigh", "ankle steer"): -0.3,
            ("ankle", "thigh steer"): -0.2,
            ("ankle", "ankle steer"): -0.5,
            ("hip", "one"): -0.5,
            ("thigh", "one"): -0.3,
            ("thigh", "ankle"): -0.15,
            ("ankle", "ankle"): -0.3,
        },
    ),
}
