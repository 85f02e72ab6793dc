import ast
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from l2hd.pipelines.benchmark.identity import cell_code, content_digest
from l2hd.pipelines.benchmark.source import PACKAGE, Code

CELLS = [("tfbind8", "l2hd"), ("tfbind8", "coms"), ("rna1", "cbas"), ("ant-builtin", "random")]


@cache
def unedited(code):
    return code.digest()


def edited(file):
    """Reads `file` as if a statement had been added to each of its functions."""

    def read(path):
        if path != PACKAGE / file:
            return path.read_bytes()
        if path.suffix != ".py":
            return b"other"
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                node.body.append(ast.Pass())
        return ast.unparse(tree).encode()

    return read


@pytest.mark.parametrize(
    ("file", "affected"),
    [
        ("methods/baselines/coms.py", "coms"),
        ("methods/baselines/parts/training.py", "coms cbas"),
        ("bridge/sampler.py", "l2hd"),
        ("methods/surrogate.py", "l2hd coms cbas random"),
        ("space/variables.py", "l2hd coms cbas random"),
        ("tasks/tfbind.py", "l2hd coms"),
        ("tasks/robots/ant.py", "random"),
        ("tasks/robots/data/ant.xml", "random"),
        ("evaluation/plots.py", ""),
    ],
)
def test_an_edit_reaches_just_the_cells_that_run_it(file, affected):
    codes = {method: cell_code(task, method) for task, method in CELLS}
    changed = [name for name, code in codes.items() if code.digest(edited(file)) != unedited(code)]
    assert changed == affected.split()


def test_the_settings_hold_no_logic_that_the_digest_would_miss():
    tree = ast.parse((PACKAGE / "methods/settings.py").read_bytes())
    methods = {
        statement.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef)
        for statement in node.body
        if isinstance(statement, ast.FunctionDef)
    }
    assert methods <= {"__post_init__"}


@pytest.mark.parametrize(
    "main",
    [
        "import pack.helper\ndef f(): return pack.helper.g()",
        "import pack.helper as h\ndef f(): return h.g().real",
        "from . import helper\ndef f(): return getattr(helper, 'g')()",
        "from .helper import *\ndef f(): return g()",
        "from pack.helper import g as f",
        "def f():\n    from .helper import g\n    return g()",
        "from .helper import g\nTABLE = {}\nTABLE['g'] = g\ndef f(): return TABLE['g']()",
    ],
)
def test_every_way_to_reach_a_constant_is_followed(tmp_path, main):
    folder = Path(tmp_path, "pack")
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "main.py").write_text(main)
    code = Code((("pack.main", "f"),), places=(("pack", tmp_path),))

    def digest(helper):
        (folder / "helper.py").write_text(helper)
        return code.digest()

    original = digest("K = 1\ndef g(): return K")
    assert digest("K = 2\ndef g(): return K") != original
    assert digest('K = (1)  # Why.\ndef g():\n    """What."""\n    return K') == original


def test_a_plugins_neighbours_count(project):
    (project / "front.py").write_text("from task import make")
    before = cell_code("front.py:make", "random").digest()
    task = project / "task.py"
    task.write_text(task.read_text().replace("mean(1)", "sum(1)"))
    assert cell_code("front.py:make", "random").digest() != before


def test_content_digests_see_every_difference():
    code = Code((("a", "b"),))
    values = [
        *(1, 1.0, "1", None, (1, (2,)), ((1,), 2), {"a": 1}, {"a": 2}),
        *(np.zeros((2, 3)), np.zeros((3, 2)), np.zeros(6, int), torch.zeros(2), torch.ones(2)),
        *(pd.DataFrame({n: ["A"] * 2000 + [x] + ["A"] * 2000}) for n in "st" for x in "AC"),
        *(code, replace(code, skipped=("a",))),
    ]
    assert len(set(map(content_digest, values))) == len(values)
    assert content_digest({"a": 1, "b": torch.ones(2)}) == content_digest(
        {"b": torch.ones(2), "a": 1}
    )
