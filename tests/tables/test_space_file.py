import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from l2hd.errors import L2HDError
from l2hd.tables.proposals import user_columns
from l2hd.tables.reading.load import from_frame
from l2hd.tables.space_file import dump_spec, is_unedited, load_spec
from l2hd.tables.spec import Column, Spec
from l2hd.tables.study import prepare


def drawn(study, data):
    return user_columns(
        study, data.space.to_frame(data.space.sample(500, np.random.default_rng(1)))
    )


def test_a_written_space_reads_back_the_same(study_of, runs, tmp_path):
    runs["name"] = runs.ligand.map({"None": "NO", "PPh3": "007", "dppf": "a: b"}).fillna(
        runs.ligand
    )
    study, data = study_of(runs, constraints=[{"forbid": {"name": "NO", "water": {"above": 9}}}])
    (path := tmp_path / "space.yml").write_text(text := dump_spec(study.spec), "utf-8")
    assert prepare(from_frame(runs, "yield"), load_spec(path))[1].space == data.space
    assert is_unedited(text)
    assert not is_unedited(text.replace("high: 88", "high: 80"))
    assert drawn(study, data).query("ligand == 'None'").water.max() == 9


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=3))
def test_any_text_survives_any_yaml_reader(texts):
    column = Column("category", levels=tuple(texts), why=texts[0])
    content = yaml.safe_load(dump_spec(Spec(target=texts[0], columns={texts[0]: column})))
    assert load_spec(content).columns[texts[0]].levels == tuple(texts)


def test_the_example_space_is_obeyed_and_all_rows_still_teach(runs, examples):
    spec = load_spec(examples / "coupling.space.yml")
    study, data = prepare(from_frame(runs, "yield"), spec)
    new = drawn(study, data)
    assert len(data.scores) == len(runs)
    assert set(new.ligand) == {"XPhos", "SPhos", "dppf"}
    assert set(new.temperature) == set(range(60, 131, 5))
    assert new.catalyst_mol_pct.max() == 2.5
    assert set(new.water) == set(range(0, 31, 5))
    assert (new.dioxane + new.water + new.toluene == 100).all()
    assert new[new.base == "Et3N"].temperature.max() == 90


def test_fixed_values_and_dropped_patterns(study_of, runs):
    columns = {"Base": {"fixed": "et3n"}, "water": {"fixed": 99}}
    new = drawn(*study_of(runs, columns=columns, patterns=[]))
    assert (set(new.base), set(new.water)) == ({"Et3N"}, {99})


def test_mutations_are_limited_from_a_given_parent(study_of, rng):
    frame = pd.DataFrame(
        {"s": list(map("".join, rng.choice(list("ACGU"), (50, 8)))), "y": range(50)}
    )
    columns = {"s": {"parent": "AAAACCCC", "max_mutations": 2, "positions": ["2-4", 8]}}
    new = drawn(*study_of(frame, "y", columns=columns))
    assert new.s.str.fullmatch("A...CCC.").all()
    assert max(sum(map(str.__ne__, s, "AAAACCCC")) for s in new.s) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns: {water: {hgih: 3}}", "columns > water > hgih is not a known key"),
        ("columns: {water: {high: lots}}", "water > high is 'lots'"),
        (
            "columns: {watr: ignore}\nconstraints: [{sum: [watr], equals: 1}]",
            "Did you mean 'water'",
        ),
        ("columns: {water: {low: 9, high: 3}}", "low .9. is above high"),
        ("columns: {water: {step: 0}}", "step must be positive"),
        ("columns: {water: {kind: integer, parent: A}}", "takes no parent"),
        ("columns: {base: {fixed: NaOH}}", "level 'NaOH'"),
        ("columns: {base: {low: 1, high: 2}}", "column 'base'"),
        ("columns: {temperature: {levels: [60, 75], high: 200}}", "delete its levels"),
        ("columns: {water: {low: 101, high: 110}}", "this rule.*water"),
        ("constraints: [{sum: [base, water], at_most: 3}]", "'base', which is not a searched"),
        ("constraints: [{sum: [water]}]", "A rule has either"),
        ("constraints: [{forbid: {base: NaOH}}]", "level 'NaOH'"),
        ("constraints: []\nconstraints: []", "Line 2"),
        ("goal: best", "goal is 'best'"),
        ("target: water", "is for the target 'water'"),
        ("format: 2", "format 2"),
        ("columns: [", "not valid YAML"),
        ("- water", "holds keys"),
    ],
)
def test_a_mistake_in_a_space_file_is_named(runs, tmp_path, text, message):
    (path := tmp_path / "space.yml").write_text(text)
    with pytest.raises(L2HDError, match=message):
        prepare(from_frame(runs, "yield"), load_spec(path))


def test_the_manual_shows_valid_space_files():
    page = (Path(__file__).parents[2] / "docs" / "space-file.md").read_text("utf-8")
    specs = [load_spec(yaml.safe_load(text)) for text in re.findall(r"(?s)```yaml\n(.*?)```", page)]
    assert specs
    assert all(spec.columns or spec.rules for spec in specs)
