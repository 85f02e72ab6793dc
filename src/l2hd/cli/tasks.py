"""`l2hd tasks`."""

import click


@click.command()
@click.option("--factors", is_flag=True, help="List the 200 tfbind8-<FACTOR> tasks instead.")
def tasks(factors: bool) -> None:
    """List the benchmark tasks."""
    from l2hd.tasks import listing

    if factors:
        click.echo("\n".join(f"tfbind8-{factor}" for factor in listing.factors()))
        return
    descriptions = listing.descriptions()
    width = max(map(len, descriptions))
    for name, description in descriptions.items():
        click.echo(f"{name:<{width}}  {description}")
