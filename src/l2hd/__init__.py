"""Offline design optimization by low- to high-value diffusion."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from l2hd.tables.api import propose

__all__ = ["propose"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line does not wait for PyTorch.
    if name in __all__:
        return getattr(import_module("l2hd.tables.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
