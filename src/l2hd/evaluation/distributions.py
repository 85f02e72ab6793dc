"""The paper's Figure 2: the scores of every seed's designs, pooled."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from l2hd.evaluation.comparison import BATCHES, Trials
from l2hd.evaluation.plots import OTHERS, OURS
from l2hd.methods.registry import L2HD

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def distribution_plot(trials: Trials) -> "Figure":
    """A panel for each task and batch, with a violin for each method."""
    from matplotlib.figure import Figure

    tasks = list(dict.fromkeys(trial.task for trial in trials.trials))
    labels = list(dict.fromkeys(trial.label for trial in trials.trials))
    pooled: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    best_offline: dict[str, list[float | None]] = defaultdict(list)
    for trial, got in trials.finished():
        best_offline[trial.task].append(got.best_offline)
        for batch in BATCHES:
            pooled[trial.task, batch, trial.label] += got.scores[batch]
    size = (max(7.5, 1.6 + 3.2 * len(tasks)), 2.2 + 0.56 * len(labels))
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(len(BATCHES), len(tasks), sharex="col", sharey=True, squeeze=False)
    for batch, row in zip(BATCHES, grid, strict=True):
        for task, axes in zip(tasks, row, strict=True):
            _panel(axes, {label: pooled[task, batch, label] for label in labels})
            if best_offline[task]:
                best = np.array(best_offline[task]).mean()
                axes.axvline(best, color="black", ls=":", lw=1, label="best offline design")
            axes.set_title(f"{task[-32:]}, {batch}", size=10, parse_math=False)
    for axes in grid[-1]:
        axes.set_xlabel("score")
    lines = {line.get_label(): line for axes in grid.flat for line in axes.lines}
    if named := [line for label, line in lines.items() if not label.startswith("_")]:
        figure.legend(handles=named, loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def _panel(axes: "Axes", scores: dict[str, list[float]]) -> None:
    for row, (label, values) in enumerate(scores.items()):
        if not values:
            continue
        colour = OURS if label == L2HD else OTHERS
        # A density cannot be estimated from one repeated value.
        if np.ptp(values) > 1e-9:
            parts = axes.violinplot(
                values, [row], orientation="horizontal", widths=0.85, showextrema=False
            )
            for body in np.ravel(parts["bodies"]):  # type: ignore[call-overload]
                body.set(facecolor=colour, edgecolor=colour, alpha=0.7, linewidth=0.5)
        axes.plot(np.median(values), row, "|", color="black", markersize=10, label="median")
        if label == L2HD:
            axes.axvline(np.median(values), color=OURS, lw=0.8, ls="--", label="L2HD's median")
            axes.axvline(max(values), color=OURS, lw=0.8, label="L2HD's best")
    axes.set_yticks(range(len(scores)), [label[-24:] for label in scores], parse_math=False)
    axes.set_ylim(len(scores) - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)
