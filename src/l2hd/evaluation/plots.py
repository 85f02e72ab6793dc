"""Pictures of a run's scores."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from l2hd.evaluation.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OURS, OTHERS, PUBLISHED = "#1f6fb2", "#8c8c8c", "#d1495b"


def score_plot(scores: pd.DataFrame, results: Results) -> "Figure":
    """Each batch's scores as dots, with a bar at the median."""
    from matplotlib.figure import Figure

    labels = {"random": "random", "random-unseen": "random,\nunmeasured"} if results.random else {}
    labels["raw"] = "raw\nsamples"
    if results.selection:
        labels["selected"] = "selected"
    figure = Figure(figsize=(7, 3.6))
    # Fixed margins: a layout engine would draw everything twice.
    axes = figure.add_axes((0.15, 0.14, 0.82, 0.68))
    rng = np.random.default_rng(0)
    for row, batch in enumerate(labels):
        values = scores["score"][scores["batch"] == batch].to_numpy()
        colour = OTHERS if batch.startswith("random") else OURS
        heights = row + rng.uniform(-0.25, 0.25, len(values))
        axes.plot(values, heights, ".", color=colour, alpha=0.55, markeredgewidth=0, markersize=7)
        median = getattr(results, batch.replace("-", "_")).p50
        label = "median" if row == 0 else None
        axes.plot([median] * 2, [row - 0.36, row + 0.36], color="black", label=label)
    axes.axvline(results.best_offline, color="black", ls=":", lw=1, label="best offline design")
    if results.published:
        raw_row, median = list(labels).index("raw"), results.published.p50
        axes.plot(median, raw_row, "D", color=PUBLISHED, label="median in the paper (published)")
    axes.set_yticks(range(len(labels)), list(labels.values()))
    axes.set_xlabel("score")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=3, frameon=False, fontsize=9)
    title = f"{results.method} on {results.task}, seed {results.seed}"
    figure.text(0.15, 0.93, title, size=12, parse_math=False)
    return figure
