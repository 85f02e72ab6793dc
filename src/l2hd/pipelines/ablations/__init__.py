"""L2HD with one thing changed at a time: the paper's Tables 2 to 6, and ours."""

from l2hd.pipelines.ablations.pipeline import create_pipeline

__all__ = ["create_pipeline"]
