"""`l2hd bench`: the benchmark and ablations pipelines, from any folder."""

from typing import Any

import click

from l2hd.cli.options import env_option, params_option
from l2hd.errors import require


def _names(ctx: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def _counts(ctx: click.Context, option: click.Parameter, text: str | None) -> dict[str, int] | None:
    pairs = [item.rpartition("=") for item in _names(ctx, option, text) or []]
    if not all(method and count.isdecimal() for method, _, count in pairs):
        raise click.BadParameter("Write it as METHOD=N, as in l2hd=8,random=8.")
    return {method: int(count) for method, _, count in pairs} or None


@click.command()
@click.option(
    "--tasks",
    metavar="A,B",
    callback=_names,
    help="[default: tfbind8,tfbind10,ant-builtin,dkitty-builtin]",
)
@click.option(
    "--methods",
    metavar="X,Y",
    callback=_names,
    help="[default: l2hd, the eleven baselines and the three controls]",
)
@click.option("--seeds", type=int, metavar="N", help="Run seeds 0 to N-1.  [default: 8]")
@click.option(
    "--seeds-for", metavar="X=N,...", callback=_counts, help="Other counts for some methods."
)
@click.option("--ablations", is_flag=True, help="Compare variants of L2HD instead of methods.")
@click.option("--studies", metavar="A,B", callback=_names, help="Only these ablations.")
@click.option("--workers", type=int, metavar="N", help="Local workers.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster instead.")
@click.option("--finished-only", is_flag=True, help="Run nothing; tabulate what has finished.")
@click.option("--any-code", is_flag=True, help="Keep cells made before the code last changed.")
@env_option
@params_option
def bench(env: str | None, params: dict[str, Any], ablations: bool, **options: Any) -> None:
    """Compare methods over tasks and seeds.

    Finished cells are kept in data/ in the current folder, and are not run again. If a cell fails,
    the tables are still written and the exit status is 1.
    """
    from l2hd.project.launch import run_pipeline

    name = "ablations" if ablations or options["studies"] is not None else "benchmark"
    for key, value in options.items():
        if value is None or value is False:
            continue
        flag = f"--{key.replace('_', '-')}"
        require(
            name == "benchmark" or key not in ("methods", "seeds_for"), f"Ablations take no {flag}."
        )
        group = "cells" if key in ("workers", "scheduler", "finished_only", "any_code") else name
        given = params.setdefault(group, {})
        require(isinstance(given, dict), f"'{group}' is a group: write {group}.NAME=VALUE.")
        require(
            given.setdefault(key, value) == value, f"{flag} and --params give different values."
        )
    overview = run_pipeline(name, params, env).outputs[f"{name}_overview"]
    if not options["finished_only"] and (overview.failed or overview.not_run):
        raise SystemExit(1)
