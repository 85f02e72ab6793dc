import os
import sys

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.tasks import external, load_task, tfbind

STAND_IN = """
import numpy as np

class Task:
    input_shape, input_dtype, is_discrete = (2, 3), np.float32, False

    def __init__(self):
        self.dataset, self.rows = self, 5
        self.x = np.random.rand(5, 2, 3).astype(np.float32)

    @property
    def y(self):
        return np.arange(self.rows)[:, None]

    def subsample(self):
        self.rows = 11

    def predict(self, x):
        assert x.dtype == np.float32
        return x[:, 1, :1]

def make(name):
    print("pages of library output")
    return {"Toy-v0": Task}[name]()
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    (tmp_path / "design_bench.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("DESIGN_BENCH_PYTHON", sys.executable)


def test_data_and_scores_cross_to_the_other_interpreter(stand_in):
    task = load_task("design-bench-Toy-v0", seed=3)
    x = np.random.RandomState(3).rand(5, 6).astype(np.float32)
    np.testing.assert_array_equal(task.data.designs, x)
    assert task.score_range == (0, 10)
    np.testing.assert_allclose(task.score(task.data.designs).values, x[:, 3] / 10, rtol=1e-6)


def test_the_packages_own_error_is_passed_on(stand_in):
    with pytest.raises(L2HDError, match="KeyError: 'Absent-v0'"):
        load_task("design-bench-Absent-v0")


@pytest.mark.parametrize("python", [None, "/no/such/python"])
def test_a_missing_interpreter_names_the_setting(python, monkeypatch):
    monkeypatch.delenv("DESIGN_BENCH_PYTHON", raising=False)
    with pytest.raises(L2HDError, match="DESIGN_BENCH_PYTHON="):
        load_task("design-bench-Toy-v0", design_bench_python=python)


@pytest.mark.parametrize("classes", [4, 20, 591])
def test_every_alphabet_size_keeps_its_codes(classes):
    codes = np.random.default_rng(0).integers(classes, size=(30, 5)).astype(float)
    space = external._space("Any-v0", codes, classes)
    np.testing.assert_array_equal(space.to_codes(space.to_frame(codes)), codes)


@pytest.mark.skipif(not os.environ.get("DESIGN_BENCH_PYTHON"), reason="needs DESIGN_BENCH_PYTHON")
def test_our_tfbind8_equals_the_real_packages():
    theirs, ours = load_task("design-bench-TFBind8-Exact-v0"), load_task("tfbind8")
    assert ours.data.designs.equals(theirs.data.designs)
    np.testing.assert_array_equal(ours.data.scores, theirs.data.scores)
    designs = tfbind.Dna(8).designs(np.arange(4**8))
    np.testing.assert_array_equal(ours.score(designs).values, theirs.score(designs).values)
