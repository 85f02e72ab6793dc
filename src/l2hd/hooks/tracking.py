"""Records a pipeline in MLflow as it runs."""

from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node

from l2hd.hooks.outcome import Outcome
from l2hd.project.tracking import TrackedRun


class TrackingHook:
    def __init__(self, run: TrackedRun, outcome: Outcome, parameters: dict[str, Any]) -> None:
        self._run, self._outcome, self._parameters = run, outcome, parameters

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any]) -> None:
        self._version = run_params["run_id"]
        name = pipeline = "+".join(run_params["pipeline_names"])
        if pipeline in ("l2hd", "baseline"):
            name = "{task} {method} seed {seed}".format_map(self._parameters)
            name += " (paper)" if self._parameters["preset"] == "paper" else ""
        tags = {
            "mlflow.source.name": pipeline,
            "env": run_params["env"] or "default",
            **{f"version.{key}": version for key, version in self._outcome.reused.items()},
        }
        self._run.start(name, self._parameters, tags)

    @hook_impl
    def after_node_run(self, node: Node, outputs: dict[str, Any]) -> None:
        metrics = {f"seconds.{node.name}": self._outcome.seconds[node.name]}
        for output in outputs.values():
            # Looked up on the class: a table may have a column of either name.
            if hasattr(type(output), "metrics"):
                metrics |= output.metrics()
            if "losses" in getattr(output, "__dataclass_fields__", ()):
                self._run.log_curve("loss", output.losses)
        self._run.log_metrics(metrics)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str) -> None:
        if path := self._outcome.files.get(dataset_name):
            if path.parent.name == self._version:
                self._run.set_tags({f"version.{dataset_name}": self._version})
            if self._outcome.marks[dataset_name].get("mlflow"):
                self._run.log_file(path)
