import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy import stats

from l2hd.evaluation.comparison import Measurement, Trial, Trials, summarise
from l2hd.evaluation.comparison_tables import benchmark_tables, published_score
from l2hd.evaluation.distributions import distribution_plot
from l2hd.evaluation.overview import Overview
from l2hd.evaluation.table_formats import Entry, Table, to_latex, to_markdown
from l2hd.pipelines.ablations.nodes import published_ablation

PROTOCOL = {"select.n": 128, "labelled_fraction": 1.0, "preset": "default"}


def trials(scores, table="", protocol=PROTOCOL):
    """`scores` has, for each (task, method), a raw score for each seed, or None for a failure."""

    def measurement(score):
        if score is None:
            return Measurement("code", error="broken")
        return Measurement("code", {"raw": [score] * 2, "selected": [1 - score, 0]}, 0.4, 3, 1)

    rows = [
        Trial(table, method, method, task, seed, protocol, "code", measurement(score))
        for (task, method), by_seed in scores.items()
        for seed, score in enumerate(by_seed)
    ]
    return Trials(tuple(rows), len(rows), 0)


def raw_best(scores):
    return summarise(trials(scores), published_score).query("batch == 'raw' and percentile == 100")


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(0, 1000), min_size=2, max_size=9, unique=True))
def test_intervals_agree_with_scipy(values):
    scores = np.array(values) / 1000
    row = raw_best({("a", "x"): [*scores, None]}).iloc[0]
    interval = stats.ttest_1samp(scores, 0).confidence_interval(0.95)
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(interval)
    assert [row["mean"], row["sd"]] == pytest.approx([scores.mean(), scores.std(ddof=1)])
    assert [row["seeds"], row["failed"]] == [len(scores), 1]


def test_ranks_share_ties_and_do_not_reward_a_missing_task():
    scores = {"x": (0.9, 0.5, None), "y": (0.9, 0.7, None), "z": (1.0, None, None)}
    rows = raw_best({(t, m): [s] for m in scores for t, s in zip("abc", scores[m], strict=True)})
    ranks = rows.groupby("label")["mean_rank"].max()
    np.testing.assert_array_equal(ranks, [(2.5 + 2) / 2, (2.5 + 1) / 2, np.nan])


def test_the_overview_has_means_and_ranks():
    runs = trials({("a", "x"): [0.9], ("a", "y"): [0.1], ("b", "x"): [0.2], ("b", "y"): [0.3]})
    rows = Overview.of(summarise(runs, published_score), runs).rows
    assert rows["a"][0] == ["x", "0.900 0.900 0.900", "0.100 0.100 0.100", "3", "1"]
    assert rows["mean rank"][0][1].split() == ["1.50"] * 3


def test_published_figures_stand_apart_and_only_where_they_compare():
    scores = {("tfbind8", "l2hd"): [0.5, 0.7], ("ant-builtin", "l2hd"): [0.25, None]}
    text = to_markdown(benchmark_tables(summarise(trials(scores), published_score)), [])
    assert "| tfbind8 published | tfbind8 raw | tfbind8 selected | ant-builtin raw |" in text
    assert "| l2hd | 2 | 0.986 ± 0.007 | **0.600 ± 0.141** [-0.671, 1.871] |" in text
    assert "| **0.250** (1 failed) |" in text
    assert "| l2hd | 3.0 (1.0) | 3.0 (1.0) |" in text
    fewer = trials(scores, protocol=PROTOCOL | {"select.n": 16})
    assert summarise(fewer, published_score)["published_mean"].isna().all()

    (trial,) = trials({("tfbind8", "lowest"): [0.5]}, "start_from").trials
    assert published_ablation(trial, 100) == (0.969, 0.009)
    assert published_ablation(trial, 50) is None


@pytest.mark.parametrize("text", ["a|b", "*x* _y_ `z`", "<img src=x>", "[a](b)", "a\nb\\", "a_b"])
def test_users_text_stays_text(text):
    tables = [Table("t", [[Entry("head")], [Entry(text)]])]
    tokens = MarkdownIt().enable("table").parse(to_markdown(tables, []))
    cell = tokens[[token.type for token in tokens].index("td_open") + 1]
    assert {child.type for child in cell.children} == {"text"}
    assert "".join(child.content for child in cell.children) == " ".join(text.split())


def test_latex_is_escaped():
    text = to_latex([Table("t", [[Entry("head")], [Entry(r"\input{a_b} & 5%")]])], ["ΔG"])
    assert r"\textbackslash{}input\{a\_b\} \& 5\% \\" in text
    assert text.isascii()


def test_the_figure_pools_seeds_and_survives_gaps():
    scores = {("a", "l2hd"): [0.2, 0.6], ("a", "same"): [0.5], ("a", "$^$"): [None]}
    figure = distribution_plot(trials(scores))
    lines = {line.get_label(): line.get_xdata()[0] for line in figure.axes[0].lines}
    assert [lines["L2HD's median"], lines["L2HD's best"]] == pytest.approx([0.4, 0.6])
    figure.savefig(io.BytesIO(), dpi=20)
