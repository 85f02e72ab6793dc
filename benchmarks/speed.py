"""Times every feature through Kedro, the command line and Python, beside its baseline.

    python benchmarks/speed.py [--only GROUP] [--arylation FILE] [--baybe PYTHON]

Run it on an idle machine; all groups take about 15 minutes on two cores. Each command starts in an
empty folder, with the task's data already downloaded.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import numpy as np
import pandas as pd
from tables import CASES, given_rows, mixed, run_measured

HERE = Path(__file__).resolve().parent
L2HD, KEDRO = (sys.executable, "-m", "l2hd"), (sys.executable, "-m", "kedro", "run")
PYTHON_CALL = (sys.executable, HERE / "python_call.py")
STAGES = ("fit_surrogate", "make_pairs", "train_bridge", "adapt", "refine", "select", "report")
Row = dict[str, str | float]


def timed(case: str, interface: str, *command: object, baseline: float = np.nan) -> Row:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if interface == "Kedro":
            shutil.copytree(HERE.parent / "conf", folder / "conf")
            shutil.copy(HERE.parent / "pyproject.toml", folder)
            (folder / "src").mkdir()  # Kedro wants one; the package itself is installed.
        cost, output = run_measured(command, folder)
        stages = json.loads(output.splitlines()[-1]) if interface == "Python" else tracked(folder)
    seconds = stages.get("call", cost["seconds"])
    click.echo(f"{case}, {interface}: {seconds:.1f} s", err=True)
    row: Row = {"case": case, "interface": interface, "seconds": seconds, "GB": cost["GB"]}
    return row | {"speed-up": baseline / seconds} | {s: stages[s] for s in STAGES if s in stages}


def tracked(folder: Path) -> dict[str, float]:
    """The nodes' seconds, as MLflow recorded them."""
    if not (folder / "mlflow.db").exists():
        return {}
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        rows = database.execute("SELECT key, value FROM metrics WHERE key LIKE 'seconds.%'")
        return {key.rpartition(".")[2]: value for key, value in rows}


def baseline_seconds(*command: object) -> float:
    return float(subprocess.check_output(list(map(str, command)), text=True).split()[-1])


def tasks(with_paper: bool) -> Iterator[Row]:
    plain = baseline_seconds(sys.executable, HERE / "plain.py")
    yield {"case": "tfbind8", "interface": "plain autograd × 800", "seconds": plain}
    for task, baseline in (("tfbind8", plain), ("rna2", np.nan)):
        options = ("--pipeline=l2hd", "--params", f"task={task}")
        yield timed(task, "Kedro", *KEDRO, *options, baseline=baseline)
        yield timed(task, "command", *L2HD, "run", "--task", task, baseline=baseline)
        yield timed(task, "Python", *PYTHON_CALL, "task", task, baseline=baseline)
    if with_paper:
        options = ("--pipeline=l2hd", "--env", "paper")
        yield timed("tfbind8, paper", "Kedro", *KEDRO, *options, baseline=plain)


def tables(folder: Path, arylation: Path | None, baybe: Path | None) -> Iterator[Row]:
    cases = {f"{n:,} rows": mixed(n, 9, np.random.default_rng(1)) for n in (200, 100_000)}
    if arylation:
        cases["arylation"] = given_rows(arylation, CASES["arylation"], seed=0)[1]
    for case, frame in cases.items():
        path, target, baseline = folder / "table.csv", frame.columns[-1], np.nan
        frame.to_csv(path, index=False)
        if case == "arylation" and baybe:
            baseline = baseline_seconds(baybe, HERE / "baybe_call.py", path, target, 24)
            yield {"case": case, "interface": "BayBE", "seconds": baseline}
        parameters = f"table.file={path},table.target={target},select.n=24"
        yield timed(case, "Kedro", *KEDRO, "--pipeline=propose", "--params", parameters)
        yield timed(case, "command", *L2HD, "propose", path, "--target", target, "--out", "b.csv")
        yield timed(case, "Python", *PYTHON_CALL, "table", path, target, 24, baseline=baseline)
        yield timed(case, "backtest", *L2HD, "backtest", path, "--target", target)


def growth(folder: Path) -> Iterator[Row]:
    """One table, then ten times its rows, its columns and its batch."""
    for rows, columns, n in (
        (5000, 20, 100),
        (50_000, 20, 100),
        (5000, 200, 100),
        (5000, 20, 1000),
    ):
        mixed(rows, columns, np.random.default_rng(2)).to_csv(folder / "table.csv", index=False)
        case = f"{rows:,} × {columns}, batch {n:,}"
        yield timed(case, "Python", *PYTHON_CALL, "table", folder / "table.csv", "y", n)


def workers() -> Iterator[Row]:
    grid = (*L2HD, "bench", "--tasks", "tfbind8", "--methods", "l2hd", "--seeds", 8, "--workers")
    one = timed("8 cells", "1 worker", *grid, 1)
    yield one
    yield timed("8 cells", "2 workers", *grid, 2, baseline=float(one["seconds"]))


def start_up() -> Iterator[Row]:
    for argument in ("--help", "tasks"):
        yield timed(f"l2hd {argument}", "command", *L2HD, argument)


GROUPS = ("start", "tasks", "paper", "tables", "growth", "workers", "rates")
existing = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(GROUPS), multiple=True)
@click.option("--arylation", type=existing, help="Shields et al.'s table of arylation yields.")
@click.option("--baybe", type=existing, help="An interpreter that has BayBE.")
def main(only: tuple[str, ...], arylation: Path | None, baybe: Path | None) -> None:
    groups, rows = set(only or GROUPS), list[Row]()
    with tempfile.TemporaryDirectory() as name:
        rows += start_up() if "start" in groups else ()
        rows += tasks("paper" in groups) if groups & {"tasks", "paper"} else ()
        rows += tables(Path(name), arylation, baybe) if "tables" in groups else ()
        rows += growth(Path(name)) if "growth" in groups else ()
        rows += workers() if "workers" in groups else ()
    if rows:
        click.echo(pd.DataFrame(rows).round(2).to_string(index=False, na_rep=""))
    if "rates" in groups:
        subprocess.run([sys.executable, HERE / "rates.py"], check=True)


if __name__ == "__main__":
    main()
