"""Other results beside the target. Nobody can set them, and they would give the target away."""

import numpy as np
import pandas as pd

from l2hd.tables.inference.evidence import Evidence, has_few_levels, words
from l2hd.tables.notes import Note

SPREADS = {
    "std",
    "stdev",
    "stddev",
    "sd",
    "sem",
    "stderr",
    "err",
    "error",
    "uncertainty",
    "variance",
}
STATISTICS = SPREADS | {"mean", "avg", "average", "median", "se", "ci", "rep", "replicate", "dev"}
RESULTS = {"yield", "yld", "conversion", "conv", "selectivity", "ton", "tof", "sty", "ee", "purity"}
RESULTS |= {"impurity", "fitness", "score", "result", "outcome", "response", "output", "objective"}
RESULTS |= {
    "efficiency",
    "activity",
    "reads",
    "count",
    "counts",
    "rank",
    "cost",
    "loss",
    "accuracy",
}
RESULTS |= {"measured", "measurements", "strength", "stability", "viability", "titer", "titre"}
MODEL_ROWS = 300


def find_named_outcomes(evidence: Evidence) -> None:
    """Those that their name or their gaps give away, wherever they stand."""
    target, sample = evidence.table.target, evidence.sample[evidence.searched]
    stem = set(words(target)) - STATISTICS
    namesakes = [name for name in sample if stem and stem <= set(words(name))]
    no_result = np.isnan(evidence.scores)
    pending = no_result & (sample.notna().mean(axis=1) >= 0.5).to_numpy()
    for name in sample:
        parts, empty = set(words(name)), sample[name].isna().to_numpy()
        is_number = evidence.columns[name].kind == "number"
        if pending.sum() >= 3 and empty[pending].mean() >= 0.95 and empty[~no_result].mean() < 0.5:
            evidence.ignore(name, f"another result: empty wherever {target} is")
        elif is_number and name in namesakes:
            close = (
                0.5 if parts - STATISTICS == stem and 2 * len(namesakes) <= sample.shape[1] else 0.9
            )
            spread = set(words(name.replace("(", " "))) & SPREADS
            if spread or _agreement(sample[name].to_numpy(), evidence.scores) > close:
                evidence.ignore(name, f"another result: a form of {target}")
        elif is_number and (parts & SPREADS or {"#", "measurements"} <= parts):
            evidence.ignore(name, "another result: describes the measurement")


def find_outcomes(evidence: Evidence) -> None:
    """Results stand together, so look outward from the target until a setting turns up."""
    order = list(evidence.table.columns)
    place = order.index(evidence.table.target)
    _look_along(evidence, order[:place][::-1], inputs=None)
    before = [name for name in order[:place] if name in evidence.searched]
    _look_along(evidence, order[place + 1 :], inputs=before or None)


def _look_along(evidence: Evidence, names: list[str], inputs: list[str] | None) -> None:
    """`inputs` are given if `names` come after both them and the target, as results tend to.

    No one sign is enough, since a setting can also predict the target or follow other settings.
    """
    beside_result = False
    crowded = len(set(names) & set(evidence.searched)) > len(inputs or ())
    for name in names:
        if name not in evidence.searched:
            beside_result |= evidence.columns[name].why.startswith("another result")
            continue
        others = inputs or [other for other in evidence.searched if other != name]
        values = evidence.sample[name]
        if inputs and _grades(values, evidence.scores):
            evidence.ignore(name, f"another result: grades {evidence.table.target}")
            continue
        if name in evidence.kept or name not in evidence.numeric or has_few_levels(values):
            if inputs:
                continue
            return
        if not others:
            return
        named = bool(set(words(name)) & RESULTS)
        agreement = _agreement(values.to_numpy(), evidence.scores)
        telling = agreement > 0.95 or _completes_target(evidence, name, others)
        if not (inputs or named or telling or beside_result or agreement > 0.5):
            return
        explained = _explained(evidence, name, others)
        responds = explained > max(0.15, 6 / len(values), 0.6 * bool(inputs and crowded))
        signs = named + bool(inputs) + responds + (telling or (named and agreement > 0.5))
        if (signs >= 2 and (named or inputs or explained > 0.5)) or (
            beside_result and explained > 0.9
        ):
            reason = "it follows from the inputs" if responds else "by its name and place"
            evidence.ignore(name, f"another result: {reason}")
            beside_result = False
            continue
        if named or explained > 0.6 or (inputs and not crowded):
            text = f"'{name}' is taken for a setting. If it is measured, add --ignore '{name}'."
            evidence.notes.append(Note(text, True))
        if not inputs or crowded:
            return


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The size of the rank correlation."""
    return float(
        np.nan_to_num(abs(pd.DataFrame([first, second]).T.corr("spearman").to_numpy()[0, 1]))
    )


def _completes_target(evidence: Evidence, name: str, others: list[str]) -> bool:
    """Whether the target is this column times or over another, as yield is TON times loading."""
    values = evidence.sample[name].to_numpy()[:MODEL_ROWS]
    partners = evidence.sample[[n for n in others if n in evidence.numeric][:20]][:MODEL_ROWS]
    both = pd.concat([partners.mul(values, axis=0), partners.rdiv(values, axis=0)], axis=1)
    return any(
        _agreement(column, evidence.scores[:MODEL_ROWS]) > 0.99 for column in both.T.to_numpy()
    )


def _grades(values: pd.Series, scores: np.ndarray) -> bool:
    """Whether a few levels, such as pass and fail, cut the target's range into pieces."""
    ranges = pd.Series(scores).groupby(values.to_numpy()).agg(["min", "max", "count"]).dropna()
    if not 2 <= len(ranges) <= 6 or ranges["count"].min() < 5:
        return False
    low, high = ranges.sort_values("min")[["min", "max"]].to_numpy().T
    gaps = low[1:] - high[:-1]
    return bool(((gaps > 0) & (gaps < 0.1 * (high[-1] - low[0]))).all())


def _explained(evidence: Evidence, name: str, others: list[str]) -> float:
    """Leave-one-out R² of kernel ridge regression on ranks: settings are chosen, results follow."""
    rows = evidence.sample[[*others, name]].dropna(subset=name).drop_duplicates(others)
    rows = rows.iloc[:: len(rows) // MODEL_ROWS + 1]
    if rows[name].nunique() < 5:
        return 0.0
    numeric = [other for other in others if other in evidence.numeric]
    x = (rows[numeric].rank(pct=True).fillna(0.5).to_numpy() - 0.5) * 6**0.5
    distance = (x**2).sum(1) + (x**2).sum(1)[:, None] - 2 * x @ x.T
    for other in set(others) - set(numeric):
        codes = rows[[other]].fillna(0).to_numpy(int)
        if evidence.columns[other].kind == "sequence":
            texts = evidence.table.text(other).categories[codes[:, 0]].to_numpy(str)
            codes = texts.view(np.uint32).reshape(len(texts), -1)
        distance += sum(column != column[:, None] for column in codes.T)
    spectrum, basis = np.linalg.eigh(1 + np.exp(-distance / (2 * distance.mean() or 1)))
    y = rows[name].rank().to_numpy()
    y = (y - y.mean()) / y.std()
    errors = []
    for ridge in (0.003, 0.1):
        inverse = (basis / (spectrum + ridge)) @ basis.T
        errors.append(np.mean((inverse @ y / inverse.diagonal()) ** 2))
    return float(1 - min(errors))
