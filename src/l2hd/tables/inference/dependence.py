"""How far one column follows from others."""

import numpy as np

from l2hd.tables.inference.evidence import Evidence

MODEL_ROWS = 300
# As a share of the column's spread; rounding to two digits leaves about half of this.
FORMULA_ERROR = 0.06


def explained_share(evidence: Evidence, name: str, others: list[str]) -> float:
    """Leave-one-out R² of kernel ridge regression on ranks: settings are chosen, results follow."""
    rows = evidence.sample[[*others, name]].dropna(subset=name)
    # Rows that share a recipe would give each other away.
    rows = rows.drop_duplicates(others).drop_duplicates(name)
    rows = rows.iloc[:: len(rows) // MODEL_ROWS + 1]
    if len(rows) < 8:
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


def is_formula(evidence: Evidence, name: str, others: list[str]) -> bool:
    """Whether it is so nearly a sum or a ratio of other numbers that it must have been computed."""
    numbers = evidence.sample[[*(other for other in others if other in evidence.numeric), name]]
    for frame in (numbers, numbers.where(numbers > 0).apply(np.log)):
        z = frame.dropna().to_numpy()
        if len(z) > z.shape[1] + 5:
            z = (z - z.mean(0)) / (z.std(0) + 1e-300)
            x, y = z[:, :-1], z[:, -1]
            if np.std(y - x @ np.linalg.lstsq(x, y)[0]) < FORMULA_ERROR:
                return True
    return False
