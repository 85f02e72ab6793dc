"""The paper's algorithm as a graph. A node's tags name the parameters that shape its outputs."""

from kedro.pipeline import Node, Pipeline

from l2hd.methods import stages
from l2hd.pipelines.l2hd import nodes

SETTINGS, SEED, RUN = "params:settings", "params:seed", "params:run"


def create_pipeline() -> Pipeline:
    adapt = Node(
        nodes.adapt,
        ["problem", "bridge", SETTINGS, SEED, "stated_maximum"],
        "first_samples",
        name="adapt",
        tags=["adapt", "select.n"],
    )
    return Pipeline([task_nodes(), surrogate_nodes(), bridge_nodes(), adapt])


def method_nodes() -> Pipeline:
    """From `offline_data` to `batch`, for data that has no oracle."""
    adapt = Node(
        stages.adapt,
        ["problem", "bridge", SETTINGS, SEED],
        "first_samples",
        name="adapt",
        tags=["adapt", "select.n"],
    )
    select = Node(
        stages.select,
        ["problem", "surrogate", "samples", SETTINGS, SEED],
        "batch",
        name="select",
        tags=["select", "select.n"],
    )
    return Pipeline([surrogate_nodes(), bridge_nodes(), adapt, select])


def task_nodes() -> Pipeline:
    """All but the method, which goes from `offline_data` to `samples`."""
    return Pipeline(
        [
            Node(
                nodes.load_task,
                [RUN, SETTINGS],
                ["offline_data", "stated_maximum"],
                name="load_task",
                tags=["labelled_fraction", "adapt.use_oracle_maximum"],
            ),
            Node(
                nodes.select,
                ["problem", "surrogate", "samples", SETTINGS, RUN],
                ["batch", "candidates"],
                name="select",
                tags=["select", "select.n"],
            ),
            Node(
                nodes.evaluate, ["batch", "samples", SETTINGS, RUN], "evaluation", name="evaluate"
            ),
            Node(
                nodes.report,
                ["evaluation", RUN],
                ["results", "scores", "score_plot", "best_designs"],
                name="report",
            ),
        ]
    )


def surrogate_nodes() -> Pipeline:
    return Pipeline(
        [
            Node(
                stages.encode,
                ["offline_data", SETTINGS, SEED],
                "problem",
                name="encode",
                # With few labels, a surrogate makes up the others.
                tags=["encoding", "surrogate", "seed"],
            ),
            Node(
                stages.fit_surrogate,
                ["problem", SETTINGS, SEED],
                "surrogate",
                name="fit_surrogate",
                tags="surrogate",
            ),
        ]
    )


def bridge_nodes() -> Pipeline:
    """All but `adapt`, which goes from `bridge` to `first_samples`."""
    return Pipeline(
        [
            Node(
                stages.sample_kernels,
                ["problem", "surrogate", SETTINGS, SEED],
                "kernel_parameters",
                name="sample_kernels",
                tags="kernels",
            ),
            Node(
                stages.make_pairs,
                ["problem", "surrogate", "kernel_parameters", SETTINGS, SEED],
                "pairs",
                name="make_pairs",
                tags="pairs",
            ),
            Node(
                stages.filter_pairs,
                ["pairs", SETTINGS],
                "filtered_pairs",
                name="filter_pairs",
                tags="pairs.margin",
            ),
            Node(
                stages.train_bridge,
                ["filtered_pairs", SETTINGS, SEED],
                "bridge",
                name="train_bridge",
                tags="bridge",
            ),
            Node(
                stages.refine,
                ["problem", "surrogate", "kernel_parameters", "first_samples", SETTINGS, SEED],
                "samples",
                name="refine",
                tags="refine",
            ),
        ]
    )
