"""Finds users' own tasks and methods: `file.py:name`, `module:name`, or an entry point."""

import difflib
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from l2hd.errors import L2HDError, require


def installed(group: str) -> dict[str, str]:
    """The names that installed packages register in an entry-point group, with their references."""
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=group)}


def is_plugin(name: str, group: str) -> bool:
    return ":" in name or name in installed(group)


def source_file(name: str, group: str) -> Path:
    """The file that defines a plug-in, found without running it."""
    where, _ = _split(name, group)
    if where.endswith(".py"):
        path = Path(where).expanduser().resolve()
        require(path.is_file(), f"Cannot load '{name}': there is no file {path}.")
        return path
    # Console scripts, unlike `python -m`, leave the current folder off the import path.
    _make_importable(Path.cwd())
    try:
        spec = importlib.util.find_spec(where)
    except (ImportError, ValueError):
        spec = None
    if spec is None or spec.origin is None:
        raise L2HDError(
            f"Cannot load '{name}': no module '{where}' is installed or in {Path.cwd()}."
        )
    return Path(spec.origin)


def load(name: str, group: str) -> object:
    """The object that `name` refers to."""
    where, attribute = _split(name, group)
    path = source_file(name, group)
    try:
        module = _run_file(path) if where.endswith(".py") else importlib.import_module(where)
    except Exception as error:
        raise L2HDError(f"Importing {path} failed: {type(error).__name__}: {error}") from error
    require(
        hasattr(module, attribute),
        f"{path} defines no '{attribute}'.{did_you_mean(attribute, vars(module))}",
    )
    return getattr(module, attribute)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing if no known name is close."""
    by_lower_case = {option.lower(): option for option in known}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""


def _split(name: str, group: str) -> tuple[str, str]:
    where, _, attribute = (name if ":" in name else installed(group)[name]).rpartition(":")
    require(where and attribute, f"Write '{name}' as FILE.py:NAME or MODULE:NAME.")
    return where, attribute


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _run_file(path: Path) -> ModuleType:
    # Named by content, so that a long-lived worker runs the file again once it is edited.
    source = path.read_bytes()
    name = "l2hd_plugin_" + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    if name not in sys.modules:
        _make_importable(path.parent)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
