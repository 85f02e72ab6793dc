import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from l2hd.errors import L2HDError
from l2hd.tables.proposals import user_columns
from l2hd.tables.reading.load import read_table
from l2hd.tables.spec import Spec
from l2hd.tables.study import prepare

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")


def kinds(study):
    return {name: column.kind for name, column in study.spec.columns.items()}


def drawn(study, data):
    return user_columns(
        study, data.space.to_frame(data.space.sample(300, np.random.default_rng(1)))
    )


def uniform(rng, names, rows=80):
    return pd.DataFrame({name: rng.random(rows).round(3) for name in names})


def test_each_column_of_the_example_is_recognised(study_of, runs):
    study, data = study_of(runs.assign(scale=5, date=pd.date_range("2024", periods=len(runs))))
    assert list(kinds(study).values()) == [
        *("ignore", "category", "category", "number", "number"),
        *("integer", "integer", "integer", "constant", "ignore"),
    ]
    new = drawn(study, data)
    assert set(new.temperature) == {60, 75, 90, 105, 120}
    assert "None" in set(new.ligand)
    assert (new.catalyst_mol_pct == new.catalyst_mol_pct.round(1)).all()
    assert (new.dioxane + new.water + new.toluene == 100).all()
    assert (new.scale == 5).all()


def test_names_and_properties_stay_with_their_category(study_of, runs):
    runs["smiles"], runs["mass"] = runs.ligand + "-C", runs.ligand.map(len) * 100.5
    runs["kelvin"] = runs.temperature + 273.15
    new = drawn(*study_of(runs))
    assert (new.smiles == new.ligand + "-C").all()
    assert (new.mass == new.ligand.map(len) * 100.5).all()
    assert np.allclose(new.kelvin, new.temperature + 273.15)


def test_rounded_scattered_and_half_empty_mixtures_are_kept(study_of, rng):
    shares = rng.dirichlet([1] * 4, 80)
    frame = pd.DataFrame(shares.round(2), columns=list("abcd")).join(uniform(rng, ["t", "yield"]))
    new = drawn(*study_of(frame[["a", "b", "t", "c", "d", "yield"]]))
    assert np.allclose(new[list("abcd")].sum(axis=1), 1, atol=1e-12)
    shares[shares < 0.15] = np.nan
    frame[list("abcd")] = (100 * shares / np.nansum(shares, 1, keepdims=True)).round(1)
    study, data = study_of(frame)
    assert len(data.scores) == 80
    assert np.allclose(drawn(study, data)[list("abcd")].sum(axis=1), 100)


def test_totals_and_ratios_hold_in_new_designs(study_of, rng):
    cement, slag = rng.integers(200, 500, 80), rng.integers(0, 200, 80)
    water = ((cement + slag) * rng.uniform(0.3, 0.5, 80)).round()
    frame = pd.DataFrame({"binder": cement + slag, "cement": cement, "slag": slag})
    frame = frame.assign(**{"w/b": (water / frame.binder).round(2)}, water=water, age=[1, 7] * 40)
    new = drawn(*study_of(frame.join(uniform(rng, ["yield"]))))
    assert (new.binder == new.cement + new.slag).all()
    assert np.allclose(new["w/b"], new.water / new.binder, atol=0.00501)
    assert new["w/b"].between(0.3, 0.5).all()


def test_no_additive_comes_with_no_amount(study_of, rng):
    frame = uniform(rng, ["amount", "yield"]).assign(additive=rng.choice(["none", "KI"], 80))
    frame["amount"] = np.where(frame.additive == "none", 0, frame.amount + 0.1)
    new = drawn(*study_of(frame))
    assert ((new.additive == "none") == (new.amount == 0)).all()


def test_other_results_are_not_searched(study_of, runs, rng):
    runs.insert(8, "ton", (runs["yield"] / runs.catalyst_mol_pct).round(1))
    runs["yield_sd"] = rng.random(len(runs))
    runs["grade"] = np.where(runs["yield"] > 20, "good", "poor")
    runs["colour"] = runs.temperature + rng.normal(0, 9, len(runs))
    found = kinds(study_of(runs)[0])
    assert {found[name] for name in ("ton", "yield_sd", "grade", "colour")} == {"ignore"}
    assert kinds(study_of(runs, columns={"ton": "number"})[0])["ton"] == "number"


@pytest.mark.parametrize("order", ["abcy", "yabc", "aybc", "cbya"])
@pytest.mark.parametrize("formula", ["2 * c", "b * c", "a + b + c"])
def test_settings_that_explain_the_target_stay_settings(study_of, rng, order, formula):
    frame = uniform(rng, "abc").eval(f"y = {formula}")
    assert set(kinds(study_of(frame[list(order)], "y")[0]).values()) == {"number"}


