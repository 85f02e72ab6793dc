"""Methods that misbehave, or that report where they ran."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from l2hd.methods.interface import Method


@dataclass(frozen=True)
class Settings:
    skip: int = 0


def first_rows(data, settings, request):
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    Path(f"process{request.seed}.json").write_text(json.dumps([os.getpid(), cores]))
    return data.designs[settings.skip :][: request.n]


def raise_on_seed_one(data, settings, request):
    if request.seed == 1 and not Path("mended").exists():
        raise RuntimeError("a | in *100%* of <b>")
    return data.designs[: request.n]


GOOD = Method(first_rows, Settings(), Settings(skip=1))
RAISES = replace(GOOD, propose=raise_on_seed_one)
DIES = replace(GOOD, propose=lambda *_: os._exit(1))
