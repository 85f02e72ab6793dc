"""Every package under `l2hd.pipelines` is a pipeline of the same name."""

from kedro.framework.project import find_pipelines
from kedro.pipeline import Pipeline


def register_pipelines() -> dict[str, Pipeline]:
    # During a run, Kedro finds only the pipelines that were asked for.
    pipelines = find_pipelines(raise_errors=True)
    if "l2hd" in pipelines:
        pipelines["__default__"] = pipelines["l2hd"]
    return pipelines
