import numpy as np
import pytest

from l2hd.tables.outliers import find_outliers


@pytest.mark.parametrize("slips", [[333], [-222, 333], [1e30, 2e30], [-999, -999], [1e9, 900]])
def test_slips_among_yields_are_found_and_nothing_else(rng, slips):
    found = find_outliers(np.r_[slips, rng.uniform(0, 100, 300), np.nan])
    assert np.flatnonzero(found.wild).tolist() == list(range(len(slips)))
    assert not found.doubtful.any()


def test_a_long_tail_is_left_alone(rng):
    samples = [find_outliers(rng.lognormal(0, 2, 500)) for _ in range(200)]
    assert np.mean([(found.wild | found.doubtful).any() for found in samples]) < 0.03


def test_a_few_real_hits_among_noise_are_left_alone(rng):
    found = find_outliers(np.r_[0.8, 0.9, 1.0, rng.normal(0, 0.01, 200)])
    assert not (found.wild | found.doubtful).any()


def test_a_wild_result_is_pointed_out_and_teaches_nothing(study_of, runs):
    runs.loc[17, "yield"] = 5000
    study, data = study_of(runs)
    assert np.flatnonzero(~data.labelled).tolist() == [17]
    assert any(note.warning and "5000 in row 17" in note.text for note in study.notes)
    assert study_of(runs, outliers="keep")[1].scores[17] == 5000
