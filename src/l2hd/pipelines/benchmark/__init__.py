"""Tasks × methods × seeds on Dask, and the paper's comparison tables."""

from l2hd.pipelines.benchmark.pipeline import create_pipeline

__all__ = ["create_pipeline"]
