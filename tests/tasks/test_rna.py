import sys

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.tasks import load_task, rna

pytest.importorskip("RNA")


@pytest.mark.parametrize("name", rna.TARGETS)
def test_the_offline_set_is_low_distinct_and_agrees_with_the_oracle(name):
    task = load_task(name)
    assert task.data.designs["sequence"].nunique() == 5000
    assert 0.11 < task.data.scores.max() <= 0.12
    sample = task.data.take(np.arange(0, 5000, 100))
    np.testing.assert_allclose(task.score(sample.designs).values, sample.scores, atol=1e-6)


def test_the_scale_is_the_full_complements_energy_per_14_letters():
    target = rna.TARGETS["rna1"]
    complement = target[::-1].translate(str.maketrans("ACGU", "UGCA"))
    assert rna.binding(target, [complement])[0] == pytest.approx(100 / 14, rel=0.01)


def test_the_packaged_set_is_plain_rejection_sampling():
    target, rng = rna.TARGETS["rna2"], np.random.default_rng(0)
    drawn = rna.DESIGN.to_column(np.vstack([rna.DESIGN.sample(200, rng) for _ in range(3)]))
    expected = drawn[rna.binding(target, drawn) <= rna.OFFLINE_CEILING].tolist()
    assert len(expected) > 20
    assert load_task("rna2").data.designs["sequence"][: len(expected)].tolist() == expected
    screened = rna.draw_offline_set(target, len(expected), seed=0, word_length=4)
    assert screened["sequence"].tolist() == expected


def test_a_missing_viennarna_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "RNA", None)
    with pytest.raises(L2HDError, match="pip install ViennaRNA"):
        load_task("rna1")
