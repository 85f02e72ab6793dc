"""Frozen dataclasses in a safetensors file, with no pickle.

Arrays are the file's tensors. One more tensor holds JSON that says how they fit together, and the
header holds the format version and a checksum of all of them.
"""

import json
import pkgutil
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from l2hd.errors import L2HDError, require

FORMAT = "1"
Arrays = dict[str, np.ndarray]


def write_record(value: Any, path: Path) -> None:
    arrays: Arrays = {}
    structure = json.dumps(_pack(value, arrays))
    arrays["structure"] = np.frombuffer(structure.encode(), np.uint8)
    try:
        save_file(arrays, path, {"format": FORMAT, "checksum": _checksum(arrays)})
    except SafetensorError as error:
        raise OSError(str(error)) from error
    # safetensors makes files that only their owner can read.
    path.chmod(path.parent.stat().st_mode & 0o666)


def read_record(path: Path) -> Any:
    cure = "Run the whole pipeline again to replace it."
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError) as error:
        raise L2HDError(f"{path} is damaged. {cure}") from error
    found = header.get("format")
    require(found == FORMAT, f"{path} has format {found}, and this l2hd reads {FORMAT}. {cure}")
    require(header.get("checksum") == _checksum(arrays), f"{path} is damaged. {cure}")
    try:
        return _unpack(json.loads(arrays["structure"].tobytes()), arrays)
    except (AttributeError, ImportError, KeyError, TypeError, ValueError) as error:
        raise L2HDError(f"{path} cannot be rebuilt: {error}. {cure}") from error


def _checksum(arrays: Arrays) -> str:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"


def _pack(value: Any, arrays: Arrays) -> Any:
    """JSON for `value`: a scalar, or a list of a kind and its contents."""
    match value:
        case np.generic():
            return value.item()
        case None | str() | int() | float():
            return value
        case torch.Tensor():
            return ["tensor", _pack(value.detach().cpu().numpy(), arrays)]
        case np.ndarray() if value.dtype.kind in "biuf":
            name = str(len(arrays))
            arrays[name] = np.asarray(value, order="C")
            return ["array", name]
        case np.ndarray():
            items = value.ravel().tolist()
            if not set(map(type, items)) <= {str}:
                items = [_pack(item, arrays) for item in items]
            return ["objects", items, value.shape, value.dtype.str]
        case pd.DataFrame():
            columns = [
                [_pack(name, arrays), _pack(column.to_numpy(), arrays), str(column.dtype)]
                for name, column in value.items()
            ]
            return ["table", columns, _pack(value.index.to_numpy(), arrays)]
        case tuple() | list():
            kind = "tuple" if isinstance(value, tuple) else "list"
            return [kind, [_pack(item, arrays) for item in value]]
        case dict():
            return ["dict", _pack(list(value.items()), arrays)]
    # Someone else's class, such as a custom task's constraint, is named but never rebuilt.
    names = [field.name for field in fields(value) if field.init] if is_dataclass(value) else []
    contents = {name: _pack(getattr(value, name), arrays) for name in names}
    return ["record", f"{type(value).__module__}:{type(value).__qualname__}", contents]


def _unpack(packed: Any, arrays: Arrays) -> Any:
    if not isinstance(packed, list):
        return packed
    match packed:
        case ["array", name]:
            return arrays[name]
        case ["tensor", array]:
            return torch.from_numpy(_unpack(array, arrays))
        case ["objects", items, shape, dtype]:
            return np.array([_unpack(item, arrays) for item in items], dtype).reshape(shape)
        case ["table", columns, index]:
            series = {
                _unpack(name, arrays): pd.Series(_unpack(values, arrays), dtype=dtype)
                for name, values, dtype in columns
            }
            return pd.DataFrame(series).set_axis(_unpack(index, arrays))
        case ["tuple", items]:
            return tuple(_unpack(item, arrays) for item in items)
        case ["list", items]:
            return [_unpack(item, arrays) for item in items]
        case ["dict", pairs]:
            return dict(_unpack(pairs, arrays))
        case ["record", name, contents]:
            return _our_class(name)(**{key: _unpack(v, arrays) for key, v in contents.items()})
    raise ValueError("its structure is unknown")


def _our_class(name: str) -> type:
    found = pkgutil.resolve_name(name) if name.startswith("l2hd.") else None
    if isinstance(found, type) and is_dataclass(found) and found.__module__.startswith("l2hd."):
        return found
    raise ValueError(f"it holds a {name}, which is not one of l2hd's dataclasses")
