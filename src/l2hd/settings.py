"""Kedro's settings for this project. The method's are in `l2hd.methods.settings`."""

import warnings

from l2hd.project import CONF
from l2hd.project.context import ConfigLoader, Context
from l2hd.project.session import Session

CONF_SOURCE = str(CONF)
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft"},
}
CONTEXT_CLASS = Context
# The session registers the hooks, so that each run has its own.
SESSION_CLASS = Session
# kedro-viz's hooks rewrite shared files after every node, which concurrent runs would garble.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")

warnings.filterwarnings("ignore", message="Option '--pipeline' is deprecated")
# Kedro itself still calls this, on OmegaConf 2.4.
warnings.filterwarnings("ignore", message="register_new_resolver")
