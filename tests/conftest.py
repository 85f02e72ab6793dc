import os
from pathlib import Path

import pytest

import l2hd.project  # noqa: F401  Sets up logging and turns telemetry off before Kedro is imported.

# MLflow takes seconds to start, so only the tests that ask for `tracking` pay for it.
os.environ["L2HD_TRACKING"] = "off"
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.pop("KEDRO_ENV", None)


@pytest.fixture
def tracking(monkeypatch):
    monkeypatch.delenv("L2HD_TRACKING")


@pytest.fixture(scope="session")
def tiny_task():
    return f"{Path(__file__).parent / 'runs' / 'tiny_task.py'}:make"


@pytest.fixture
def tiny_params(tiny_task):
    """Parameters with which a whole run takes a fraction of a second."""
    return {
        "task": tiny_task,
        "surrogate": {"centres": 32, "trend_steps": 0},
        "kernels": {"draws": 2},
        "pairs": {"starts": 32, "steps": 6},
        "bridge": {"epochs": 2, "epoch_steps": 5, "width": 16},
        "adapt": {"samples": 64, "steps": 3},
        "select": {"n": 16},
    }
