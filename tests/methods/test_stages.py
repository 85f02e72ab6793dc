"""The default method, from data to batch, on functions whose optimum is known."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from l2hd.errors import L2HDError
from l2hd.methods import stages
from l2hd.methods.problem import ScoreScale
from l2hd.methods.runtime import threads_for
from l2hd.methods.settings import PairSettings, RefineSettings, SelectSettings
from l2hd.space import Category, Number, OfflineData, Sequence, Space

NUMBERS = Space(tuple(Number(f"x{i}", -1, 1) for i in range(4)))
PROTEIN = Space((Sequence("protein", "ACDEFGHIKLMNPQRSTVWY", 5),))
MIXED = Space(
    (Category("base", tuple("abcde")), Number("t", 0, 100, step=5), Sequence("tag", "ACGT", 3))
)


def bowl(codes):
    return -np.square(codes - 0.4).sum(1)


def matches(codes):
    return (codes == np.arange(5)).sum(1).astype(float)


def mixed(codes):
    return (codes[:, 0] == 3) - abs(codes[:, 1] - 70) / 50 + 0.5 * (codes[:, 2:] == 1).sum(1)


def lower_part(data):
    return data.take(np.flatnonzero(data.scores <= np.quantile(data.scores, 0.9)))


@pytest.mark.parametrize(
    ("space", "function", "rows"),
    [(NUMBERS, bowl, 300), (PROTEIN, matches, 900), (MIXED, mixed, 300)],
)
def test_the_batch_is_new_distinct_and_beats_the_data(measure, quick, space, function, rows):
    data = lower_part(measure(space, function, rows))
    batch = stages.run(data, quick, seed=0)
    assert batch.source == ("bridge",) * 16
    assert not pd.concat([data.designs.drop_duplicates(), batch.designs]).duplicated().any()
    assert np.median(function(space.to_codes(batch.designs))) > data.scores.max()
    assert (np.diff(batch.predicted) <= 1e-6).all()


def test_the_seed_alone_decides_the_batch_and_leaves_torchs_state_alone(measure, quick):
    data, state = measure(MIXED, mixed, 60), torch.get_rng_state()
    first = stages.run(data, quick, seed=1)
    assert torch.equal(state, torch.get_rng_state())
    torch.rand(3)
    again = stages.run(data, quick, seed=1)
    assert again.designs.equals(first.designs)
    assert (again.predicted == first.predicted).all()
    assert (stages.run(data, quick, seed=2).predicted != first.predicted).any()


def test_a_goal_value_is_hit(measure, quick):
    data = measure(NUMBERS, lambda codes: codes.sum(1), 150, noise=0.02, aim=1.0)
    batch = stages.run(data, quick, seed=0)
    assert np.median(abs(batch.designs.sum(axis=1) - 1.0)) < 0.1


def test_huge_values_give_the_same_batch(measure, quick):
    data = measure(MIXED, mixed, 60, noise=0.1)
    huge = stages.run(replace(data, scores=data.scores * 2.0**100), quick, seed=0)
    assert huge.designs.equals(stages.run(data, quick, seed=0).designs)
    assert np.isfinite(huge.sd).all()


def test_a_space_that_runs_out_gives_what_is_left(quick):
    space = Space((Category("a", tuple("wxyz")), Number("b", 1, 5, step=1)))
    codes = space.every_design(20)
    data = OfflineData(space, space.to_frame(codes), codes.sum(1))
    assert len(stages.run(data.take(np.arange(17)), quick, seed=0).designs) == 3
    assert stages.run(data, quick, seed=0).designs.empty


def test_designs_that_the_bridge_did_not_make_say_so(measure, quick):
    data = measure(PROTEIN, matches, 100)
    problem = stages.encode(data, quick, 0)
    samples = pd.DataFrame({"protein": ["ACDEF", "ACDEF", data.designs.protein[0]]})
    batch = stages.select(problem, stages.fit_surrogate(problem, quick, 0), samples, quick, 0)
    assert batch.designs.protein.nunique() == 16
    assert batch.designs.protein[np.array(batch.source) == "bridge"].tolist() == ["ACDEF"]
    assert set(batch.source) == {"bridge", "gp-search"}


def test_hedging_spreads_the_batch(measure, quick):
    data = measure(NUMBERS, bowl, 150, noise=0.5)

    def spread(hedge):
        settings = replace(quick, select=SelectSettings(n=16, hedge=hedge))
        return stages.run(data, settings, seed=0).designs.std().mean()

    assert spread(3.0) > 1.2 * spread(0.0)


def test_a_second_round_of_bridging_goes_on_where_the_first_stopped(measure, quick):
    space = Space(tuple(Number(f"x{i}", -1, 1) for i in range(10)))
    data = measure(space, lambda codes: codes.sum(1), 200, noise=0.1)
    quick = replace(quick, pairs=PairSettings(starts=96, steps=8))

    def median(rounds):
        batch = stages.run(data, replace(quick, refine=RefineSettings(rounds)), seed=0)
        return batch.designs.sum(axis=1).median()

    assert median(1) > median(0) + 1


@pytest.mark.parametrize(("spread", "power"), [(0.1, 1), (0.7, 0.5), (2.0, 0.25)])
def test_the_more_skewed_the_scores_the_stronger_their_root(spread, power):
    scores = np.random.default_rng(0).lognormal(0, spread, 2000)
    scale = ScoreScale.fit(scores, unskew=True)
    assert scale.power == power
    assert np.allclose(scale.to_scores(scale.to_y(scores)), scores)


def test_pass_or_fail_results_keep_their_scale():
    assert ScoreScale.fit(np.r_[np.zeros(95), np.ones(5)], unskew=True).power == 1


def test_few_labels_give_pseudo_labels_near_the_truth(measure, quick):
    full = measure(NUMBERS, bowl, 1000)
    data = full.with_few_labels(0.06, np.random.default_rng(0))
    problem = stages.encode(data, quick, 0)
    assert (problem.labelled, len(problem.y)) == (60, 1000)
    assert np.corrcoef(problem.y[60:], bowl(problem.codes[60:]))[0, 1] > 0.9
    assert np.median(bowl(stages.run(data, quick, 0).designs.to_numpy())) > np.median(full.scores)


def test_replicates_are_merged_and_counted(quick):
    designs = pd.DataFrame({"a": [1.0, 2.0, 1.0, 3.0, 1.0]})
    data = OfflineData(Space((Number("a", 1, 3),)), designs, np.array([1.0, 5, 2, np.nan, 6]))
    problem = stages.encode(data, quick, 0)
    assert problem.counts.tolist() == [3, 1]
    assert problem.score_scale.to_scores(problem.y.numpy()).tolist() == [3, 5]
    assert len(problem.measured) == 3


@pytest.mark.parametrize(("rows", "signal"), [(100, 1), (100, 0), (1500, 1)])
def test_validation_is_honest(measure, quick, rows, signal):
    data = measure(NUMBERS, lambda codes: signal * bowl(codes), rows, noise=0.3)
    problem = stages.encode(data, quick, 0)
    checked = stages.cross_validate(
        data, problem, stages.fit_surrogate(problem, quick, 0), quick, 0
    )
    error = checked.observed - checked.predicted
    assert 0.8 < (abs(error) < 1.645 * checked.sd).mean() < 0.98
    explained = 1 - error.var() / checked.observed.var()
    assert explained > 0.7 if signal else explained < 0.05


def test_both_strands_are_read_only_where_the_data_say_so(measure, quick):
    space = Space((Sequence("dna", "ACGT", 8),))

    def mirrored(*motifs):
        def score(codes):
            return sum(np.char.count(space.to_frame(codes).dna.tolist(), m) for m in motifs) * 1.0

        surrogate = stages.fit_surrogate(
            stages.encode(measure(space, score, 1500), quick, 0), quick, 0
        )
        return {trend.windows.mirrored for trend in surrogate.function.trends if trend.windows}

    assert mirrored("GAT", "ATC") == {True}
    assert mirrored("GAT") == {False}


@pytest.mark.parametrize(
    ("scores", "message"), [([1.0, np.nan], "two rows"), ([2.0, 2.0], "same result")]
)
def test_data_with_nothing_to_learn_is_refused(measure, quick, scores, message):
    with pytest.raises(L2HDError, match=message):
        stages.run(measure(NUMBERS, lambda _: np.array(scores), 2), quick, 0)


def test_a_margin_that_drops_every_pair_is_named(measure, quick, caplog):
    batch = stages.run(measure(NUMBERS, bowl, 30), replace(quick, pairs=PairSettings(margin=99)), 0)
    assert len(batch.designs) == 16
    assert "pairs.margin=99" in caplog.text


def test_proposals_stay_near_data_that_lie_in_a_cluster(measure, quick):
    """Along a thin line, noise is all that the other directions have to tell."""
    space, rng = Space(tuple(Number(f"x{i}", -3, 3) for i in range(12))), np.random.default_rng(0)
    codes = rng.uniform(-1, 1, (800, 1)) + rng.normal(0, 0.05, (800, 12))
    data = OfflineData(space, space.to_frame(codes), codes.mean(1) + rng.normal(0, 0.5, 800))
    designs = stages.run(data, quick, 0).designs
    assert designs.std(axis=1).max() < 0.1
    assert designs.mean(axis=1).median() > 0.7

    spread_out = stages.encode(measure(space, bowl, 800), quick, 0)
    assert stages.fit_surrogate(spread_out, quick, 0).support is None


def test_the_mathematics_imports_without_the_application_stack():
    code = "import sys, l2hd.methods.stages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "l2hd.gp.kernel" in loaded
    assert not {"kedro", "mlflow", "pydantic"} & set(loaded)


def test_small_work_takes_one_thread_and_gives_the_others_back():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        with threads_for(10):
            assert torch.get_num_threads() == 1
        with threads_for(10**9):
            assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
