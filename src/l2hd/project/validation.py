"""Builds frozen settings from untyped parameters, and names the one that is wrong."""

from collections.abc import Collection, Iterable
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, get_type_hints

from l2hd.errors import L2HDError, require
from l2hd.plugins import did_you_mean


def check_names(given: Iterable[str], known: Collection[str], prefix: str = "") -> None:
    for name in given:
        if name not in known:
            options = sorted(prefix + option for option in known)
            hint = did_you_mean(f"{prefix}{name}", options)
            listed = f" The choices are: {', '.join(options)}." if options else ""
            raise L2HDError(f"There is no parameter '{prefix}{name}'.{hint or listed}")


def build(kind: Any, value: Any, name: str, default: Any = None) -> Any:
    """`value` as a `kind`. A dataclass takes the fields that `value` leaves out from `default`."""
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return _convert(kind, value, name)
    given = {} if value is None else value
    prefix = f"{name}." if name else ""
    declared = {field.name: field for field in fields(kind) if field.init}
    require(
        isinstance(given, dict),
        f"'{name}' is a group. Set one of: {', '.join(prefix + f for f in declared)}.",
    )
    check_names(given, declared, prefix)
    hints = get_type_hints(kind)
    values = {}
    for key, field in declared.items():
        fallback = field.default if field.default_factory is MISSING else field.default_factory()
        fallback = fallback if default is None else getattr(default, key)
        if key in given:
            inner = fallback if is_dataclass(fallback) else None
            values[key] = build(hints[key], given[key], prefix + key, inner)
        else:
            require(fallback is not MISSING, f"The parameter '{prefix}{key}' needs a value.")
            values[key] = fallback
    try:
        return kind(**values)
    except L2HDError as error:
        # A dataclass names its own field, without knowing which group it is.
        group = prefix if str(error).partition(" ")[0] in declared else ""
        raise L2HDError(f"{group}{error}") from error


def flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Nested settings under the dotted names that `--params` takes."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if not isinstance(value, dict):
        return {name: value}
    parts = (flatten(inner, f"{name}.{key}" if name else key) for key, inner in value.items())
    return {key: leaf for part in parts for key, leaf in part.items()}


def _convert(kind: Any, value: Any, name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    try:
        converted = TypeAdapter(kind, config=config).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "It should")
        raise L2HDError(f"The parameter '{name}' cannot be {value!r}. {reason}.") from error
    require(
        isinstance(converted, bool) or not isinstance(value, bool),
        f"The parameter '{name}' cannot be true or false.",
    )
    return converted
