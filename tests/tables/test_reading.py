import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2hd.errors import L2HDError
from l2hd.tables import limits
from l2hd.tables.reading.load import from_frame, read_table

CLEAN = """ligand,T (°C),conc,yield
None,1100,0.125,12.5
XPhos,1200,0.25,1250.25
NA,1300,1.5,-3.5
XPhos,1400,0.125,40
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "German": GERMAN.encode("cp1252"),
    "German thousands": GERMAN.replace("1100", "1.100").replace("1250", "1.250").encode(),
    "thousands": CLEAN.replace("1250.25", '"1,250.25"').replace("1100", '"1,100"').encode(),
    "title": ("Screening, week 3\nTarget,yield\n\n" + CLEAN).encode(),
    "separator line": ("sep=;\n" + GERMAN).encode(),
    "units row": CLEAN.replace("yield\n", "yield\n,°C,M,%\n").encode(),
    "blank rows": (CLEAN.replace("\nNA", "\n\n,,,\n  \nNA") + ",,,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "totals and remarks": (CLEAN + "Mean,1250,0.5,324.8\nmeasured by LC\n").encode(),
    "header twice": CLEAN.replace("\nNA", "\nligand,T (°C),conc,yield\nNA").encode(),
    "typographic minus": CLEAN.replace("-", "−").encode(),
}


def read(tmp_path, content, target="yield", **options):
    path = tmp_path / "runs.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, target, **options)


def assert_clean(table):
    assert list(table.columns) == ["ligand", "T (°C)", "conc", "yield"]
    assert list(table.text("ligand")) == ["None", "XPhos", "NA", "XPhos"]
    assert table.numbers("T (°C)").tolist() == [1100, 1200, 1300, 1400]
    assert table.numbers("conc").tolist() == [0.125, 0.25, 1.5, 0.125]
    assert table.scores.tolist() == [12.5, 1250.25, -3.5, 40]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, form):
    assert_clean(read(tmp_path, SAVED[form], " YIELD"))


def test_parquet_and_workbooks_read_the_same(tmp_path):
    (tmp_path / "runs.csv").write_text(CLEAN, "utf-8")
    frame = pd.read_csv(tmp_path / "runs.csv", keep_default_na=False)
    frame.to_parquet(tmp_path / "runs.parquet")
    assert_clean(read_table(tmp_path / "runs.parquet", "yield"))
    with pd.ExcelWriter(tmp_path / "runs.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Runs", index=False, startrow=3, startcol=1)
    table = read_table(tmp_path / "runs.xlsx", "yield")
    assert_clean(table)
    assert table.rows.tolist() == [5, 6, 7, 8]


def test_sheets_are_chosen_and_merged_cells_filled(tmp_path):
    book = openpyxl.Workbook()
    for name, base in (("May", 1), ("June", 5)):
        sheet = book.create_sheet(name)
        for row in (["ligand", "yield"], ["XPhos", base], [None, base + 1]):
            sheet.append(row)
        sheet.merge_cells("A2:A3")
    book.save(path := tmp_path / "runs.xlsx")
    with pytest.raises(L2HDError, match=r"May, June.*--sheet"):
        read_table(path, "yield")
    table = read_table(path, "yield", sheet="june")
    assert (table.scores.tolist(), list(table.text("ligand"))) == ([5, 6], ["XPhos", "XPhos"])


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    text = "0.5,2,7.5\n0.25,3,8\n0.75,1,9\n"
    assert read(tmp_path, text, "last").scores.tolist() == [7.5, 8, 9]
    assert read(tmp_path, text, "2").scores.tolist() == [2, 3, 1]
    with pytest.raises(L2HDError, match="--target last"):
        read(tmp_path, text)


def test_an_ambiguous_number_is_named_and_can_be_settled(tmp_path):
    text = "dose;yield\n1,250;3\n2,500;4\n"
    with pytest.raises(L2HDError, match=r"Row 2, column 'dose'.*--decimal"):
        read(tmp_path, text)
    assert read(tmp_path, text, decimal=",").numbers("dose").tolist() == [1.25, 2.5]
    assert read(tmp_path, text, decimal=".").numbers("dose").tolist() == [1250, 2500]


def test_another_encoding_can_be_named(tmp_path):
    table = read(tmp_path, "среда,yield\nвода,1\nмасло,2\n".encode("cp1251"), encoding="cp1251")
    assert list(table.text("среда")) == ["вода", "масло"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,yield\n", "no rows"),
        (CLEAN.replace("yield", "yields"), "Did you mean 'yields'"),
        (CLEAN.replace("conc", "yield"), "Several columns"),
        (CLEAN.replace("-3.5", "<5"), "Row 4, column 'yield'"),
        (CLEAN.replace("\nNA", "\n1,4-dioxane"), "Row 4 has 5 cells"),
        (CLEAN.replace("\nXPhos,12", '\n"XPhos,12'), "Row 3 opens a quotation"),
        ("a,yield\n1,high\n2,low\n", "must hold numbers"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"PAR1 cut short", "Parquet"),
    ],
)
def test_a_bad_file_gets_a_message_with_the_cause(tmp_path, content, message):
    with pytest.raises(L2HDError, match=message):
        read(tmp_path, content)


def test_words_and_infinities_in_the_target_are_no_result(tmp_path):
    table = read(tmp_path, CLEAN.replace("-3.5", "failed").replace(",40", ",inf") + "a,1,2\n")
    assert np.isnan(table.scores).tolist() == [False, False, True, True, True]
    assert "failed in row 4" in table.notes[0].text


def test_a_rare_misspelling_is_mended_unless_case_has_meaning():
    frame = pd.DataFrame({"a": ["thf"] + ["THF"] * 5, "b": ["CO"] + ["Co"] * 5, "y": range(6)})
    table = from_frame(frame, "y")
    assert set(table.text("a")) == {"THF"}
    assert set(table.text("b")) == {"CO", "Co"}


def test_a_table_past_the_limits_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    with pytest.raises(L2HDError, match="more than 3 rows"):
        read(tmp_path, CLEAN)
    with pytest.raises(L2HDError, match="2,001 columns"):
        from_frame(pd.DataFrame(np.zeros((2, 2001))), "0")


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,"]),
)
def test_grouped_numbers_read_back(cents, marks):
    texts = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    table = from_frame(pd.DataFrame({"x": 1, "y": texts}), "y")
    assert table.scores.tolist() == [c / 100 for c in cents]
