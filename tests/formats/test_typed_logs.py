"""Excel and Parquet, which store the types of their cells."""

import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import polars as pl
import pytest

from quaysim.formats.tables.logs import read_log
from quaysim.kernel.errors import InputError

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def cell_xml(place, value):
    if isinstance(value, datetime):
        return f'<c r="{place}" s="1"><v>{(value - datetime(1899, 12, 30)) / timedelta(days=1)}</v></c>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
    return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'


def workbook(path, **sheets):
    """Writes the least that makes an .xlsx file."""
    names = "".join(f'<sheet name="{name}" sheetId="{i}" r:id="{name}"/>' for i, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONS}/worksheet" Target="worksheets/{name}.xml"/>' for name in sheets
    )
    root = f'<Relationship Id="book" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>'
        )
        for name, rows in sheets.items():
            xml = "".join(
                f'<row r="{n}">{"".join(cell_xml(f"{chr(65 + i)}{n}", cell) for i, cell in enumerate(row))}</row>'
                for n, row in enumerate(rows, 1)
            )
            book.writestr(
                f"xl/worksheets/{name}.xml", f'<worksheet xmlns="{MAIN}"><sheetData>{xml}</sheetData></worksheet>'
            )
    return path


def test_the_table_is_found_below_a_title_on_a_later_sheet(tmp_path):
    rows = [
        [],
        [None, "Calls in March"],
        [None, "Ship", "Arrival", "Draft", "TEU", "Beam"],
        [None, "Bora", datetime(2021, 3, 14, 2, 28), 9.125, 400, "30,2"],
        [],
        [None, "Alba", "13/03/2021 06:00", 8.375, None, "11,4"],
    ]
    log = read_log(workbook(tmp_path / "calls.xlsx", Blank=[], Notes=[["About"]], Calls=rows), decimal=",")
    assert repr([tuple(row.values()) for row in log]) == repr(
        [
            ("Alba", datetime(2021, 3, 13, 6), 8.375, None, 11.4),
            ("Bora", datetime(2021, 3, 14, 2, 28), 9.125, 400, 30.2),
        ]
    )


def test_a_mistyped_cell_is_cited_by_its_row_in_the_sheet(tmp_path):
    rows = [[], [], ["arrival", "teu"], [1, 400], [], [2, "4OO"], [3, 900]]
    with pytest.raises(InputError, match=r"sheet 'Calls'.*row 6 \('4OO'\)"):
        read_log(workbook(tmp_path / "calls.xlsx", Calls=rows))


def test_the_decimal_mark_applies_only_to_numbers_typed_as_text(tmp_path):
    rows = [["arrival", "draft", "teu"], [1, 9.125, "1.200"], [2, "8,5", "800"]]
    log = read_log(workbook(tmp_path / "calls.xlsx", Calls=rows), decimal=",")
    assert [(row["draft"], row["teu"]) for row in log] == [(9.125, 1200), (8.5, 800)]
    with pytest.raises(InputError, match=r"'teu'.*decimal="):
        read_log(tmp_path / "calls.xlsx", text="draft")


def test_two_sheets_of_calls_need_a_choice(tmp_path):
    path = workbook(tmp_path / "calls.xlsx", March=[["arrival"], [1]], April=[["arrival"], [2.5]])
    with pytest.raises(InputError, match=r"'March', 'April'.*sheet="):
        read_log(path)
    with pytest.raises(InputError, match="Did you mean 'April'"):
        read_log(path, sheet="Apri")
    assert list(read_log(path, sheet="April")) == [{"arrival": 2.5}]


@pytest.mark.parametrize(("rows", "message"), [([], "is empty"), ([["arrival"]], "no rows")])
def test_a_workbook_without_calls(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_log(workbook(tmp_path / "calls.xlsx", Calls=rows))


def test_parquet_types_become_plain_values(tmp_path):
    arrival = pl.Series([datetime(2021, 7, 1, 12)], dtype=pl.Datetime("ns")).dt.replace_time_zone("Europe/Madrid")
    columns = {"day": [date(2021, 7, 1)], "draft": [Decimal("9.5")], "beam": [float("nan")], "left": ["2021-07-02"]}
    pl.DataFrame({"Arrival": arrival, **columns}).write_parquet(tmp_path / "calls.parquet")
    (row,) = read_log(tmp_path / "calls.parquet")
    expected = [datetime(2021, 7, 1, 10), datetime(2021, 7, 1), 9.5, None, datetime(2021, 7, 2)]
    assert repr(list(row.values())) == repr(expected)


@pytest.mark.parametrize(("name", "message"), [("calls.xlsx", "as a workbook"), ("calls.parquet", "as Parquet")])
def test_a_file_that_is_not_what_its_suffix_says(tmp_path, name, message):
    (tmp_path / name).write_text("ship,arrival\nAlba,1\n")
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / name)
