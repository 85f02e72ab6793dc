"""The benchmark's graph, with variants of L2HD for rows."""

from kedro.pipeline import Pipeline

from l2hd.pipelines.ablations import nodes
from l2hd.pipelines.benchmark.pipeline import REPORTS, study


def create_pipeline() -> Pipeline:
    return study("ablations", nodes.plan_ablations, nodes.report_ablations, REPORTS)
