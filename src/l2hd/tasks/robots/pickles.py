"""Reading arrays from someone else's pickle without running anything that it names.

Even NumPy's own rebuilding functions are not called, since they can make arrays of objects from
raw bytes. Their calls are only recorded, and the numbers are then read with `np.frombuffer`.
"""

import pickle
import re
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

_RECORDED = {
    ("_codecs", "encode"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    *(
        (f"numpy.{core}.{module}", name)
        for core in ("core", "_core")
        for module, name in [
            ("multiarray", "_reconstruct"),
            ("multiarray", "scalar"),
            ("numeric", "_frombuffer"),
        ]
    ),
}


@dataclass
class _Call:
    name: str
    arguments: tuple
    state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Recorder(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) not in _RECORDED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only arrays are read")
        return lambda *arguments: _Call(name, arguments)


def _array(call: _Call) -> np.ndarray:
    if call.name == "_frombuffer":  # Protocol 5.
        content, dtype, shape, order = call.arguments
    else:
        _, shape, dtype, fortran, content = call.state
        order = "F" if fortran else "C"
    if isinstance(content, _Call):  # Protocols 0 to 2 spell bytes as Latin-1 text.
        content = content.arguments[0].encode("latin1")
    code = f"{dtype.state[1]}{dtype.arguments[0]}"
    if not re.fullmatch(r"[<>|][biuf][1248]", code):
        raise pickle.UnpicklingError(f"it holds an array of type {code}, and only numbers are read")
    return np.frombuffer(content, code).reshape(shape, order=order)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a pickled mapping; its other values are dropped. Raises ValueError."""
    try:
        with path.open("rb") as file:
            mapping = _Recorder(file).load()
        if not isinstance(mapping, dict):
            raise pickle.UnpicklingError("it holds no mapping")
        return {
            key: _array(value)
            for key, value in mapping.items()
            if isinstance(value, _Call) and value.name in ("_reconstruct", "_frombuffer")
        }
    except Exception as error:  # A damaged pickle can raise anything.
        raise ValueError(str(error) or type(error).__name__) from error
