"""Reads and writes space files, which are YAML."""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import yaml

from l2hd.errors import L2HDError, require
from l2hd.tables.notes import typed
from l2hd.tables.spec import FORMAT, Column, Range, Rule, Spec

STAMP = "# Fingerprint, by which l2hd knows not to replace this file once you edit it: "
LISTS = ("levels", "positions")
GUIDE = """\
# The search space. Edit it, then pass it back with --space.
# Whatever you delete is worked out from the table again.
#   goal      maximize, minimize, or a number to hit
#   number    low, high and step (none for no rounding); or levels; or fixed
#   category  levels (those that may be proposed), or fixed
#   sequence  alphabet, parent, max_mutations, positions
#   ignore    the column is neither searched nor learned from
"""
CONSTRAINTS_GUIDE = """\
# Your own rules, such as:
#   - {sum: [a, b, c], equals: 100}
#   - {sum: {a: 2, b: -1}, at_least: 0, at_most: 5}
#   - forbid: {solvent: [water, methanol], temperature: {above: 100}}
constraints:"""


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text, so that a level called NO or 007 keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            require(
                keys.index(key.value) == index,
                f"Line {key.start_mark.line + 1} of the space file says '{key.value}' a second "
                "time. Merge the two entries.",
            )
        return super().construct_mapping(node, deep)


def load_spec(source: Path | str | Mapping[str, Any]) -> Spec:
    """From a space file, or from a dictionary of the same shape."""
    from pydantic import TypeAdapter, ValidationError

    content = _as_text(source) if isinstance(source, Mapping) else _read(Path(source))
    require(isinstance(content, dict), "A space file holds keys such as 'columns:'.")
    require(
        content.get("format", str(FORMAT)) == str(FORMAT),
        f"The space file has format {content.get('format')}, but this version reads {FORMAT}.",
    )
    try:
        return TypeAdapter(Spec).validate_python(_expand(content))
    except ValidationError as error:
        raise L2HDError(_explain(error.errors())) from error


def _read(path: Path) -> Any:
    require(path.is_file(), f"There is no space file {path}.")
    try:
        return yaml.load(path.read_bytes(), _TextLoader) or {}
    except (yaml.YAMLError, OSError) as error:
        raise L2HDError(f"{path.name} is not valid YAML in UTF-8: {error}") from error


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _as_text(item) for key, item in value.items() if item is not None}
    return [_as_text(item) for item in value] if isinstance(value, list | tuple) else str(value)


def _expand(content: dict) -> dict:
    """Spell out the short forms. Anything malformed passes through, for validation to name."""
    content = {key: value for key, value in content.items() if value != "" or key == "patterns"}
    if isinstance(goal := content.get("goal"), str):
        content["goal"] = goal.lower().replace("mise", "mize")
    if isinstance(columns := content.get("columns"), dict):
        content["columns"] = {
            name: _expand_entry({"kind": entry} if isinstance(entry, str) else entry)
            for name, entry in columns.items()
        }
    for key in {"patterns", "constraints"} & content.keys():
        if isinstance(rules := content[key] or [], list):
            content[key] = [_expand_entry(rule) for rule in rules]
    return content


def _expand_entry(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    entry = {
        k: [v] if k in LISTS and isinstance(v, str) else v for k, v in entry.items() if v != ""
    }
    if isinstance(names := entry.get("sum"), list):
        entry["sum"] = dict.fromkeys(map(str, names), 1)
    if isinstance(parts := entry.get("forbid"), dict):
        entry["forbid"] = {name: [v] if isinstance(v, str) else v for name, v in parts.items()}
    return entry


def _explain(errors: list[Any]) -> str:
    error = max(errors, key=lambda error: len(error["loc"]))
    # Pydantic adds the branch of a union to the path: leave that out.
    parts = [p for p in error["loc"] if not re.match(r"(literal|tuple)\[|float$|Range$", str(p))]
    where = " > ".join(f"item {p + 1}" if isinstance(p, int) else p for p in parts)
    if error["type"] != "unexpected_keyword_argument":
        alike = [e["msg"] for e in errors if len(e["loc"]) == len(error["loc"])][:2]
        return f"In the space file, {where} is {error['input']!r}. {'. Or: '.join(alike)}."
    owner = Spec if len(parts) == 1 else Column if parts[0] == "columns" else Rule
    keys = [f.name for f in fields(Range if "forbid" in parts[:-1] else owner) if f.name != "why"]
    return f"In the space file, {where} is not a known key. The keys are: {', '.join(keys)}."


def dump_spec(spec: Spec) -> str:
    lines = [f"{key}: {_flow(getattr(spec, key))}" for key in ("format", "target", "goal")]
    lines += [f"outliers: {spec.outliers}  # or keep, to take every result at its word", "columns:"]
    for name, column in spec.columns.items():
        comment = "".join(letter if letter.isprintable() else " " for letter in column.why)
        lines.append(f"  {_flow(name)}: {_flow(column)}" + (f"  # {comment}" if comment else ""))
    lines.append("# Rules that the past rows follow and proposals keep. For none, write [].")
    lines.append("patterns:" if spec.patterns else "patterns: []")
    lines += [f"  - {_flow(rule)}" for rule in spec.patterns or ()]
    lines += [CONSTRAINTS_GUIDE, *(f"  - {_flow(rule)}" for rule in spec.constraints)]
    body = GUIDE + "\n".join(lines) + "\n"
    return f"{STAMP}{_fingerprint(body)}\n{body}"


def is_unedited(text: str) -> bool:
    stamp, _, body = text.partition("\n")
    return stamp == STAMP + _fingerprint(body)


def _fingerprint(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()[:12]


def _flow(value: Any) -> str:
    if is_dataclass(value):
        entry = {
            key: item for key, item in vars(value).items() if item is not None and key != "why"
        }
        if set(entry.get("sum", {}).values()) == {1}:
            entry["sum"] = tuple(entry["sum"])
        return _flow(entry)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return typed(value)
    # Quote whatever another YAML reader, too, could take for something else.
    word = re.fullmatch(r"[^\W\d]([\w ./()%+-]*[\w)%])?", value)
    keyword = value.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    if (word and not keyword) or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9]|-\d+)?", value):
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
