import re
import subprocess
import sys
from pathlib import Path

import pytest

from l2hd.errors import L2HDError
from l2hd.methods.interface import Method, Request
from l2hd.methods.registry import check_method_name, get_method, method_names

DOCS = Path(__file__).parents[2] / "docs" / "baselines.md"


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The documentation's own method, saved in the current folder."""
    (source,) = re.findall(r"```python\n(# mutate\.py.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
    (tmp_path / "mutate.py").write_text(source, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("mutate", None)


def test_every_name_but_l2hd_is_a_documented_method():
    first, *others = method_names()
    assert first == "l2hd"
    assert len(others) >= 15
    for name in others[:15]:
        assert isinstance(get_method(name), Method)
        assert f"`{name}`" in DOCS.read_text("utf-8")


def test_listing_the_names_imports_nothing_heavy():
    code = (
        "import sys; from l2hd.methods.registry import *; method_names(); "
        "check_method_name('coms'); assert not {'torch', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("typed", "meant"), [("cmaes", "cma-es"), ("COMs", "coms")])
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    with pytest.raises(L2HDError, match=f"Did you mean '{meant}'"):
        get_method(typed)


@pytest.mark.parametrize("name", ["mutate.py:METHOD", "mutate:METHOD"])
def test_the_documented_example_runs(name, example, problem):
    data, objective = problem("sequence")
    method = get_method(name)
    designs = method.propose(data, method.default, Request(16, 64, 0))
    assert len(designs) == 64
    assert objective(designs).mean() > data.scores.mean()
    assert objective(designs).max() > data.scores.max()


def test_an_installed_package_can_name_a_method_but_not_replace_one(example):
    package = example / "mine-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[l2hd.methods]\nmutate = mutate:METHOD\nrandom = mutate:METHOD\n"
    )
    assert "mutate" in method_names()
    assert get_method("mutate") is get_method("mutate:METHOD")
    assert get_method("random") is not get_method("mutate")


def test_a_wrong_plug_in_is_explained(example):
    with pytest.raises(L2HDError, match="no file"):
        check_method_name("missing.py:METHOD")
    with pytest.raises(L2HDError, match="is a function, not a method"):
        get_method("mutate.py:propose")
    with (example / "mutate.py").open("a") as file:
        file.write("LOOSE = Method(propose, {}, {})\n")
    with pytest.raises(L2HDError, match="dataclass instances"):
        get_method("mutate.py:LOOSE")
