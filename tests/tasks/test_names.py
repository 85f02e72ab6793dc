import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from l2hd.errors import L2HDError
from l2hd.tasks import listing, load_task

MANUAL = Path(__file__).parents[2] / "docs/tasks.md"
EXAMPLE = re.search(r"```python\n(# my_task\.py.*?)```", MANUAL.read_text(), re.DOTALL)[1]


@pytest.fixture
def example(tmp_path, monkeypatch):
    (tmp_path / "my_task.py").write_text(EXAMPLE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path / "my_task.py"
    sys.modules.pop("my_task", None)


def test_listing_imports_no_numerical_library():
    code = (
        "import sys; from l2hd.tasks import listing; listing.descriptions();"
        "listing.check_name('tfbind8-CRX_REF_R1');"
        "sys.exit(len({'numpy', 'pandas', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("TFBind8", "tfbind8"), ("tfbind8-crx_ref", "tfbind8-CRX_REF_R1"), ("d'kitty", "dkitty")],
)
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    with pytest.raises(L2HDError, match=f"Did you mean '{meant}'"):
        load_task(typed)


@pytest.mark.parametrize("name", ["my_task.py:make_task", "my_task:make_task"])
def test_the_documented_example(example, name):
    task = load_task(name, seed=1)
    np.testing.assert_allclose(task.oracle(task.data.designs), task.data.scores)
    assert task.score(task.data.designs).values.max() < 1
    assert not load_task(name, seed=2).data.designs.equals(task.data.designs)


def test_an_entry_point_adds_a_task_but_replaces_none(example):
    info = example.parent / "mine-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[l2hd.tasks]\nreaction = my_task:make_task\nrna1 = my_task:make_task\n"
    (info / "entry_points.txt").write_text(points)
    sys.path.append(str(example.parent))
    assert "my_task:make_task" in listing.descriptions()["reaction"]
    assert load_task("reaction").name == "reaction"
    assert not listing.is_plugin("rna1")


def test_an_edited_file_is_run_again(example):
    load_task("my_task.py:make_task")
    example.write_text(EXAMPLE.replace('"reaction"', '"REACTION"'))
    assert load_task("my_task.py:make_task").name == "REACTION"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("design-bench-", "", "no task"),
        ("absent.py:f", "", "no file .*absent.py"),
        ("absent.module:f", "", "no module 'absent.module'"),
        ("my_task.py:", "", "FILE.py:NAME"),
        ("my_task.py:make_tsak", EXAMPLE, "Did you mean 'make_task'"),
        ("my_task.py:f", "import absent", "No module named 'absent'"),
        ("my_task.py:f", "f = 3", "its type is int"),
        ("my_task.py:f", "def f(seed): return {}", "returned the type dict"),
        ("my_task.py:f", "def f(seed): 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_is_explained(example, name, source, message):
    example.write_text(source)
    with pytest.raises(L2HDError, match=message):
        load_task(name)


def test_an_oracle_must_score_every_design(example):
    task = replace(load_task("my_task.py:make_task"), oracle=lambda designs: [1.0])
    with pytest.raises(L2HDError, match="returned 1 scores"):
        task.score(task.data.designs)
