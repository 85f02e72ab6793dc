"""L2HD on a benchmark task, stage by stage."""

from l2hd.pipelines.l2hd.pipeline import create_pipeline

__all__ = ["create_pipeline"]
