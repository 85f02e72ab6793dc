"""Design-Bench's D'Kitty: walk to a target two metres ahead in ten seconds, staying upright."""

from __future__ import annotations

import math
from math import pi

import mujoco
import numpy as np

from l2hd.tasks.robots.robot import ACTIONS, JOINTS, Robot, limits, template

LEGS = ("front_right", "front_left", "back_left", "back_right")
LEG_BOUNDS = {
    "mount_x": (-0.09, 0.09),
    "mount_y": (-0.122, 0.122),
    "mount_z": (0.0, 0.0),
    **{f"mount_angle_{axis}": (-pi, pi) for axis in "xyz"},
    "hip_centre": (-pi, pi),
    "hip_range": (pi / 35, pi / 4),
    "thigh_centre": (-pi, pi),
    "thigh_range": (pi / 35, pi / 4),
    "ankle_centre": (-pi, pi),
    "ankle_range": (pi / 35, pi / 2),
    "thigh_offset": (0.0965, 0.1365),
    "ankle_offset": (0.0945, 0.1345),
}
DEFAULT = [
    [
        *(0.09 * right, 0.122 * front, 0, 0, -3.14 * right, 0),
        *(-0.1105 * right, 0.3895, pi / 4, pi / 4, -1, 1, 0.0965, 0.0945),
    ]
    for right, front in ((1, 1), (-1, 1), (-1, -1), (1, -1))
]

SUBSTEPS = 40
MAX_MOVE = 0.1 * float(np.float32(pi))  # Radians in one control step.
TARGET = (0.0, 2.0)
FALLEN = 0.9  # Cosine of the tilt.


def _limits(block: list[float]) -> dict[str, str]:
    hip, hip_range, thigh, _, ankle, ankle_range = block[6:12]
    # The thigh takes the hip's range: a slip in the original that its scores depend on.
    return {
        "hip": limits(hip, hip_range),
        "thigh": limits(thigh, hip_range),
        "ankle": limits(ankle, ankle_range),
    }


def _xml(design: np.ndarray) -> str:
    legs, actuators = "", ""
    for leg, block in zip(LEGS, design.reshape(4, -1).tolist(), strict=True):
        ranges = _limits(block)
        legs += template("dkitty_leg").format(
            leg=leg,
            **dict(zip(LEG_BOUNDS, block, strict=True)),
            **{f"{joint}_limits": ranges[joint] for joint in JOINTS},
        )
        actuators += "".join(
            f'<position joint="{leg}_{j}" ctrlrange="{ranges[j]}"/>' for j in JOINTS
        )
    return template("dkitty").format(legs=legs, actuators=actuators)


def _bearings(qpos: np.ndarray) -> tuple[list[float], float, float, list[float]]:
    """Euler angles, uprightness, heading and the way to the target, for R = Rx Ry Rz."""
    x, y, _, a, b, c = qpos[:6].tolist()
    sa, sb, sc = math.sin(a), math.sin(b), math.sin(c)
    ca, cb, cc = math.cos(a), math.cos(b), math.cos(c)
    angles = [math.atan2(sa * cb, ca * cb), math.asin(sb), math.atan2(cb * sc, cb * cc)]
    forward = (-cb * sc, ca * cc - sa * sb * sc)
    error = [TARGET[0] - x, TARGET[1] - y]
    lengths = math.hypot(*forward) * math.hypot(*error)
    heading = (forward[0] * error[0] + forward[1] * error[1]) / lengths if lengths else 0.0
    return angles, ca * cb, heading, error


class DKittyEpisode:
    """Actions choose a goal in each joint's command range, which the original held in float32."""

    def __init__(self, design: np.ndarray) -> None:
        self.model = mujoco.MjModel.from_xml_string(_xml(design))
        self.data = mujoco.MjData(self.model)
        centre, half_range = design.reshape(4, -1)[:, 6:12].reshape(ACTIONS, 2).T
        low = (centre - half_range).astype(np.float32)
        high = (centre + half_range).astype(np.float32)
        self._low, self._high, self._middle, self._half_width = np.array(
            [low, high, (low + high) / 2, (high - low) / 2], dtype=np.float64
        )
        self._action = np.zeros(ACTIONS)
        self.data.qpos[6:] = np.clip(0, self._low, self._high)
        mujoco.mj_forward(self.model, self.data)

    def observe(self) -> np.ndarray:
        qpos = self.data.qpos
        angles, upright, heading, error = _bearings(qpos)
        return np.concatenate(
            [qpos[:3], angles, qpos[6:], self.data.qvel, self._action, [upright, heading], error]
        )

    def step(self, action: np.ndarray) -> tuple[float, bool]:
        self._action = action.clip(-1, 1)
        goal = (self._middle + self._action * self._half_width).clip(self._low, self._high)
        present = self.data.qpos[6:]
        self.data.ctrl[:] = present + (goal - present).clip(-MAX_MOVE, MAX_MOVE)
        mujoco.mj_step(self.model, self.data, nstep=SUBSTEPS)

        _, upright, heading, error = _bearings(self.data.qpos)
        distance = math.hypot(*error)
        fallen, near, facing = upright < FALLEN, distance < 0.5, heading > 0.9
        reward = (upright - FALLEN) / 0.1 - 500 * fallen - 4 * distance + 2 * (heading - 0.9) / 0.1
        return reward + 5 * (near or facing) + 10 * (near and facing), fallen


DKITTY = Robot(
    name="dkitty",
    legs=LEGS,
    leg_bounds=LEG_BOUNDS,
    default=np.ravel(DEFAULT),
    state_size=52,
    forward_axis=1,
    restart_noise=0.1,
    reset=DKittyEpisode,
)
