"""Any other method on a benchmark task, selected and scored as L2HD is."""

from l2hd.pipelines.baseline.pipeline import create_pipeline

__all__ = ["create_pipeline"]
