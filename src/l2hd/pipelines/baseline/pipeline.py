"""L2HD's graph with one node in place of the pairs and the bridge."""

from kedro.pipeline import Node, Pipeline

from l2hd.pipelines.baseline import nodes
from l2hd.pipelines.l2hd.pipeline import RUN, SETTINGS, surrogate_nodes, task_nodes


def create_pipeline() -> Pipeline:
    run_method = Node(
        nodes.run_method,
        ["offline_data", "params:method_settings", SETTINGS, RUN],
        "samples",
        name="run_method",
        tags=["method_settings", "adapt.samples", "select.n", "select.enabled"],
    )
    return Pipeline([task_nodes(), surrogate_nodes(), run_method])
