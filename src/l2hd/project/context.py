"""Kedro's configuration loader and context, with validated parameters."""

import re
from pathlib import Path
from typing import Any

import yaml
from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.context import KedroContext
from kedro.pipeline import Pipeline
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from l2hd.errors import L2HDError, require
from l2hd.project.parameters import resolve


class ConfigLoader(OmegaConfigLoader):
    """Lets the catalog use `${param:KEY}`, and `${slug:TEXT}` to make a folder's name of it."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "catalog":
            raw = OmegaConf.create(self["parameters"])
            OmegaConf.register_new_resolver(
                "param", lambda name: OmegaConf.select(raw, name), replace=True
            )
            OmegaConf.register_new_resolver("slug", slug, replace=True)
        return super().__getitem__(key)

    def raw_parameters(self) -> dict[str, Any]:
        try:
            return self["parameters"]
        except (MissingConfigException, OmegaConfBaseException, yaml.YAMLError) as error:
            known = sorted(path.name for path in Path(self.conf_source).glob("*/"))
            require(
                self.env is None or self.env in known,
                f"There is no environment '{self.env}'. The choices are: {', '.join(known)}.",
            )
            raise L2HDError(f"The parameters cannot be read: {error}") from error

    def parameters_for(self, pipeline: Pipeline) -> dict[str, Any]:
        raw = self.raw_parameters()
        files = Path(self.conf_source, self.base_env).glob("parameters_*.yml")
        declared = {key for file in files for key in yaml.safe_load(file.read_bytes()) or {}}
        return resolve(raw, declared, pipeline)


class Context(KedroContext):
    config_loader: ConfigLoader
    # Set by the session for a run. kedro-viz and notebooks check only the shared parameters.
    resolved: dict[str, Any] | None = None

    @property
    def params(self) -> dict[str, Any]:
        return self.resolved or self.config_loader.parameters_for(Pipeline([]))


def slug(text: object) -> str:
    return re.sub(r"[^\w.-]+", "_", str(text))[-80:].strip(".") or "_"
