import pickle
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from l2hd.tasks.robots.pickles import read_arrays


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("pickles") / "policy.pkl"

    def read(content):
        path.write_bytes(content)
        return read_arrays(path)

    return read


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    array=hnp.arrays(hnp.floating_dtypes() | hnp.integer_dtypes(), hnp.array_shapes(max_dims=2)),
    order=st.sampled_from("CF"),
    protocol=st.integers(0, 5),
    mapping=st.sampled_from([dict, OrderedDict]),
)
def test_arrays_come_out_as_pickle_would_give_them(read, array, order, protocol, mapping):
    array = np.asarray(array, order=order)
    saved = mapping(weight=array, step=3, log_alpha=np.float32(0.5), name="actor")
    arrays = read(pickle.dumps(saved, protocol))
    assert list(arrays) == ["weight"]
    np.testing.assert_array_equal(arrays["weight"], array)


def test_pickles_of_numpy_1_are_read(read):
    content = pickle.dumps({"w": np.arange(3.0)}, 3).replace(b"numpy._core", b"numpy.core")
    assert read(content)["w"].tolist() == [0, 1, 2]


def test_nothing_that_a_pickle_names_is_run(read, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    with pytest.raises(ValueError, match="only arrays are read"):
        read(pickle.dumps({"w": Touches()}))
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("value", "message"),
    [({"w": np.array([{}, 1], object)}, "only numbers"), ([np.zeros(2)], "no mapping")],
)
def test_other_contents_are_refused(read, value, message):
    with pytest.raises(ValueError, match=message):
        read(pickle.dumps(value))


def test_every_truncation_is_refused(read):
    content = pickle.dumps({"w": np.arange(3.0)})
    for length in range(len(content)):
        with pytest.raises(ValueError, match=r"."):
            read(content[:length])
