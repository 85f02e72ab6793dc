"""Importing this module turns Kedro's and MLflow's usage reports off.

MLflow reads only environment variables for that. So that a bare `mlflow ui` is covered too, the
package registers `NoTags` as an MLflow plug-in, which makes MLflow import this module at its start.
"""

import os

os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")


class NoTags:
    """An MLflow run context provider that is never in context."""

    def in_context(self) -> bool:
        return False
