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
    match listing.family(name):
        case "plugin":
            return _load_plugin(name, seed)
        case "external":
            return external.load(name, seed, design_bench_python)
        case "tfbind" if name == "tfbind10":
            return tfbind.load_tfbind10(seed, design_bench_data)
        case "tfbind":
            return tfbind.load_tfbind8(name, design_bench_data)
        case "rna":
            return rna.load(name)
    from l2hd.tasks import robots  # MuJoCo is slow to import.

    return robots.load(name, design_bench_data)


def _load_plugin(name: str, seed: int) -> Task:
    make = plugins.load(name, listing.ENTRY_POINTS)
    expected = f"'{name}' must be a function that takes a seed and returns an l2hd.tasks.Task"
    if not callable(make):
        raise L2HDError(f"{expected}; its type is {type(make).__name__}.")
    try:
        task = make(seed)
    except Exception as error:
        raise L2HDError(f"{expected}; it raised {type(error).__name__}: {error}") from error
    if not isinstance(task, Task):
        raise L2HDError(f"{expected}; it returned the type {type(task).__name__}.")
    return task
