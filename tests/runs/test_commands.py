import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from l2hd.cli import main
from l2hd.project.validation import flatten


def as_option(params):
    return ",".join(f"{key}={value}" for key, value in flatten(params).items())


@pytest.fixture
def kedro(tmp_path):
    """Runs `kedro` in a folder that has the project's metadata and none of its data."""
    shutil.copy(Path(__file__).parents[2] / "pyproject.toml", tmp_path)
    (tmp_path / "src").mkdir()
    command = [sys.executable, "-m", "kedro"]
    return lambda *words: subprocess.run(
        [*command, *words], cwd=tmp_path, capture_output=True, text=True
    )


def test_the_readme_command_prints_little_and_stores_candidates(kedro, tiny_params, tmp_path):
    done = kedro("run", "--pipeline=l2hd", "--params", as_option(tiny_params))
    assert done.returncode == 0, done.stderr
    printed = done.stdout + done.stderr
    assert len(printed.splitlines()) < 30
    assert "warning" not in printed.lower()
    (path,) = [line.split(": ")[1] for line in printed.splitlines() if "Candidates: " in line]
    assert len(pd.read_csv(tmp_path / path)) == 16


def test_kedro_shows_our_errors_without_a_traceback(kedro):
    done = kedro("run", "--pipeline=l2hd", "--params", "sede=5")
    expected = "Error: There is no parameter 'sede'. Did you mean 'seed'?\n"
    assert (done.returncode, done.stderr) == (1, expected)


def test_l2hd_run_works_in_an_empty_folder(tiny_params, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["run", "--task", tiny_params.pop("task"), "--method", "random", "--seed", "2"]
    result = CliRunner().invoke(main, [*words, "--params", as_option(tiny_params)])
    assert result.exit_code == 0, result.output
    assert len(list(tmp_path.glob("data/07_model_output/*/random/seed2/*/*/candidates.csv"))) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--task", "tfbnd8"], "Did you mean 'tfbind8'"),
        (["--params", "seed"], "Write 'seed' as NAME=VALUE"),
        (["--seed", "1", "--params", "seed=2"], "different values"),
    ],
)
def test_l2hd_shows_our_errors_without_a_traceback(words, message):
    result = CliRunner().invoke(main, ["run", *words])
    assert isinstance(result.exception, SystemExit)
    assert message in result.stderr


@pytest.mark.parametrize(("word", "expected"), [("--help", "propose"), ("tasks", "tfbind10")])
def test_help_and_tasks_import_nothing_heavy(word, expected):
    script = (
        f"import sys; from l2hd.cli import main; main([{word!r}], standalone_mode=False)\n"
        "assert not {'kedro', 'numpy', 'pandas', 'torch'} & set(sys.modules)"
    )
    assert expected in subprocess.check_output([sys.executable, "-c", script], text=True)
