"""Makes the controllers and designs of `ant-builtin` and `dkitty-builtin`."""

from l2hd.pipelines.robot_data.pipeline import create_pipeline

__all__ = ["create_pipeline"]
