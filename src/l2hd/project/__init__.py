"""Runs the pipelines under Kedro: configuration, validation, the session and tracking."""

import os
from pathlib import Path

import l2hd.telemetry  # noqa: F401

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the configuration inside the package; a checkout has it at its root.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

# Kedro sets up logging when it is imported.
os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(CONF / "logging.yml"))
# By default PyTorch's idle threads spin for milliseconds, so runs that share cores slow each other
# down several times over. This takes effect if PyTorch is imported later.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
