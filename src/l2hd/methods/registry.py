"""Methods by name. Nothing heavy is imported until a method is asked for."""

import pkgutil
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, Any

from l2hd import plugins
from l2hd.errors import L2HDError, require

if TYPE_CHECKING:
    from l2hd.methods.interface import Method

ENTRY_POINTS = "l2hd.methods"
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

LOCATIONS = {
    **{
        name: f"l2hd.methods.baselines.{name.replace('-', '_')}:METHOD"
        for name in BASELINES + FEW_SHOT
    },
    "random": "l2hd.methods.baselines.controls:RANDOM",
    "random-unseen": "l2hd.methods.baselines.controls:RANDOM_UNSEEN",
    "gp-search": "l2hd.methods.gp_search:METHOD",
}


def method_names() -> tuple[str, ...]:
    """Every name that `--method` takes: `l2hd` first, and installed plug-ins last."""
    return tuple(dict.fromkeys([L2HD, *LOCATIONS, *plugins.installed(ENTRY_POINTS)]))


def check_method_name(name: str) -> None:
    """Refuse a name that leads nowhere, without running any plug-in."""
    if name == L2HD or name in LOCATIONS:
        return
    if not plugins.is_plugin(name, ENTRY_POINTS):
        names = method_names()
        raise L2HDError(
            f"There is no method '{name}'.{plugins.did_you_mean(name, names)} "
            f"The methods are {', '.join(names)}, or your own as FILE.py:NAME."
        )
    plugins.source_file(name, ENTRY_POINTS)


def get_method(name: str) -> "Method[Any]":
    from l2hd.methods.interface import Method

    check_method_name(name)
    require(name != L2HD, "L2HD runs stage by stage: use l2hd.methods.stages.run.")
    if name in LOCATIONS:
        return pkgutil.resolve_name(LOCATIONS[name])
    method = plugins.load(name, ENTRY_POINTS)
    if not isinstance(method, Method):
        raise L2HDError(
            f"'{name}' is a {type(method).__name__}, not a method. "
            "Define it as l2hd.methods.interface.Method(propose, default, paper)."
        )
    require(
        all(is_dataclass(s) and not isinstance(s, type) for s in (method.default, method.paper)),
        f"The default and paper settings of '{name}' must be dataclass instances, as Settings().",
    )
    return method
