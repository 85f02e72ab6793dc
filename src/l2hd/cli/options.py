"""Options that several commands share."""

import re
from typing import Any

import click


def _parse_params(ctx: click.Context, option: click.Parameter, text: str | None) -> Any:
    if not text:
        return {}
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException
    from yaml import YAMLError

    # Commas inside [...] belong to a list.
    items = [item.strip() for item in re.split(r",(?![^\[]*\])", text) if item.strip()]
    for item in items:
        if not re.match(r"[\w.-]+=", item):
            raise click.BadParameter(f"Write '{item}' as NAME=VALUE.")
    try:
        return OmegaConf.to_container(OmegaConf.from_dotlist(items))
    except (OmegaConfBaseException, YAMLError) as error:
        raise click.BadParameter(f"'{text}' cannot be read as NAME=VALUE pairs.") from error


env_option = click.option(
    "--env", "-e", metavar="NAME", help="'paper' selects the published settings."
)
params_option = click.option(
    "--params",
    metavar="NAME=VALUE,...",
    callback=_parse_params,
    help="Any other parameters, as in adapt.guidance=2,select.n=64.",
)
