"""Tasks of the design-bench package, whose data and oracle stay in an environment of their own."""

import os
import shutil
import string
import subprocess
import tempfile
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from l2hd.errors import L2HDError
from l2hd.space import Category, Number, OfflineData, Sequence, Space
from l2hd.tasks.task import Task

SCRIPT = Path(__file__).with_name("external_script.py")
SYMBOLS = string.ascii_uppercase + string.ascii_lowercase


def load(name: str, seed: int, python: str | Path | None = None) -> Task:
    return _load(name, seed, _interpreter(name, python))


@lru_cache(maxsize=1)
def _load(name: str, seed: int, python: str) -> Task:
    registered = name.removeprefix("design-bench-")
    exported = _call(python, registered, seed)
    codes = exported["x"].reshape(len(exported["x"]), -1).astype(np.float64)
    space = _space(registered, codes, int(exported["classes"]))
    worst, best = exported["range"].tolist()
    return Task(
        name,
        OfflineData(space, space.to_frame(codes), exported["y"].ravel().astype(np.float64)),
        partial(_predict, python, registered, seed, space),
        (worst, best),
    )


def _interpreter(name: str, python: str | Path | None) -> str:
    python = python or os.environ.get("DESIGN_BENCH_PYTHON")
    # Not resolved: a virtual environment's interpreter is a link out of that environment.
    found = python and shutil.which(os.path.expanduser(python))
    if not found:
        problem = f"{python} is not a program. " if python else ""
        raise L2HDError(
            f"{problem}{name} needs the Python of an environment that has design-bench: set "
            "DESIGN_BENCH_PYTHON=/path/to/environment/bin/python, or the parameter "
            "design_bench_python."
        )
    return os.path.abspath(found)


def _space(registered: str, codes: np.ndarray, classes: int) -> Space:
    names = [f"x{column}" for column in range(codes.shape[1])]
    if classes == 0:
        # design-bench states no bounds, and the best designs may lie outside the offline ones.
        room = np.ptp(codes, axis=0) / 2
        low, high = (codes.min(axis=0) - room).tolist(), (codes.max(axis=0) + room).tolist()
        return Space(tuple(map(Number, names, low, high)))
    if classes > len(SYMBOLS):
        return Space(tuple(Category(name, tuple(map(str, range(classes)))) for name in names))
    alphabet = "ACGT" if registered.startswith("TFBind") else SYMBOLS[:classes]
    return Space((Sequence("sequence", alphabet, len(names)),))


def _predict(
    python: str, registered: str, seed: int, space: Space, designs: pd.DataFrame
) -> np.ndarray:
    return _call(python, registered, seed, space.to_codes(designs))["y"].ravel()


def _call(
    python: str, registered: str, seed: int, codes: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        output, designs = Path(folder, "output.npz"), Path(folder, "designs.npy")
        command = [python, str(SCRIPT), registered, str(seed), str(output)]
        if codes is not None:
            np.save(designs, codes)
            command.append(str(designs))
        # As if the environment were active: mujoco-py runs programs that are installed there.
        path = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])
        result = subprocess.run(
            command, env=os.environ | {"PATH": path}, capture_output=True, errors="replace"
        )
        if result.returncode or not output.exists():
            said = "\n".join(result.stderr.strip().splitlines()[-3:])
            raise L2HDError(
                f'design-bench failed on {registered}. Check that `{python} -c "import '
                f"design_bench; design_bench.make('{registered}')\"` works. It said:\n{said}"
            )
        with np.load(output) as archive:
            return dict(archive)
