"""How well a table leads to its own best rows."""

from l2hd.pipelines.backtest.pipeline import create_pipeline

__all__ = ["create_pipeline"]
