"""Sends a run's record to MLflow, which lives in a side process (see `recorder.py`)."""

import atexit
import json
import logging
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any, Self

logger = logging.getLogger(__name__)
_current: ContextVar["TrackedRun"] = ContextVar("tracked_run")
_pipe_lock = threading.Lock()


def current_run() -> "TrackedRun":
    """The MLflow run of the pipeline that called this node."""
    return _current.get()


def start_recorder() -> "subprocess.Popen[str] | None":
    """The side process, or None if tracking is off. Starting it early hides MLflow's imports."""
    if os.environ.get("L2HD_TRACKING") == "off":
        return None
    if _recorder().poll() is not None:
        _recorder.cache_clear()
    return _recorder()


@cache
def _recorder() -> "subprocess.Popen[str]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "l2hd.project.recorder"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        # Outside our process group it survives Ctrl-C, and can record it.
        process_group=0,
    )
    atexit.register(process.kill)
    return process


class TrackedRun:
    """One MLflow run. Only `id` and leaving the `with` block wait for MLflow."""

    def __init__(self, folder: Path, parent_id: str | None) -> None:
        self._folder, self._parent_id = folder, parent_id
        self._key = uuid.uuid4().hex
        self._process: subprocess.Popen[str] | None = None
        self._id: str | None = None

    def start(self, name: str, parameters: Mapping[str, Any], tags: Mapping[str, str]) -> None:
        self._process = start_recorder()
        parent = {"mlflow.parentRunId": self._parent_id} if self._parent_id else {}
        uri = os.environ.get("MLFLOW_TRACKING_URI")
        self._send("start", folder=str(self._folder), uri=uri, name=name, tags={**tags, **parent})
        self._send("log", parameters={key: str(value) for key, value in parameters.items()})

    def id(self) -> str | None:
        """MLflow's id for the run; None if tracking is off or has failed."""
        if self._process and not self._id:
            self._wait()
        return self._id

    def rename(self, name: str) -> None:
        self.set_tags({"mlflow.runName": name})

    def set_tags(self, tags: Mapping[str, str]) -> None:
        self._send("log", tags=dict(tags))

    def log_metrics(self, metrics: Mapping[str, float]) -> None:
        self._send("log", metrics=[(key, float(value), 0) for key, value in metrics.items()])

    def log_curve(self, name: str, values: Sequence[float]) -> None:
        self._send("log", metrics=[(name, float(y), step) for step, y in enumerate(values, 1)])

    def log_file(self, path: Path) -> None:
        self._send("attach", path=str(path))

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        _current.reset(self._token)
        stopped = "FAILED" if isinstance(error, Exception) else "KILLED"
        self._send("end", status=stopped if error else "FINISHED")
        if self._process and (problem := self._wait()):
            logger.warning("MLflow's record of this run is incomplete: %s", problem)
        self._process = None

    def _send(self, action: str, **arguments: Any) -> None:
        if self._process and self._process.stdin:
            message = [self._key, action, round(time.time() * 1000), arguments]
            # `_wait` reports a recorder that has died.
            with suppress(OSError):
                self._process.stdin.write(json.dumps(message) + "\n")
                self._process.stdin.flush()

    def _wait(self) -> str | None:
        """Wait until everything sent is stored, and return what went wrong, if anything."""
        assert self._process
        assert self._process.stdout
        ticket = uuid.uuid4().hex
        with _pipe_lock:
            self._send("reply", ticket=ticket)
            # An interrupted wait leaves its answer in the pipe.
            for line in self._process.stdout:
                if line.startswith(ticket):
                    self._id, problem = json.loads(line.removeprefix(ticket))
                    return problem
        return "its process stopped."
