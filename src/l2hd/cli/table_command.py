"""What `l2hd propose` and `l2hd backtest` share: their options, and the run behind them."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from l2hd.cli.options import params_option
from l2hd.errors import require


class TableCommand(click.Command):
    """Lets `--ignore` take several columns, as in `--ignore cost purity`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            listing = spread[-2:-1] == ["--ignore"] and not word.startswith("-")
            # The table's own name may also come after the columns.
            is_table = Path(word).suffix != "" and Path(word).is_file()
            spread += ["--ignore", word] if listing and not is_table else [word]
        return super().parse_args(ctx, spread)


def table_command(out_help: str) -> Callable[[Callable[..., None]], click.Command]:
    file = click.Path(exists=True, dir_okay=False)
    decorators: list[Callable[[Any], Any]] = [
        click.command(cls=TableCommand),
        click.argument("file", type=file),
        click.option("--target", metavar="COL", help="The column to optimise: a name, or 3, last."),
        click.option("--minimize", "--minimise", is_flag=True, help="Lower is better."),
        click.option("--aim", type=float, metavar="VALUE", help="Nearest to this value is best."),
        click.option("-n", type=click.IntRange(1), metavar="N", help="Batch size.  [default: 24]"),
        click.option(
            "--ignore", metavar="COL ...", multiple=True, help="Columns that are no inputs."
        ),
        click.option("--space", type=file, help="A space file, such as an earlier run wrote."),
        click.option("--seed", type=click.IntRange(0), metavar="N", help="[default: 0]"),
        click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help=out_help),
        click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1251."),
        params_option,
    ]

    def decorate(function: Any) -> click.Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def run_on_table(
    pipeline: str, n: int | None, seed: int | None, params: dict[str, Any], **table: Any
) -> dict[str, Any]:
    """The pipeline's final outputs, by their names within it."""
    from l2hd.project.launch import run_pipeline
    from l2hd.tables.options import DEFAULT_BATCH

    require("table" not in params, "Describe the table with its own options, not with --params.")
    select = params.get("select", {})
    require(isinstance(select, dict), "'select' is a group, as in --params select.enabled=false.")
    select = {"n": DEFAULT_BATCH} | select | ({} if n is None else {"n": n})
    # Kedro would take that for an interpolation.
    require("${" not in repr(table), "Names with '${' cannot be passed. Rename the file or column.")
    params = params | {"table": table, "select": select} | ({} if seed is None else {"seed": seed})
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not cost the user their results.
        sys.stdout.reconfigure(errors="backslashreplace")
    outputs = run_pipeline(pipeline, params).outputs
    return {name.removeprefix(f"{pipeline}."): value for name, value in outputs.items()}
