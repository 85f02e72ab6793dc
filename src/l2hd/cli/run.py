"""`l2hd run`: `kedro run --pipeline=l2hd` from any folder."""

from typing import Any

import click

from l2hd.cli.options import env_option, params_option
from l2hd.errors import require


@click.command()
@click.option("--task", metavar="NAME", help="One of `l2hd tasks`.  [default: tfbind8]")
@click.option("--method", metavar="NAME", help="l2hd, a baseline or a control.  [default: l2hd]")
@click.option("--seed", type=int, help="[default: 0]")
@env_option
@params_option
@click.option("--from-nodes", metavar="NODE", help="Start at this stage, from stored results.")
def run(env: str | None, params: dict[str, Any], from_nodes: str | None, **named: Any) -> None:
    """Optimize a benchmark task and score the designs.

    Results go to data/ and mlflow.db in the current folder.
    """
    from l2hd.project.launch import run_pipeline

    given = {key: value for key, value in named.items() if value is not None}
    for key, value in given.items():
        require(params.get(key, value) == value, f"--{key} and --params give different values.")
    run_pipeline("l2hd", params | given, env, from_nodes=from_nodes and from_nodes.split(","))
