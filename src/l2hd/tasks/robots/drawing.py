"""Pictures of robots from their collision shapes, with Matplotlib alone: no display, no OpenGL."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.robot import EPISODE_STEPS, Robot, quiet_mujoco

COLOURS = ("#8a94a6", "#e8833a")
POSE_STEP = EPISODE_STEPS // 2
LIGHT = np.array([0.3, -0.5, 0.81])
# Rows: right, up and towards the viewer, who stands above, to the right of and ahead of the robot.
CAMERA = Rotation.from_euler("zx", [-28, -66], degrees=True).as_matrix()

_TURNS = np.arange(160)
_HEIGHTS = np.linspace(-1, 1, len(_TURNS))
_RINGS = np.sqrt(1 - _HEIGHTS**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _TURNS)
SPHERE = np.column_stack([_RINGS.real, _RINGS.imag, _HEIGHTS])
CUBE = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class _Outing:
    """In a frame whose first axis is the way that the robot should go."""

    solids: list[np.ndarray]
    path: np.ndarray


def _corners(model: mujoco.MjModel, geom: int) -> np.ndarray:
    """Points whose convex hull is the geom, in its own frame."""
    size, kind = model.geom_size[geom], model.geom_type[geom]
    if kind == mujoco.mjtGeom.mjGEOM_BOX:
        return CUBE * size
    if kind == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        return model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    # A sphere is a capsule of no length.
    return SPHERE * size[0] + np.outer(np.sign(SPHERE[:, 2]), [0, 0, size[1]])


def _run(robot: Robot, policy: Policy, design: np.ndarray) -> _Outing:
    turn = Rotation.from_euler("z", -90 * robot.forward_axis, degrees=True).as_matrix()
    path = [np.zeros(3)]
    with quiet_mujoco():
        for step, (episode, _) in enumerate(robot.play(design.astype(np.float32), policy), 1):
            model, data = episode.model, episode.data
            path.append(data.xpos[1] * [1, 1, 0])
            if step <= POSE_STEP:
                frames = data.geom_xmat.reshape(-1, 3, 3).copy()
                centres = data.geom_xpos - path[-1]
    geoms = np.flatnonzero(model.geom_bodyid).tolist()
    solids = [(_corners(model, g) @ frames[g].T + centres[g]) @ turn.T for g in geoms]
    return _Outing(solids, np.array(path) @ turn.T)


def _draw_body(axes: Axes, solids: list[np.ndarray], colour: str) -> None:
    """Shadows, then every triangle that faces the viewer, farthest first."""
    floors = [solid[ConvexHull(solid[:, :2]).vertices] * [1, 1, 0] for solid in solids]
    axes.add_collection(PolyCollection([f @ CAMERA[:2].T for f in floors], color="#e4e6ea"))
    hulls = [ConvexHull(solid) for solid in solids]
    triangles = np.concatenate([hull.points[hull.simplices] for hull in hulls]) @ CAMERA.T
    normals = np.concatenate([hull.equations[:, :3] for hull in hulls])
    order = np.argsort(triangles[:, :, 2].mean(1))
    order = order[normals[order] @ CAMERA[2] > 0]
    shades = np.outer(0.68 + 0.32 * normals[order] @ LIGHT, to_rgb(colour))
    axes.add_collection(PolyCollection(triangles[order, :, :2], color=shades, linewidth=0.3))
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.set_axis_off()


def draw(robot: Robot, policy: Policy, designs: Mapping[str, np.ndarray]) -> Figure:
    """Two robots to one scale, halfway through their episodes, over their paths seen from above."""
    figure = Figure(figsize=(9, 5.6), layout="constrained")
    grid = figure.add_gridspec(2, 2, height_ratios=(2, 1))
    left = figure.add_subplot(grid[0, 0])
    panels = (left, figure.add_subplot(grid[0, 1], sharex=left, sharey=left))
    ground = figure.add_subplot(grid[1, :], xlabel="forward (m)", ylabel="left (m)")
    for (label, design), panel, colour in zip(designs.items(), panels, COLOURS, strict=True):
        score = robot.score(design, policy)
        if np.isnan(score):
            panel.set_title(f"{label}: cannot be simulated")
            panel.set_axis_off()
            continue
        outing = _run(robot, policy, design)
        fell = ", falls" if len(outing.path) <= EPISODE_STEPS else ""
        panel.set_title(f"{label}: reward {score:.0f}, {outing.path[-1, 0]:.2f} m{fell}")
        _draw_body(panel, outing.solids, colour)
        ground.plot(*outing.path[:, :2].T, "-o", color=colour, markevery=[-1])
    ground.set_aspect("equal", adjustable="datalim")
    ground.spines[["top", "right"]].set_visible(False)
    return figure
