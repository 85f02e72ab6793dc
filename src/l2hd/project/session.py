"""A Kedro session that checks everything first, and accounts for the run however it ends."""

import gc
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

import click
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io.core import VERSION_FORMAT
from kedro.pipeline import Pipeline
from kedro.runner import ParallelRunner

import l2hd.pipelines
from l2hd.errors import L2HDError, require
from l2hd.hooks.lineage import LineageHook
from l2hd.hooks.outcome import Outcome, OutcomeHook
from l2hd.hooks.terminal import TerminalHook
from l2hd.hooks.tracking import TrackingHook
from l2hd.methods.registry import L2HD
from l2hd.plugins import did_you_mean
from l2hd.project.context import ConfigLoader, Context
from l2hd.project.parameters import flat_parameters, keys_read
from l2hd.project.tracking import TrackedRun, start_recorder

SLICES = ("tags", "from_nodes", "to_nodes", "node_names", "from_inputs", "to_outputs")


class RunError(L2HDError, click.ClickException):
    """What `kedro run` prints without a traceback."""

    def __init__(self, message: str) -> None:
        click.ClickException.__init__(self, message)


@dataclass(frozen=True)
class Plan:
    names: list[str]
    pipeline: Pipeline
    values: dict[str, Any]
    parameters: dict[str, Any]


class Session(KedroSession):
    quiet = False
    parent_run_id: str | None = None
    outcome: Outcome
    _plan: Plan | None = None

    def __init__(self, session_id: str, **arguments: Any) -> None:
        # The id is the version of every output. Kedro's milliseconds collide between workers.
        super().__init__(datetime.now(UTC).strftime(VERSION_FORMAT), **arguments)

    def plan(self, names: list[str]) -> Plan:
        """The pipelines to run and their checked parameters."""
        loader = cast(ConfigLoader, self._get_config_loader())
        known = [module.name for module in pkgutil.iter_modules(l2hd.pipelines.__path__)]
        ours = "l2hd" if loader.raw_parameters().get("method") == L2HD else "baseline"
        names = [ours if name in ("l2hd", "__default__") else name for name in names]
        for name in names:
            require(name in known, f"There is no pipeline '{name}'.{did_you_mean(name, known)}")
        pipelines.set_requested(names)
        with _collector_paused():
            pipeline = Pipeline([pipelines[name] for name in names])
        values = loader.parameters_for(pipeline)
        for key in loader.runtime_params:
            require(
                key in keys_read(pipeline),
                f"The parameter '{key}' has no effect on the pipeline '{'+'.join(names)}'.",
            )
        require(
            names != ["l2hd"] or "preset" not in loader.runtime_params,
            "'preset' chooses a baseline's settings. For L2HD's published ones, use --env paper.",
        )
        return Plan(names, pipeline, values, flat_parameters(values, pipeline))

    def load_context(self) -> Context:
        context = cast(Context, super().load_context())
        context.resolved = self._plan.values if self._plan else None
        return context

    def run(  # type: ignore[override]
        self, pipeline_name: str | None = None, pipeline_names: list[str] | None = None, **how: Any
    ) -> dict[str, Any]:
        with _for_users(), ExitStack() as stack:
            start_recorder()
            plan = self._plan = self.plan(pipeline_names or [pipeline_name or "l2hd"])
            _check_options(plan.pipeline, how)
            folder = Path(self._project_path)
            run = stack.enter_context(TrackedRun(folder, self.parent_run_id))
            self.outcome = outcome = Outcome()
            hooks: list[object] = [
                OutcomeHook(outcome),
                TrackingHook(run, outcome, plan.parameters),
                LineageHook(folder, plan.pipeline, plan.parameters, outcome),
            ]
            if not self.quiet:
                hooks.append(stack.enter_context(TerminalHook(outcome)))
            for hook in hooks:
                self._hook_manager.register(hook)
            outputs = super().run(pipeline_names=plan.names, **how)
        outcome.run_id = run.id()
        return outputs


def _check_options(pipeline: Pipeline, how: dict[str, Any]) -> None:
    require(
        not how.get("only_missing_outputs"),
        "--only-missing-outputs would reuse files made with other parameters. Use --from-nodes.",
    )
    require(
        not isinstance(how.get("runner"), ParallelRunner),
        "The stages run one after another. To run many tasks or seeds at once, use `l2hd bench`.",
    )
    try:
        pipeline.filter(**{key: how.get(key) for key in SLICES})
    except ValueError as error:
        nodes = ", ".join(node.name for node in pipeline.nodes)
        raise L2HDError(f"{error} The nodes are: {nodes}.") from error


@contextmanager
def _for_users() -> Iterator[None]:
    """Hide libraries' warnings, and dig our own errors out of Kedro's wrappers."""
    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
        try:
            yield
        except Exception as error:
            cause: BaseException | None = error
            while cause is not None and not isinstance(cause, L2HDError):
                cause = cause.__cause__
            if cause is None:
                raise
            raise RunError(str(cause)) from error


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing PyTorch makes many objects and no garbage, so looking for it only takes time."""
    enabled, first_time = gc.isenabled(), "torch" not in sys.modules
    gc.disable()
    try:
        yield
    finally:
        if first_time:
            gc.freeze()
        if enabled:
            gc.enable()
