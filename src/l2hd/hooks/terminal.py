"""A progress bar for each node, then the results and where they are stored."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node
from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TaskID, TextColumn
from rich.text import Text

from l2hd.atomic import shortened
from l2hd.hooks.outcome import Outcome
from l2hd.progress import tracker


class Seconds(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.elapsed or 0:5.1f} s", style="progress.elapsed")


class TerminalHook:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._bars = Progress(
            TextColumn("{task.description}"),
            BarColumn(24),
            Seconds(),
            TextColumn("{task.fields[detail]}", style="dim", markup=False),
            console=Console(stderr=True),
            refresh_per_second=4,
            redirect_stdout=False,
        )
        # The running node's bar, while no loop is using it.
        self._free: TaskID | None = None

    def __enter__(self) -> Self:
        self._token = tracker.set(self._track)
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        tracker.reset(self._token)
        if self._bars.live.is_started:
            self._bars.stop()
        if kind is None:
            self._print_results()

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self._bars.start()
        label = node.name.rpartition(".")[2].replace("_", " ")
        self._free = self._bar = self._bars.add_task(label, total=None, detail="")

    @hook_impl
    def after_node_run(self) -> None:
        self._bars.update(self._bar, total=1, completed=1, detail="")
        self._bars.stop_task(self._bar)

    def _track(self, items: Sequence[Any], label: str) -> Iterator[Any]:
        bar, self._free = self._free, None
        try:
            for done, item in enumerate(items):
                if bar is not None:
                    detail = f"{label} {done + 1}/{len(items)}"
                    self._bars.update(bar, total=len(items), completed=done, detail=detail)
                yield item
        finally:
            if bar is not None and bar == self._bar:
                self._free = bar

    def _print_results(self) -> None:
        console, outcome = Console(markup=False, highlight=False, emoji=False), self._outcome
        for name, marks in outcome.marks.items():
            if marks.get("show"):
                output = outcome.outputs[name]
                console.print()
                console.print(output, soft_wrap=isinstance(output, str))
        if outcome.reused:
            console.print(f"Earlier stages: stored version {max(outcome.reused.values())}")
        for name, path in outcome.files.items():
            if label := outcome.marks[name].get("label"):
                console.print(f"{label}: {shortened(path)}", soft_wrap=True)
