"""Numbers as people write them: either decimal mark, grouped thousands, a unit after them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# These are gaps only among numbers. Among names, they are names.
GAPS = frozenset(
    {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "nan", "null", "nd", "n.d.", "<na>"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "missing", "tbd"}
)
UNIT = r"(?: ?(?:%|‰|°[CFK]?|(?:mol|wt|vol) ?%|[mµμnk]?[MLlg]|min|h|s|eq|rpm|bar)| [^\d\s]{1,7})"
NUMERIC = re.compile(rf"[-+−(]?[$€£]?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?[-)]?{UNIT}?")


def looks_numeric(text: str) -> bool:
    return NUMERIC.fullmatch(text) is not None


@dataclass(frozen=True)
class Reading:
    """Texts read with either decimal mark; NaN where a text is no number under that mark."""

    point: np.ndarray
    comma: np.ndarray
    unit: str

    @property
    def marks(self) -> set[str]:
        """The marks that some text can only be read with."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        return {mark for mark, only in ((".", point > comma), (",", comma > point)) if only.any()}

    @property
    def ambiguous(self) -> np.ndarray:
        return (self.point < self.comma) | (self.point > self.comma)

    def values(self, mark: str) -> np.ndarray:
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def read_plain(texts: pa.ChunkedArray) -> np.ndarray | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    try:
        for part in (texts[:20], texts):
            numbers = pc.cast(pc.if_else(pc.equal(part, ""), None, part), pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy()


def read_written(texts: pa.Array) -> Reading:
    unit = _common_unit(texts[:1000].to_pylist())
    if unit:
        texts = pc.replace_substring_regex(texts, rf" ?\Q{unit.strip()}\E$", "")
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "^[−–]", "-")
    texts = pc.replace_substring_regex(texts, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    texts = pc.replace_substring_regex(texts, "^(-?)[$€£] ?", r"\1")
    return Reading(_read(texts, ".", ","), _read(texts, ",", "."), unit)


def _common_unit(texts: list[str]) -> str:
    """The unit, if every number that has one has the same."""
    found = (re.fullmatch(rf"[-+−]?[\d.,]*\d({UNIT})", text) for text in texts)
    units = [match[1] for match in found if match]
    numbers = sum(map(looks_numeric, texts))
    shared = len({unit.strip() for unit in units}) == 1
    return units[0] if shared and (2 * len(units) > numbers or units[0].strip() == "%") else ""


def _read(texts: pa.Array, mark: str, other: str) -> np.ndarray:
    group = f"[{other} '’]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    number = rf"^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))$"
    texts = pc.if_else(pc.match_substring_regex(texts, number), texts, None)
    texts = pc.replace_substring(pc.replace_substring_regex(texts, group, ""), mark, ".")
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


def tidy(values: np.ndarray) -> np.ndarray:
    """Remove floating-point dust, so that 0.30000000000000004 is the same setting as 0.3."""
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = values.round(9)
        return np.where(np.abs(rounded - values) <= 1e-15 * np.abs(values), rounded, values) + 0.0