def test_letter_columns_follow_their_sequence(study_of, rng):
    letters = pd.DataFrame(rng.choice(AMINO_ACIDS, (80, 2)), columns=["p1", "p2"])
    letters.iloc[0] = ["N", "A"]
    study, data = study_of(letters.assign(seq=letters.p1 + letters.p2, y=rng.random(80)), "y")
    assert data.designs.seq[0] == "NA"
    new = drawn(study, data)
    assert (new.seq == new.p1 + new.p2).all()


def test_mutants_of_a_long_protein_stay_near_it(study_of, rng):
    parent = rng.choice(AMINO_ACIDS, 300)
    mutants = np.tile(parent, (60, 1))
    for mutant in mutants:
        mutant[rng.choice(np.arange(100, 130), 3)] = rng.choice(AMINO_ACIDS, 3)
    frame = pd.DataFrame({"seq": list(map("".join, mutants)), "y": rng.random(60)})
    study, data = study_of(frame, "y")
    assert len(data.space.classes) <= 30
    changed = np.array(list(map(list, drawn(study, data).seq))) != parent
    assert changed.sum(1).max() == 3
    assert not changed[:, :100].any()
    frame.loc[7, "seq"] += "A"
    with pytest.raises(L2HDError, match=r"Row 7, column 'seq'.*301 letters"):
        study_of(frame, "y")


def test_dna_keeps_its_letter_case_and_solvents_are_no_proteins(study_of, rng):
    frame = uniform(rng, ["y"]).assign(solvent=rng.choice(["DMF", "THF", "DCM"], 80))
    frame["dna"] = list(map("".join, rng.choice(list("acgt"), (80, 9))))
    new = drawn(*study_of(frame, "y"))
    assert set(new.solvent) == {"DMF", "THF", "DCM"}
    assert set("".join(new.dna)) == set("acgt")


def test_rows_with_gaps_or_wild_settings_are_left_out_and_named(study_of, runs):
    runs.loc[[3, 4], "catalyst_mol_pct"] = [np.nan, 1e30]
    runs.loc[5, "yield"] = np.nan
    study, data = study_of(runs)
    assert (len(data.scores), data.labelled.sum()) == (118, 117)
    assert data.space.variable("catalyst_mol_pct").high < 5
    assert any("rows 3, 4" in note.text for note in study.notes)


def test_a_word_among_numbers_is_named_unless_the_column_is_ignored(study_of, runs):
    runs["catalyst_mol_pct"] = runs.catalyst_mol_pct.astype(str).mask(runs.index == 9, "ca. 2")
    with pytest.raises(L2HDError, match="Row 9, column 'catalyst_mol_pct'"):
        study_of(runs)
    assert "catalyst_mol_pct" not in study_of(runs, ignore=["Catalyst_mol_pct"])[1].designs


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda runs: runs[:1], "1 usable row"),
        (lambda runs: runs.assign(**{"yield": 3}), "nothing to learn"),
        (
            lambda runs: (
                runs[["run", "yield"]].astype({"run": str}).replace({"run": {"^": "r"}}, regex=True)
            ),
            "No column is left",
        ),
        (lambda runs: runs.iloc[[0] * 9].assign(**{"yield": range(9)}), "No column is left"),
    ],
)
def test_degenerate_tables_get_a_message(study_of, runs, change, message):
    with pytest.raises(L2HDError, match=message):
        study_of(change(runs))


@pytest.mark.parametrize(
    ("file", "target", "searched", "rules"),
    [
        ("arylation_named.xlsx", "yield", 5, 0),
        ("perovskite.csv", "Instability index", 3, 1),
        ("suzuki_flow.csv", "yld", 4, 0),
        ("concrete.csv", "Strength (Mean)", 14, 4),
        ("hplc_no_header.csv", "last", 6, 0),
    ],
)
def test_published_tables(file, target, searched, rules):
    path = Path(os.environ.get("L2HD_TABLES", "unset"), file)
    if not path.exists():
        pytest.skip("L2HD_TABLES does not name a folder with this table")
    study, data = prepare(read_table(path, target), Spec())
    assert (len(data.space.variables), len(study.spec.rules)) == (searched, rules)


def test_a_label_that_only_replicates_share_is_not_searched(study_of, runs):
    runs = runs[:25].assign(condition=[f"C{row}" for row in range(25)]).drop(columns="run")
    assert kinds(study_of(pd.concat([runs] * 3, ignore_index=True))[0])["condition"] == "ignore"
