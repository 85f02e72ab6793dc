"""From a task's name to the task."""

from pathlib import Path

from l2hd import plugins
from l2hd.errors import L2HDError
from l2hd.tasks import external, listing, rna, tfbind
from l2hd.tasks.task import Task


def load_task(
    name: str,
    seed: int = 0,
    design_bench_data: str | Path | None = None,
    design_bench_python: str | Path | None = None,
) -> Task:
    """`seed` draws the offline rows of the tasks whose split is random.

    The last two arguments default to the environment variables of the same names, in capitals.
    """
    listing.check_name(name)
    if listing.is_plugin(name):
        return _load_plugin(name, seed)
    if name.startswith("design-bench-"):
        return external.load(name, seed, design_bench_python)
    if name.startswith("tfbind8"):
        return tfbind.load_tfbind8(name, design_bench_data)
    if name == "tfbind10":
        return tfbind.load_tfbind10(seed, design_bench_data)
    if name in rna.TARGETS:
        return rna.load(name)
    from l2hd.tasks import robots  # MuJoCo is slow to import.

    return robots.load(name, design_bench_data)


def _load_plugin(name: str, seed: int) -> Task:
    make = plugins.load(name, listing.ENTRY_POINTS)
    expected = f"'{name}' must be a function that takes a seed and returns an l2hd.tasks.Task"
    if not callable(make):
        raise L2HDError(f"{expected}; it is a {type(make).__name__}.")
    try:
        task = make(seed)
    except Exception as error:
        raise L2HDError(f"{expected}; it raised {type(error).__name__}: {error}") from error
    if not isinstance(task, Task):
        raise L2HDError(f"{expected}; it returned a {type(task).__name__}.")
    return task
