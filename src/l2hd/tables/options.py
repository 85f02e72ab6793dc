"""What a user says about their table, on the command line or in Kedro's parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from l2hd.errors import L2HDError, require
from l2hd.tables.space_file import load_spec
from l2hd.tables.spec import Spec

DEFAULT_BATCH = 24


@dataclass(frozen=True)
class TableOptions:
    """conf/base/parameters_propose.yml describes the fields."""

    file: str
    target: str | None = None
    minimize: bool = False
    aim: float | None = None
    ignore: tuple[str, ...] = ()
    space: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None


def given_spec(
    space: Path | str | Mapping[str, Any] | None,
    target: str | None,
    minimize: bool,
    aim: float | None,
) -> tuple[Spec, str]:
    """The user's space and target. What they ask for directly overrides their space file."""
    require(not minimize or aim is None, "Choose one goal: minimize, or aim at a value.")
    require(aim is None or math.isfinite(aim), "The value to aim at must be finite.")
    given = Spec() if space is None else load_spec(space)
    if (target := target or given.target) is None:
        raise L2HDError("Name the column to optimise as the target, as in --target yield.")
    if minimize or aim is not None:
        given = replace(given, goal="minimize" if aim is None else float(aim))
    return given, target
