"""Spearman's correlation from pandas, which spares the import of SciPy's statistics."""

import numpy as np
import pandas as pd


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Over the rows that have both values; 0 if either is constant."""
    both = pd.DataFrame({"first": first, "second": second})
    return float(np.nan_to_num(both.corr("spearman").to_numpy()[0, 1]))
