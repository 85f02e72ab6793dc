"""Plan, run and report. The ablations have the same shape."""

from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node, Pipeline

from l2hd.pipelines.benchmark import nodes

SHARED = ("settings", "preset", "labelled_fraction", "design_bench_data", "design_bench_python")
REPORTS = ("overview", "markdown", "latex", "csv", "cells")


def create_pipeline() -> Pipeline:
    return study("benchmark", nodes.plan_benchmark, nodes.report_benchmark, (*REPORTS, "figure"))


def study(
    name: str, plan: Callable[..., Any], report: Callable[..., Any], outputs: tuple[str, ...]
) -> Pipeline:
    parameters = [f"params:{key}" for key in (name, *SHARED)]
    inputs = [f"{name}_plan", "cell_store", "params:cells"]
    reports = [f"{name}_{output}" for output in outputs]
    return Pipeline(
        [
            Node(plan, parameters, f"{name}_plan", name=f"plan_{name}"),
            Node(nodes.run_plan, inputs, f"{name}_trials", name=f"run_{name}"),
            Node(report, f"{name}_trials", reports, name=f"report_{name}"),
        ]
    )
