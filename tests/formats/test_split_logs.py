"""Logs with a date and a time in two columns, with repeated calls, and with many rows of few days."""

import csv
import io
from datetime import date, datetime, time

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.formats.tables.sheets.delimited import split_cells
from quaysim.kernel.errors import InputError, UnknownNameError


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "calls.csv").write_text(text)
        return qs.read_log(tmp_path / "calls.csv", **options)

    return read


@pytest.mark.parametrize("clock", ["18:05", "18:05:00", "6:05 PM", "1805", "18.05", "18h05", "18:05-19:00"])
def test_a_date_and_a_time_in_two_columns(read, clock):
    (row,) = read(f"Title\nDate;Time\n14.03.2021;{clock}\n", time=("date", "time"))
    assert (row["arrival"], row["time"]) == (datetime(2021, 3, 14, 18, 5), clock)


def test_more_pairs_may_be_combined_and_may_be_empty(read):
    text = "ETA,ETA time,ETD day,ETD time\n2021-03-14,24:00,2021-03-15,6:00\n2021-03-14,8:00,2021-03-16,TBA\n"
    pairs = {"eta": ("eta", "eta time"), "departure": ("etd day", "etd time")}
    assert [(row["ETA"], row["departure"]) for row in read(text, time="eta", combine=pairs, missing="TBA")] == [
        (datetime(2021, 3, 14, 8), None),
        (datetime(2021, 3, 15), datetime(2021, 3, 15, 6)),
    ]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_typed_dates_and_times_are_combined(tmp_path, suffix):
    frame, path = pl.DataFrame({"day": [date(2021, 3, 4)], "clock": [time(18, 5)]}), tmp_path / f"calls.{suffix}"
    frame.write_parquet(path) if suffix == "parquet" else frame.write_excel(path)
    assert [row["arrival"] for row in qs.read_log(path, time=("day", "clock"))] == [datetime(2021, 3, 4, 18, 5)]


def test_a_date_without_its_time_is_no_usable_time(read):
    text = "day,clock\n2021-03-14,08:00\n2021-03-15,\n2021-03-16,25:00\n2021-03-17,09:00\n"
    with pytest.raises(InputError, match=r"line 3 \(empty\), line 4 \('2021-03-16 25:00'\)"):
        read(text, time=("day", "clock"))
    assert read(text, time=("day", "clock"), skip_bad_times=True).skipped == (3, 4)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("day,clock\n01/02/2021,08:00", ("day", "clock"), "'day' has dates whose order.*day_first"),
        ("day,clock\n2021-03-14,08:00", ("clock", "day"), "date's column first"),
        ("day,clock\n2021-03-14,0.25", ("day", "clock"), "fractions of a day"),
        ("day,clock\n2021-03-14,noon", ("day", "clock"), "not a date and a time"),
        ("day,clock\n2021-03-14 07:00,08:00", ("day", "clock"), "times of day already"),
        ("day,clock,Arrival\n2021-03-14,08:00,x", ("day", "clock"), "has a column 'Arrival' already"),
        ("day,clock\n2021-03-14,08:00", ("day",), "a date and a time"),
        ("day,clock\n2021-03-14,08:00", "day", r"pass time=\('day', 'clock'\)"),
    ],
)
def test_pairs_that_could_be_misread_are_refused(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, time=columns)


def test_unique_goes_by_the_order_of_the_file_and_keeps_rows_without_a_key(read):
    log = read("arrival,call,berth\n5,A,x\n3,A,x\n4,,x\n4,,x\n6,B,x\n7,A,y\n")

    def times(log):
        return [row["arrival"] for row in log]

    assert times(log.unique("Call")) == [4, 4, 5, 6]
    assert times(log.filter(berth="x").unique("call", keep="last")) == [3, 4, 4, 6]
    assert times(log.unique("call", "berth")) == [4, 4, 5, 6, 7]
    assert times(log.unique()) == [3, 4, 5, 6, 7]


def test_a_missing_column_lists_all_of_a_wide_file(read):
    with pytest.raises(UnknownNameError, match=r"'c0', .*'c39'\."):
        read(",".join(f"c{n}" for n in range(40)) + "\n" + "1," * 39 + "1")


_CELLS = st.sampled_from(["", "", "a", "b c", '"a,b"', '""', '"a""b"', '40" box', '"two\nlines"', "#", "é"])


@settings(max_examples=300)
@given(st.lists(st.lists(_CELLS, max_size=4).map(",".join), max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_cells_and_lines_are_those_of_the_csv_module(rows, ending, ends_line):
    text = ending.join(["x,y,z", *rows]) + ending * ends_line
    reader = csv.reader(io.StringIO(text, newline=""))
    expected, line = {}, 1
    for record in reader:
        expected[line], line = record, reader.line_num + 1
    if any(any(record[3:]) for record in expected.values()):
        with pytest.raises(InputError, match="has 4 cells"):
            split_cells("file", text, ",", 1, multiline=True)
        return
    grid, lines = split_cells("file", text, ",", 1, multiline=True)
    found = {line: list(row) for line, row in zip(lines, grid.fill_null("").rows(), strict=True) if any(row)}
    assert found == {line: [*record, "", ""][:3] for line, record in expected.items() if any(record)}


@pytest.mark.parametrize(("berths", "mean", "longest"), [(3, 8.132171, 39.516667), (4, 0.270232, 15.516667)])
def test_from_the_raw_barcelona_file_to_the_waits(shared, berths, mean, longest):
    log = qs.read_log(shared / "data/port_calls/barcelona_2021.csv", time="ETAUTC")
    calls = log.filter(TERMINALNOM="TERMINAL CATALUNYA SA", VAIXELLTIPUS="Portacontenidors").unique("ESCALANUM")
    sim = qs.Simulator(time_unit="h")
    ships = sim.add_model(qs.Network()).arrivals("Ships", log=calls).then_queue("Anchorage")
    ships.then_service("Berth", lambda ship: ship["ETDUTC"] - ship["ETAUTC"], servers=berths).then_sink("Sailed")
    waits = sim.run()["Anchorage"]
    assert (waits.left, waits.time.mean, waits.time.max) == pytest.approx((1276, mean, longest), abs=1e-6)


def test_barcelonas_split_columns_and_repeated_calls(shared):
    log = qs.read_log(shared / "data/port_calls/barcelona_2021.csv", time=("ETADIA", "ETAHORA"))
    assert all(row["arrival"] == row["ETA"] for row in log)
    assert len(log.unique("ESCALANUM")) == len({row["ESCALANUM"] for row in log}) < len(log)
