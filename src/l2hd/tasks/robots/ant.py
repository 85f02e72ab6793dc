"""Design-Bench's Ant: run along +x for five seconds, spending little torque."""

from __future__ import annotations

import math

import mujoco
import numpy as np

from l2hd.tasks.robots.robot import JOINTS, Robot, limits, template

LEGS = ("front_left", "back_left", "back_right", "front_right")
LEG_BOUNDS = {
    **{f"mount_{axis}": (-0.1, 0.1) for axis in "xyz"},
    **{f"mount_angle_{axis}": (-180.0, 180.0) for axis in "xyz"},
    "hip_centre": (-180.0, 180.0),
    "hip_range": (5.0, 45.0),
    "thigh_centre": (-180.0, 180.0),
    "thigh_range": (5.0, 45.0),
    "ankle_centre": (-180.0, 180.0),
    "ankle_range": (5.0, 45.0),
    "first_size": (0.1, 0.4),
    "second_size": (0.1, 0.4),
    "third_size": (0.2, 0.8),
}
DEFAULT = [[0, 0, 0, 0, 0, yaw, 0, 5, 0, 30, 50, 20, 0.2, 0.2, 0.4] for yaw in (0, 90, 180, -90)]

RADIUS = 0.08
TIME_STEP = 0.01
SUBSTEPS = 5
CONTACT_FORCES = np.zeros(84)  # Observed, but MuJoCo 2.1.0 never computed them for this model.
RK4_WEIGHTS = np.array([1, 2, 2, 1]) / 6
RK4_STAGES = ((1, TIME_STEP / 2), (2, TIME_STEP / 2), (3, TIME_STEP))


def _segment(size: float) -> str:
    half_height = (size * math.sqrt(2) + RADIUS) / 2
    return (
        f'<geom class="shape" fromto="0 0 0 {size} {size} 0"/>'
        f'<geom class="weight" pos="{size / 2} {size / 2} 0" size="{RADIUS} {half_height}"/>'
    )


def _leg(leg: str, block: list[float]) -> str:
    entries = dict(zip(LEG_BOUNDS, block, strict=True))
    return template("ant_leg").format(
        leg=leg,
        **entries,
        **{f"{j}_limits": limits(entries[f"{j}_centre"], entries[f"{j}_range"]) for j in JOINTS},
        **{part: _segment(entries[f"{part}_size"]) for part in ("first", "second", "third")},
    )


class AntEpisode:
    """Hinges start at 0 even outside their limits, as in the original."""

    def __init__(self, design: np.ndarray) -> None:
        xml = template("ant").format(
            legs="".join(map(_leg, LEGS, design.reshape(4, -1).tolist())),
            actuators="".join(f'<motor joint="{leg}_{j}"/>' for leg in LEGS for j in JOINTS),
        )
        self.model = mujoco.MjModel.from_xml_string(xml)
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)

    def observe(self) -> np.ndarray:
        return np.concatenate([self.data.qpos[2:], self.data.qvel, CONTACT_FORCES])

    def step(self, action: np.ndarray) -> tuple[float, bool]:
        # The reward reads xpos, which the last Runge-Kutta stage left behind, not qpos.
        torso = self.data.xpos[1]
        before = torso[0]
        self.data.ctrl[:] = action
        self._integrate()
        speed = (torso[0] - before) / (SUBSTEPS * TIME_STEP)
        mujoco.mj_checkPos(self.model, self.data)
        mujoco.mj_checkVel(self.model, self.data)
        return speed - 0.5 * (action @ action) + 1, False

    def _integrate(self) -> None:
        """Classical Runge-Kutta. Today's built-in one differs a little, and the Ant is chaotic."""
        model, data = self.model, self.data
        qpos, qvel, qacc, warm_start = data.qpos, data.qvel, data.qacc, data.qacc_warmstart
        velocities, accelerations = np.empty((2, 4, model.nv))
        for _ in range(SUBSTEPS):
            start = qpos.copy()
            mujoco.mj_forward(model, data)
            velocities[0], accelerations[0] = qvel, qacc
            start_velocity = velocities[0]
            for stage, elapsed in RK4_STAGES:
                qpos[:] = start
                mujoco.mj_integratePos(model, qpos, qvel, elapsed)
                np.add(start_velocity, elapsed * qacc, out=qvel)
                mujoco.mj_forward(model, data)
                velocities[stage], accelerations[stage] = qvel, qacc
            qpos[:] = start
            mujoco.mj_integratePos(model, qpos, RK4_WEIGHTS.dot(velocities), TIME_STEP)
            np.add(start_velocity, TIME_STEP * RK4_WEIGHTS.dot(accelerations), out=qvel)
            warm_start[:] = qacc


ANT = Robot(
    name="ant",
    legs=LEGS,
    leg_bounds=LEG_BOUNDS,
    default=np.ravel(DEFAULT),
    state_size=119,
    forward_axis=0,
    restart_noise=0.075,
    reset=AntEpisode,
)
