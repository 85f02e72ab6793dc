"""Other results beside the target. Nobody can set them, and they would give the target away."""

import numpy as np
import pandas as pd

from l2hd.tables.inference.dependence import MODEL_ROWS, explained_share, is_formula
from l2hd.tables.inference.evidence import Evidence, has_few_levels, words
from l2hd.tables.notes import Note
from l2hd.tables.ranks import rank_correlation

SPREADS = {"std", "stdev", "stddev", "sd", "sem", "stderr", "err", "error", "uncertainty"}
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
RESULTS |= {"measured", "strength", "stability", "viability", "titer", "titre"}


def find_named_outcomes(evidence: Evidence) -> None:
    """Those that their name or their gaps give away, wherever they stand."""
    target, sample = evidence.table.target, evidence.sample[evidence.searched]
    stem = set(words(target)) - STATISTICS
    namesakes = [name for name in sample.columns if stem and stem <= set(words(name))]
    no_result = np.isnan(evidence.scores)
    pending = no_result & (sample.notna().mean(axis=1) >= 0.5).to_numpy()
    for name in sample.columns:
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
        elif is_number and parts & SPREADS:
            evidence.ignore(name, "another result: describes the measurement")


def find_outcomes(evidence: Evidence) -> None:
    """Results stand together, so look outward from the target until a setting turns up."""
    order = list(evidence.table.columns)
    place = order.index(evidence.table.target)
    _look_along(evidence, order[:place][::-1], inputs=None)
    before = [name for name in order[:place] if name in evidence.searched]
    _look_along(evidence, order[place + 1 :], inputs=before or None)


def _look_along(evidence: Evidence, names: list[str], inputs: list[str] | None) -> None:
    """`inputs` are given if `names` come after both them and the target, as results tend to."""
    # With more columns after the target than before it, its place says little.
    trailing = inputs is not None and len(set(names) & set(evidence.searched)) <= len(inputs)
    past_results = False
    for name in names:
        if name not in evidence.searched:
            past_results |= evidence.columns[name].why.startswith("another result")
            continue
        values = evidence.sample[name]
        others = inputs or [other for other in evidence.searched if other != name]
        measured = name in evidence.numeric and not has_few_levels(values)
        reason = None
        if inputs and _grades(values, evidence.scores):
            reason = f"grades {evidence.table.target}"
        elif trailing and past_results and name in evidence.numeric:
            reason = "it comes after the others"
        elif measured and others and name not in evidence.kept:
            reason = _weigh_signs(
                evidence, name, others, inputs is not None, trailing, past_results
            )
            past_results &= trailing
        if not (reason and evidence.ignore(name, f"another result: {reason}")) and not trailing:
            return


def _weigh_signs(
    evidence: Evidence,
    name: str,
    others: list[str],
    after_target: bool,
    trailing: bool,
    beside_results: bool,
) -> str | None:
    """Why this number is a result, if it is. A setting can show any one weak sign by itself."""
    values = evidence.sample[name].to_numpy()
    named, agreement = bool(set(words(name)) & RESULTS), _agreement(values, evidence.scores)
    explained = explained_share(evidence, name, others)
    responds = explained > max(0.15, 6 / len(values))
    telling = agreement > 0.95 or _completes_target(evidence, name, others)
    if named and (responds or after_target or telling or agreement > 0.5):
        return "it follows from the inputs" if responds else "by its name and place"
    if (trailing and responds) or (explained > 0.6 and (telling or after_target or beside_results)):
        return "it follows from the inputs"
    if is_formula(evidence, name, others):
        return None
    if explained > 0.85 or (trailing and telling):
        text = f"'{name}' moves with the target or the other inputs, so it is taken for a result"
        evidence.notes.append(Note(f"{text}. If you set it, give its kind in a space file.", True))
        return "it follows from other columns"
    if named or trailing or explained > 0.5:
        text = f"'{name}' is taken for a setting. If it is measured, add --ignore '{name}'."
        evidence.notes.append(Note(text, True))
    return None


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The size of the rank correlation."""
    return abs(rank_correlation(first, second))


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
