"""Methods by name. Nothing heavy is imported until a method is asked for."""

import difflib
import pkgutil
from typing import TYPE_CHECKING, Any

from l2hd.errors import L2HDError, require

if TYPE_CHECKING:
    from l2hd.methods.interface import Method

L2HD = "l2hd"
BASELINES = (
    "bo-qei",
    "cma-es",
    "reinforce",
    "gradient-ascent",
    "coms",
    "cbas",
    "mins",
    "roma",
    "ddom",
    "ict",
    "tri-mentoring",
)
FEW_SHOT = ("expt",)
CONTROLS = ("random", "random-unseen", "gp-search")

_LOCATIONS = {
    **{
        name: f"l2hd.methods.baselines.{name.replace('-', '_')}:METHOD"
        for name in BASELINES + FEW_SHOT
    },
    "random": "l2hd.methods.baselines.controls:RANDOM",
    "random-unseen": "l2hd.methods.baselines.controls:RANDOM_UNSEEN",
    "gp-search": "l2hd.methods.gp_search:METHOD",
}


def method_names() -> tuple[str, ...]:
    """Every name that `--method` takes, `l2hd` first."""
    return (L2HD, *_LOCATIONS)


def check_method_name(name: str) -> None:
    names = method_names()
    if name not in names:
        close = difflib.get_close_matches(name.lower(), names, n=1)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        raise L2HDError(f"There is no method '{name}'.{hint} The methods are: {', '.join(names)}.")


def get_method(name: str) -> "Method[Any]":
    check_method_name(name)
    require(name != L2HD, "L2HD runs stage by stage: use l2hd.methods.stages.run.")
    return pkgutil.resolve_name(_LOCATIONS[name])
