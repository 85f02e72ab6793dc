"""Ant and D'Kitty: design a four-legged robot's body for a fixed controller.

Scoring workers import this package, so it imports nothing until a task is asked for.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from l2hd.tasks.task import Task


def load(name: str, design_bench_data: str | Path | None = None) -> "Task":
    """`ant`, `dkitty`, `ant-builtin` or `dkitty-builtin`."""
    from l2hd.tasks.robots.loading import load_builtin, load_published

    robot, _, builtin = name.partition("-")
    return load_builtin(robot) if builtin else load_published(robot, design_bench_data)
