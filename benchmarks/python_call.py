"""One call of the Python interface, timed stage by stage. It prints the seconds as JSON.

python benchmarks/python_call.py task NAME
python benchmarks/python_call.py table FILE TARGET N
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

import l2hd
from l2hd.methods import stages
from l2hd.methods.settings import Settings
from l2hd.tasks import load_task

STAGES = ("encode", "fit_surrogate", "make_pairs", "train_bridge", "adapt", "refine", "select")
seconds: dict[str, float] = {}


def timed(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    start = time.perf_counter()
    result = function(*arguments)
    seconds[name] = time.perf_counter() - start
    return result


if __name__ == "__main__":
    for stage in STAGES:
        setattr(stages, stage, partial(timed, stage, getattr(stages, stage)))
    kind, source, *options = sys.argv[1:]
    if kind == "task":
        timed("call", stages.run, load_task(source, 0).data, Settings(), 0)
    else:
        timed("call", l2hd.propose, pd.read_csv(source), options[0], int(options[1]))
    print(json.dumps(seconds))
