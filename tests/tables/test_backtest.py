from dataclasses import replace

import numpy as np
import pandas as pd

from l2hd.tables.backtest import hide_best


def test_the_best_designs_are_hidden_with_all_their_replicates(study_of, runs):
    _, data = study_of(pd.concat([runs, runs], ignore_index=True))
    given, hidden = hide_best(data, seed=0)
    assert given.designs.merge(hidden.designs).empty
    assert len(given.scores) == 2 * hidden.given == 2 * (len(runs) - len(hidden.scores))
    assert sorted(hidden.scores[hidden.is_best]) == sorted(runs["yield"])[-12:]


def test_with_an_aim_the_nearest_designs_are_the_best(study_of, runs):
    given, hidden = hide_best(replace(study_of(runs)[1], aim=20.0), seed=0)
    assert np.abs(hidden.scores[hidden.is_best] - 20).max() < np.abs(given.scores - 20).min()
