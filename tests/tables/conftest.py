from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from l2hd.tables.reading.load import from_frame
from l2hd.tables.space_file import load_spec
from l2hd.tables.study import prepare


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def runs(examples):
    return pd.read_csv(examples / "coupling.csv", keep_default_na=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def study_of():
    """The study and the offline data of a frame, under a space given as a dictionary."""

    def make(frame, target="yield", ignore=(), **space):
        return prepare(from_frame(frame, target), load_spec(space), ignore)

    return make


@pytest.fixture
def quick(tiny_params):
    """The method's settings for runs that only test what is around it."""
    return {key: value for key, value in tiny_params.items() if key not in ("task", "select")}
