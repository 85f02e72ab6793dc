"""The propose pipeline on a table without its best rows, which then stand in for an oracle."""

from kedro.pipeline import Node, Pipeline

from l2hd.pipelines.backtest import nodes
from l2hd.pipelines.l2hd.pipeline import SEED
from l2hd.pipelines.propose.pipeline import TABLE, table_pipeline
from l2hd.tables import backtest


def create_pipeline() -> Pipeline:
    own = [
        Node(backtest.hide_best, ["all_data", SEED], ["offline_data", "hidden"], name="hide_best"),
        Node(
            backtest.judge,
            ["study", "hidden", "problem", "surrogate", "batch", SEED],
            "result",
            name="judge",
        ),
        Node(
            nodes.report,
            ["study", "result", TABLE, SEED],
            ["figures", "report", "summary"],
            name="report",
        ),
    ]
    return table_pipeline("backtest", "all_data", own)
