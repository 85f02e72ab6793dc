from dataclasses import dataclass, fields

import pytest

from l2hd.errors import L2HDError, require
from l2hd.methods.registry import get_method
from l2hd.methods.settings import Settings
from l2hd.project.launch import cell_parameters, run_pipeline
from l2hd.project.validation import build, flatten


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sede": 5}, "no parameter 'sede'. Did you mean 'seed'"),
        ({"adapt": {"guidanse": 1}}, "'adapt.guidanse'. Did you mean 'adapt.guidance'"),
        ({"adapt": {"guidance": "high"}}, "'adapt.guidance' cannot be 'high'"),
        ({"adapt": {"guidance": float("nan")}}, "'adapt.guidance' cannot be nan"),
        ({"adapt": 3}, "'adapt' is a group"),
        ({"select": {"n": 0}}, "select.n must be"),
        ({"select": {"n": 1.5}}, "'select.n' cannot be 1.5"),
        ({"select": {"n": True}}, "'select.n' cannot be true or false"),
        ({"pairs": {"start_from": "top"}}, "start_from"),
        ({"seed": -1}, "'seed' must be"),
        ({"seed": {"x": 1}}, "'seed' cannot be"),
        ({"labelled_fraction": 0}, "'labelled_fraction' must be"),
        ({"task": "tfbnd8"}, "no task 'tfbnd8'. Did you mean 'tfbind8'"),
        ({"method": "com"}, "Did you mean 'coms'"),
        ({"preset": "paper"}, "use --env paper"),
        ({"method_settings": {"steps": 1}}, "'method_settings' has no effect"),
        ({"method": "random", "method_settings": {"steps": 1}}, "'method_settings.steps'"),
    ],
)
def test_a_bad_parameter_is_named_before_any_work(params, message, tmp_path):
    with pytest.raises(L2HDError, match=message):
        run_pipeline("l2hd", params, folder=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("l2dh", {}, "no pipeline 'l2dh'. Did you mean 'l2hd'"),
        ("l2hd", {"env": "papr"}, "no environment 'papr'.*paper"),
        ("l2hd", {"from_nodes": ["adopt"]}, "adopt.*The nodes are: load_task"),
        ("l2hd", {"only_missing_outputs": True}, "other parameters"),
        ("baseline", {}, "needs a method"),
    ],
)
def test_a_bad_option_is_named_before_any_work(name, options, message, tmp_path):
    with pytest.raises(L2HDError, match=message):
        run_pipeline(name, folder=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_the_defaults_are_those_of_the_dataclasses():
    assert flatten(Settings()).items() <= cell_parameters("tfbind8", "l2hd", 0).items()


def test_one_override_leaves_the_rest_of_the_papers_settings():
    paper = cell_parameters("tfbind8", "l2hd", 0, env="paper")
    assert (paper["adapt.use_oracle_maximum"], paper["select.enabled"]) == (True, False)
    changed = cell_parameters("tfbind8", "l2hd", 0, {"adapt": {"guidance": 7}}, env="paper")
    assert changed == paper | {"adapt.guidance": 7.0}


@pytest.mark.parametrize(("env", "preset"), [(None, "default"), ("paper", "paper")])
def test_a_baseline_takes_its_preset_and_overrides(env, preset):
    settings = getattr(get_method("coms"), preset)
    field = next(field.name for field in fields(settings) if field.type is int)
    given = cell_parameters("tfbind8", "coms", 0, {"method_settings": {field: 3}}, env)
    expected = flatten(settings, "method_settings") | {f"method_settings.{field}": 3}
    assert expected.items() <= given.items()


@dataclass(frozen=True)
class Inner:
    a: int = 1
    b: tuple[str, ...] = ()

    def __post_init__(self):
        require(self.a > 0, "a must be positive.")


@dataclass(frozen=True)
class Outer:
    needed: str
    inner: Inner = Inner(a=2)


def test_a_pipelines_own_dataclass_is_built_and_checked():
    built = build(Outer, {"needed": 5, "inner": {"b": ["x"]}}, "own")
    assert built == Outer("5", Inner(2, ("x",)))
    with pytest.raises(L2HDError, match=r"'own\.needed' needs a value"):
        build(Outer, {}, "own")
    with pytest.raises(L2HDError, match=r"own\.inner\.a must be positive"):
        build(Outer, {"needed": "x", "inner": {"a": 0}}, "own")
