"""The `l2hd` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from l2hd.errors import L2HDError

COMMANDS = ("propose", "backtest", "run", "bench", "tasks")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"l2hd.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except L2HDError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="l2hd")
def main() -> None:
    """Offline design optimization: from past experiments to the next batch."""


# Kedro requires this name, and would let any command in it replace its own.
cli = click.Group("l2hd")

if not find_spec("kedro_viz"):

    @cli.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
    def viz() -> None:
        """Show the pipelines in a browser."""
        raise click.ClickException('This needs kedro-viz. Run: pip install -e ".[viz]"')
