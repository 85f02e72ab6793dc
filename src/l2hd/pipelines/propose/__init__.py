"""From a user's table to the next batch."""

from l2hd.pipelines.propose.pipeline import create_pipeline

__all__ = ["create_pipeline"]
