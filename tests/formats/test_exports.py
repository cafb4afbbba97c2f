import csv
import zipfile
from datetime import datetime

import fastexcel
import polars as pl
import pytest

import quaysim as qs

LABELS = ["=1+1", "{=1+1}", "@x", "mailto:x", "007", 'a,"b"\nc', "港"]
PARTS = {label: qs.Figures(label, entered=2, time=qs.Estimate.of([-1, -2])) for label in LABELS}
RESULT = qs.Result(PARTS, 1, "s", datetime(2021, 3, 1), 0)


def test_csv_guards_text_and_leaves_numbers(tmp_path):
    RESULT.export(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["label"] for row in rows] == ["'=1+1", "{=1+1}", "'@x", *LABELS[3:]]
    assert {(row["time_mean"], row["time_low"]) for row in rows} == {("-1.5", "")}


def test_parquet_is_exact(tmp_path):
    RESULT.export(tmp_path / "a.parquet")
    assert pl.read_parquet(tmp_path / "a.parquet").select("label", "time_mean").rows() == [(x, -1.5) for x in LABELS]


def test_excel_has_no_formulas_or_links(tmp_path):
    RESULT.export(tmp_path / "a.XLSX")
    table = fastexcel.read_excel(tmp_path / "a.XLSX").load_sheet("figures", use_columns=["label", "time_mean"])
    assert table.to_polars().rows() == [(label, -1.5) for label in LABELS]
    with zipfile.ZipFile(tmp_path / "a.XLSX") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"</f>" not in sheet
    assert b"hyperlink" not in sheet


@pytest.mark.parametrize(("name", "message"), [("a.xls", "End it in"), ("taken.csv", "exists already")])
def test_a_wrong_name_writes_nothing(tmp_path, name, message):
    (tmp_path / "taken.csv").write_text("mine")
    with pytest.raises(qs.InputError, match=message):
        RESULT.export(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def cells(path, sheet):
    return fastexcel.read_excel(path).load_sheet(sheet, dtypes="string").to_polars().rows()


def test_a_workbook_says_what_its_figures_are_of(tmp_path):
    parts = {
        "Berth": qs.Figures("Berth", "service", time=qs.Estimate(8.0), measures={"lifted": qs.Measure(5, "TEU")}),
        "Pile": qs.Figures("Pile", "level", value=qs.Estimate(3.0), unit="t"),
        "Cost": qs.Figures("Cost", "measure", value=qs.Estimate(4.0), unit="EUR"),
    }
    warning = qs.ResultWarning("=Too many.", "Add some.", qs.WarningCategory.OVERLOAD, ["Berth"])
    parameters = {"berths": 3, "cranes": [2, 1], "layout": "=A1"}
    result = qs.Result(parts, 48, "h", datetime(2021, 3, 1), 2**63 + 1, parameters=parameters, warnings=(warning,))
    result.export(path := tmp_path / "a.xlsx")
    assert fastexcel.read_excel(path).sheet_names == ["figures", "warnings", "parameters", "run", "units"]
    assert cells(path, "warnings") == [("=Too many. Add some.", "overload", "Berth")]
    assert cells(path, "parameters") == [("berths", "3"), ("cranes", "[2, 1]"), ("layout", "=A1")]
    assert {("seed", "9223372036854775809"), ("duration", "48"), ("time_unit", "h")} < set(cells(path, "run"))
    units = {
        ("time_mean", "h", None),
        ("lifted", "TEU", None),
        ("value_mean", "t", "Pile"),
        ("value_mean", "EUR", "Cost"),
    }
    assert units < set(cells(path, "units"))


def test_a_text_too_long_for_excel_says_so_and_keeps_the_rest_of_its_row(tmp_path):
    label = "x" * 40_000
    qs.Result({label: qs.Figures(label, entered=2)}, 1, "s", datetime(2021, 3, 1), 0).export(tmp_path / "a.xlsx")
    (row,) = qs.read_table(tmp_path / "a.xlsx", sheet="figures")
    assert (len(row["label"]), row["entered"]) == (32_767, 2)
    assert row["label"].endswith("x... (cut from 40,000 characters)")
