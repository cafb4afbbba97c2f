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
