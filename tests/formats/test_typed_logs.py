"""Excel and Parquet, which store the types of their cells."""

import base64
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from quaysim.formats.tables.readers import read_log, read_table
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
        read_log(workbook(tmp_path / "calls.xlsx", Calls=rows)).column("teu")


def test_the_decimal_mark_applies_only_to_numbers_typed_as_text(tmp_path):
    rows = [["arrival", "draft", "teu"], [1, 9.125, "1.200"], [2, "8,5", "800"]]
    log = read_log(workbook(tmp_path / "calls.xlsx", Calls=rows), decimal=",")
    assert [(row["draft"], row["teu"]) for row in log] == [(9.125, 1200), (8.5, 800)]
    with pytest.raises(InputError, match=r"'teu'.*decimal="):
        read_log(tmp_path / "calls.xlsx", text="draft").column("teu")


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
    expected = ["2021-07-01 12:00:00+02:00", "2021-07-01 00:00:00+02:00", "9.5", "None", "2021-07-02 00:00:00+02:00"]
    assert list(map(str, row.values())) == expected
    assert str(read_log(tmp_path / "calls.parquet").zone) == "Europe/Madrid"


@pytest.mark.parametrize(("name", "message"), [("calls.xlsx", "as a workbook"), ("calls.parquet", "as Parquet")])
def test_a_file_that_is_not_what_its_suffix_says(tmp_path, name, message):
    (tmp_path / name).write_text("ship,arrival\nAlba,1\n")
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / name)


def column_in_workbook(tmp_path, cells, look, from_1904=False, **options):
    with xlsxwriter.Workbook(tmp_path / "table.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["n", *range(len(cells))])
        sheet.write(0, 1, "x")
        sheet.write_column(1, 1, cells, book.add_format({"num_format": look}))
    return read_table(tmp_path / "table.xlsx", **options).column("x")


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize(
    ("cells", "look", "expected"),
    [
        ([30.25 / 24, 5.5 / 24, None], "[h]:mm", [timedelta(hours=30.25), timedelta(hours=5.5), None]),
        ([5.5 / 24, "30:15", "n/a"], "[h]:mm", [timedelta(hours=5.5), timedelta(hours=30.25), None]),
        ([30 / 24], "hh:mm", [timedelta(hours=30)]),
        ([6.5 / 24, 0, 1], "hh:mm", ["06:30:00", "00:00:00", "24:00:00"]),
        (["139,1", "140,1", 1.234, 7], "General", [139.1, 140.1, 1.234, 7.0]),
        ([1e-12, "NA", 2], "General", [1e-12, None, 2.0]),
        ([1, 2, "3"], "General", [1, 2, 3]),
        ([1.5, "North", "South"], "General", ["1.5", "North", "South"]),
        ([True, False], "General", ["true", "false"]),
        ([datetime(2021, 3, 4, 6), "14/03/2021"], "yyyy-mm-dd hh:mm", [datetime(2021, 3, 4, 6), datetime(2021, 3, 14)]),
    ],
)
def test_a_workbooks_cells_are_taken_by_their_stored_type(tmp_path, cells, look, expected, from_1904):
    assert repr(column_in_workbook(tmp_path, cells, look, from_1904)) == repr(expected)


@pytest.mark.parametrize(("from_1904", "number"), [(False, 44269.25), (True, 42807.25)])
def test_day_numbers_count_from_the_workbooks_own_day_zero(tmp_path, from_1904, number):
    assert column_in_workbook(tmp_path, [number], "General", from_1904, excel_dates="x") == [datetime(2021, 3, 14, 6)]


def test_a_date_format_is_for_text_and_leaves_stored_dates_alone(tmp_path):
    cells = [datetime(2021, 3, 4), datetime(2021, 3, 5), "21|03|06"]
    assert [day.day for day in column_in_workbook(tmp_path, cells, "yyyy-mm-dd", date_format="%y|%m|%d")] == [4, 5, 6]


def test_a_date_stored_as_its_digits_is_a_date(tmp_path):
    log = read_log(workbook(tmp_path / "calls.xlsx", Calls=[["arrival"], [20210314]]))
    assert log.column("arrival") == [datetime(2021, 3, 14)]


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#SPILL!", "#CALC!"])
def test_a_workbooks_error_cells_are_missing(tmp_path, error):
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Calls=[["arrival", "x"], [1, 3], [2, 99]])) as sound:
        parts = {name: sound.read(name).decode() for name in sound.namelist()}
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as book:
        for name, xml in parts.items():
            book.writestr(name, xml.replace("><v>99<", f' t="e"><v>{error}<'))
    assert read_log(tmp_path / "b.xlsx").column("x") == [3, None]


def test_the_times_of_an_opendocument_sheet(shared):
    log = read_log(shared / "faults/data/split.ods", time=("date", "time"))
    assert log.column("arrival") == [datetime(2021, 3, 14, 6, 5), datetime(2021, 3, 15, 18, 5)]


def test_parquet_types_that_only_pandas_knows(shared):
    log = read_log(shared / "faults/data/ext.parquet")
    assert log.column("stay") == [timedelta(hours=1), timedelta(hours=30)]
    with pytest.raises(InputError, match=r"'month' has the type pandas\.period"):
        log.column("month")


def parquet_in_zone(path, zone, **columns):
    """As pandas writes it. Polars writes only named zones, so one with a name as long is replaced in the schema."""
    pl.DataFrame(columns).with_columns(pl.col(pl.Datetime).dt.convert_time_zone("Poland")).write_parquet(path)
    schema = pl.read_parquet_metadata(path)["ARROW:schema"].encode()
    changed = base64.b64encode(base64.b64decode(schema).replace(b"Poland", zone.encode()))
    path.write_bytes(path.read_bytes().replace(schema, changed))
    return path


@pytest.mark.parametrize("offset", ["+05:30", "-03:30", "+10:00"])
def test_parquet_times_at_a_fixed_offset(tmp_path, offset):
    times = [datetime.fromisoformat(f"2021-03-14T{time}{offset}") for time in ("06:05", "23:50:00.25")]
    utc = [time.astimezone(UTC) for time in times]
    log = read_log(parquet_in_zone(tmp_path / "calls.parquet", offset, arrival=utc, departure=[utc[1], None]))
    assert list(map(str, log.column("arrival"))) == list(map(str, times))
    assert log.column("departure") == [times[1], None]


def test_an_unknown_zone_in_parquet_stops_only_its_column(tmp_path):
    log = read_log(
        parquet_in_zone(tmp_path / "calls.parquet", "Narnia", arrival=[5], seen=[datetime.fromtimestamp(0, UTC)])
    )
    assert log.column("arrival") == [5]
    with pytest.raises(InputError, match="'seen' is in the unknown zone 'Narnia'"):
        log.column("seen")
