import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from l2hd.cli import main
from l2hd.project.launch import run_pipeline
from l2hd.project.validation import flatten
from l2hd.tables.reading.load import read_table
from l2hd.tables.writing import table_bytes


@pytest.fixture
def l2hd(quick, runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs.to_csv("runs.csv", index=False)
    params = ",".join(f"{key}={value}" for key, value in flatten(quick).items())
    return lambda line: CliRunner().invoke(main, [*line.split(), "--params", params])


def test_propose_writes_a_batch_a_report_and_a_space_and_keeps_edits(l2hd):
    result = l2hd("propose runs.csv --target YIELD -n 7 --ignore base ligand --out next.csv")
    assert result.exit_code == 0, result.output
    assert "dioxane + water + toluene = 100" in result.stdout
    batch = pd.read_csv("next.csv")
    assert (len(batch), batch.columns[0]) == (7, "temperature")
    (stored,) = Path("data/07_model_output").rglob("*/candidates.csv/*/candidates.csv")
    assert pd.read_csv(stored).equals(batch)
    assert "real coverage" in Path("next.report.html").read_text("utf-8")

    space = Path("next.space.yml")
    space.write_text(edited := space.read_text().replace("[60, 75, 90, 105, 120]", "[80]"))
    assert l2hd("propose runs.csv --target yield --out next.csv").exit_code == 0
    assert space.read_text() == edited
    Path("runs_proposals.csv").write_text("results typed in by now")
    assert l2hd("propose runs.csv --space next.space.yml").exit_code == 0
    assert set(pd.read_csv("runs_proposals_2.csv").temperature) == {80}


def test_the_input_is_never_overwritten(l2hd):
    before = Path("runs.csv").read_bytes()
    Path("link.csv").hardlink_to("runs.csv")
    for out in ("runs.csv", "./new/../runs.csv", "link.csv"):
        result = l2hd(f"propose runs.csv --target yield --out {out}")
        assert (result.exit_code, "overwrite the input" in result.output) == (1, True)
    assert Path("runs.csv").read_bytes() == before


def test_noise_is_called_chance_first_and_text_stays_text(l2hd, runs, rng):
    runs["yield"] = rng.permutation(runs["yield"])
    runs["ligand"] = "=<script>" + runs.ligand
    runs.rename(columns={"base": "@<b>[red]${x}"}).to_csv("odd.csv", index=False)
    result = l2hd("propose odd.csv --target yield --out next.csv")
    assert result.stdout.strip().startswith("Warning: The model predicts no better than chance")
    page = Path("next.report.html").read_text("utf-8")
    assert page.index("no better than chance") < page.index("<h1>")
    assert not any(tag in page for tag in ("<script", "<b>", "src=", "href="))
    batch = pd.read_csv("next.csv")
    assert batch.ligand.str.startswith("'=<script>").all()
    assert batch.columns[1] == "'@<b>[red]${x}"


def test_guarded_text_reads_back_and_workbooks_hold_no_formulas(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", "-OH", "+", "é"], "y": [-1.5, 2, 3, 4]})
    for suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
        (path := tmp_path / f"batch{suffix}").write_bytes(table_bytes(frame, suffix))
        table = read_table(path, "y")
        assert list(table.text("=a")) == frame["=a"].tolist()
        assert table.scores.tolist() == frame.y.tolist()
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, ".xlsx"))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_a_backtest_tells_signal_from_noise(l2hd, runs, rng):
    result = l2hd("backtest runs.csv --target yield --out figures.csv")
    assert result.stdout.strip().startswith("The model leads to the best rows better than random")
    ranked, random, *_ = pd.read_csv("figures.csv").itertuples()
    assert ranked.hits > 2 * random.hits == pytest.approx(2 * 12 * 12 / 48, rel=0.05)
    runs.assign(**{"yield": rng.random(len(runs))}).to_csv("noise.csv", index=False)
    assert "no better than chance" in l2hd("backtest noise.csv --target yield --minimize").stdout
    assert "no better than chance" in Path("noise_backtest.html").read_text("utf-8")


def test_the_pipeline_can_resume_from_its_stored_stages(quick, examples, tmp_path):
    params = quick | {"table": {"file": str(examples / "coupling.csv")}, "select": {"n": 5}}
    whole = run_pipeline("propose", params, folder=tmp_path, quiet=True)
    resumed = run_pipeline(
        "propose", params, folder=tmp_path, quiet=True, from_nodes=["propose.select"]
    )
    assert len(whole.outputs["propose.candidates"]) == 5
    assert resumed.outputs["propose.candidates"].equals(whole.outputs["propose.candidates"])
