"""The benchmark's stages, with a table in place of the task and a report in place of the oracle."""

from kedro.pipeline import Node, Pipeline

from l2hd.pipelines.l2hd.pipeline import SEED, SETTINGS, method_nodes
from l2hd.pipelines.propose import nodes

TABLE = "params:table"


def create_pipeline() -> Pipeline:
    validate = Node(
        nodes.validate,
        ["study", "offline_data", "problem", "surrogate", SETTINGS, SEED],
        ["validation", "importance"],
        name="validate",
    )
    evidence = ["study", "offline_data", "problem", "batch", "validation", "importance"]
    report = Node(
        nodes.report,
        [*evidence, TABLE, SETTINGS, SEED],
        ["proposals", "candidates", "report", "summary"],
        name="report",
    )
    return table_pipeline("propose", "offline_data", [validate, report])


def table_pipeline(namespace: str, loaded: str, own: list[Node]) -> Pipeline:
    """Load the table as the dataset `loaded`, and add the method's nodes to a pipeline's `own`."""
    load = Node(
        nodes.load_table, TABLE, ["study", loaded, "space"], name="load_table", tags="table"
    )
    return Pipeline(
        [load, method_nodes(), *own], namespace=namespace, parameters={TABLE, SETTINGS, SEED}
    )
