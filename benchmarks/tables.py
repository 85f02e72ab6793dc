"""Measures `l2hd propose` as a whole command: scores on two published tables, and cost by size.

    python benchmarks/tables.py scores FOLDER   # FOLDER holds arylation.csv and gb1.csv
    python benchmarks/tables.py sizes

Each finished run is added to a file in --results and not run again, so delete that file after a
change to the code. Peak memory is that of the largest process, and needs Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

AMINO_ACIDS = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8)
Figures = dict[str, float]


@dataclass(frozen=True)
class Case:
    """The method is given `rows` random rows at or below the `quantile`, and proposes `batch`."""

    inputs: tuple[str, ...]
    target: str
    rows: int
    quantile: float
    batch: int


ARYLATION = ("Base_SMILES", "Ligand_SMILES", "Solvent_SMILES", "Concentration", "Temp_C")
CASES = {
    "arylation": Case(ARYLATION, "yield", 200, 0.9, 24),
    "gb1": Case(("sequences",), "fitness", 5000, 0.99, 128),
}


def mixed(rows: int, numbers: int, rng: np.random.Generator) -> pd.DataFrame:
    x, kind = rng.random((rows, numbers)).round(3), rng.integers(6, size=rows)
    y = -((x[:, :10] - 0.3) ** 2).sum(1) + 0.1 * kind + rng.normal(0, 0.05, rows)
    return pd.DataFrame(x).add_prefix("x").assign(kind=np.array(list("abcdef"))[kind], y=y.round(4))


def proteins(rows: int, length: int, rng: np.random.Generator) -> pd.DataFrame:
    """Mutants of one parent with up to five substitutions, whose effects add up."""
    parent, effects = rng.integers(20, size=length), rng.normal(-0.3, 0.5, (length, 20))
    effects[np.arange(length), parent] = 0
    codes = np.tile(parent, (rows, 1))
    np.put_along_axis(
        codes, rng.integers(length, size=(rows, 5)), rng.integers(20, size=(rows, 5)), 1
    )
    y = effects[np.arange(length), codes].sum(1) + rng.normal(0, 0.1, rows)
    sequences = [row.tobytes().decode() for row in AMINO_ACIDS[codes]]
    return pd.DataFrame({"sequence": sequences, "y": y.round(4)})


SIZES = {
    "20 rows": partial(mixed, 20, 4),
    "200 rows": partial(mixed, 200, 9),
    "10,000 rows": partial(mixed, 10_000, 9),
    "1,000,000 rows": partial(mixed, 1_000_000, 9),
    "500 columns, 2,000 rows": partial(mixed, 2000, 500),
    "500 columns, 100,000 rows": partial(mixed, 100_000, 500),
    "300 residues, 5,000 rows": partial(proteins, 5000, 300),
    "300 residues, 100,000 rows": partial(proteins, 100_000, 300),
}


def run_measured(command: Sequence[object], folder: Path) -> tuple[Figures, str]:
    """What a command costs, and what it prints."""
    with (folder / "log").open("wb") as log:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, status
    output = (folder / "log").read_text("utf-8")
    if status:
        raise click.ClickException(output[-2000:])
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return {"seconds": seconds, "cpu seconds": cpu_seconds, "GB": gigabytes}, output


def propose(write: Callable[[Path], object], *options: object) -> tuple[pd.DataFrame, Figures]:
    """Run the command in an empty folder, as a first-time user would."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "table.csv")
        command = [sys.executable, "-m", "l2hd", "propose", "table.csv", "--out", "batch.csv"]
        cost, _ = run_measured([*command, *options], folder)
        return pd.read_csv(folder / "batch.csv", keep_default_na=False), cost


def given_rows(path: Path, case: Case, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The whole table, and the rows that the method is given."""
    table = pd.read_csv(path, keep_default_na=False)[[*case.inputs, case.target]]
    y = table[case.target]
    return table, table[y <= y.quantile(case.quantile)].sample(case.rows, random_state=seed)


def score(folder: Path, name: str, seed: int) -> Figures:
    case = CASES[name]
    table, given = given_rows(folder / f"{name}.csv", case, seed)
    y = table[case.target]
    options = ("--target", case.target, "-n", case.batch, "--seed", seed)
    batch, cost = propose(partial(given.to_csv, index=False), *options)
    # A design that the table does not list scores 0.
    found = batch.merge(table, "left", on=list(case.inputs))[case.target].fillna(0) / y.max()
    from_bridge = (batch["source"] == "bridge").mean()
    return {"best": found.max(), "median": found.median(), "from bridge": from_bridge, **cost}


def write_generated(name: str, path: Path) -> None:
    SIZES[name](np.random.default_rng(0)).to_csv(path, index=False)


def cost_of(name: str) -> Figures:
    # A child's peak memory starts from its parent's, so the table is made in another process.
    def write(path: Path) -> None:
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_generated, name, path).result()

    return propose(write, "--target", "y")[1]


def measure(path: Path, runs: dict[tuple[str, int], Callable[[], Figures]]) -> pd.DataFrame:
    """The figures of all `runs`, by case and seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    records = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    done = {(record["case"], record["seed"]): record for record in records}
    for (case, seed), run in runs.items():
        if (case, seed) not in done:
            done[case, seed] = {"format": 1, "case": case, "seed": seed, **run()}
            with path.open("a") as file:
                print(json.dumps(done[case, seed]), file=file)
            click.echo(f"{case}, seed {seed}: {done[case, seed]['seconds']:.1f} s", err=True)
    return pd.DataFrame([done[key] for key in runs]).drop(columns=["format", "seed"])


@click.group(help=__doc__)
@click.option("--results", type=click.Path(path_type=Path), default="data/08_reporting/tables")
@click.pass_context
def main(context: click.Context, results: Path) -> None:
    context.obj = results


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seeds", default=8)
@click.option("--only", type=click.Choice(CASES), multiple=True)
@click.pass_obj
def scores(results: Path, folder: Path, seeds: int, only: tuple[str, ...]) -> None:
    """The best and the median of the batch, as fractions of the table's best value."""
    keys = [(name, seed) for name in only or CASES for seed in range(seeds)]
    frame = measure(results / "scores.jsonl", {key: partial(score, folder, *key) for key in keys})
    click.echo(frame.groupby("case").agg(["mean", "std"]).round(3).to_string())


@main.command()
@click.option("--only", type=click.Choice(SIZES), multiple=True)
@click.pass_obj
def sizes(results: Path, only: tuple[str, ...]) -> None:
    """Time and peak memory on generated tables."""
    runs = {(name, 0): partial(cost_of, name) for name in only or SIZES}
    click.echo(measure(results / "sizes.jsonl", runs).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
