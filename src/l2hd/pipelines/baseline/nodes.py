"""Calls a method through the interface that all but L2HD share."""

from typing import Any

import pandas as pd

from l2hd.methods.interface import Request
from l2hd.methods.registry import get_method
from l2hd.methods.settings import Settings
from l2hd.project.parameters import Run
from l2hd.space import OfflineData


def run_method(
    data: OfflineData, method_settings: Any, settings: Settings, run: Run
) -> pd.DataFrame:
    """The method's own answer, then as many further samples as L2HD gets to select from."""
    n = settings.select.n
    pool = max(n, settings.adapt.samples) if settings.select.enabled else n
    return get_method(run.method).propose(data, method_settings, Request(n, pool, run.seed))
