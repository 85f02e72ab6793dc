from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2hd.evaluation.percentiles import Percentiles
from l2hd.evaluation.published import published
from l2hd.evaluation.scoring import random_batches, score_batches
from l2hd.methods.registry import BASELINES
from l2hd.space import Number, OfflineData, Space
from l2hd.tasks import load_task


def test_percentiles_of_128_scores_take_the_higher_neighbour():
    assert Percentiles.of(np.arange(128.0)) == Percentiles(127, 102, 64)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(-1e6, 1e6), min_size=1))
def test_percentiles_are_scores_of_the_batch_in_order(scores):
    found = Percentiles.of(np.array(scores))
    assert found.p100 == max(scores) >= found.p80 >= found.p50 == sorted(scores)[len(scores) // 2]
    assert found.p80 in scores


def test_the_oracle_is_asked_once_about_each_design(tiny_task):
    asked = []

    def oracle(designs):
        asked.append(sorted(designs["sequence"]))
        return designs["sequence"].map({"AAAAA": 1.0, "CCCCC": np.nan, "GGGGG": 3.0}).to_numpy()

    task = replace(load_task(tiny_task), oracle=oracle, score_range=(-1.0, 3.0))
    batches = {"x": ["GGGGG", "AAAAA", "GGGGG"], "y": ["CCCCC", "AAAAA"]}
    scores = score_batches(task, {k: pd.DataFrame({"sequence": v}) for k, v in batches.items()})
    assert asked == [["AAAAA", "CCCCC", "GGGGG"]]
    assert scores["batch"].tolist() == list("xxxyy")
    assert scores["score"].tolist() == [1, 0.5, 1, 0, 0.5]
    assert scores["failed"].tolist() == [False, False, False, True, False]


def test_only_one_control_avoids_the_offline_data(tiny_task):
    data = load_task(tiny_task).data
    batches = random_batches(data, 100, seed=0)
    assert [len(batch) for batch in batches.values()] == [100, 100]
    assert batches["random"]["sequence"].isin(data.designs["sequence"]).any()
    assert not batches["random-unseen"]["sequence"].isin(data.designs["sequence"]).any()


@pytest.mark.parametrize("task", ["ant", "dkitty", "tfbind8", "tfbind10"])
def test_published_figures_cover_the_papers_methods(task):
    for method in ("l2hd", *BASELINES):
        mean = published(task, method).mean
        assert mean.p100 >= mean.p80 >= mean.p50


def test_published_figures_belong_to_the_papers_tasks_alone():
    assert published("tfbind8", "l2hd").mean == Percentiles(0.986, 0.839, 0.675)
    assert published("ant-builtin", "l2hd") is published("tfbind8-CRX_REF_R1", "l2hd") is None


def test_a_continuous_space_needs_one_random_batch():
    data = OfflineData(Space((Number("x", 0, 1),)), pd.DataFrame({"x": [0.5]}), np.zeros(1))
    batches = random_batches(data, 10, seed=0)
    assert batches["random"].equals(batches["random-unseen"])
