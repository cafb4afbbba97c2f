"""Tables with no time column, and columns that cannot be read."""

import pickle
from datetime import datetime

import pytest
import xlsxwriter

import quaysim as qs


@pytest.fixture
def read(tmp_path):
    def read(text, reader=qs.read_table, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return reader(tmp_path / "table.csv", **options)

    return read


READINGS = "2025-03-01 06:10,4.5\n2025-03-01 00:05,-0.25\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,height\n" + READINGS, {}),
        ("Tide table\ntime,height\n" + READINGS, {}),
        ("Tide table, Dover, England\n\ntime,height\n" + READINGS, {}),
        ("# Heights in metres, above chart datum, at the pier\ntime,height\n" + READINGS, {}),
        ("Station:,Dover\nLatitude:,51.1\ntime,height\n" + READINGS, {}),
        ("Station,Dover\nLatitude,51.1\n\ntime,height\n" + READINGS, {"header": 4}),
        ("Time;Height\n01.03.2025 06:10;4,5\n01.03.2025 00:05;-0,25\n", {"day_first": True}),
        (READINGS, {"header": ["time", "height"]}),
        (
            "day   hour  height\n2025/03/01 06:10    4.5\n2025/03/01 00:05  -0.25\n",
            {"separator": " ", "combine": {"time": ("day", "hour")}},
        ),
    ],
)
def test_the_rows_of_a_tide_table_keep_their_order(read, text, options):
    rows = [(row["time"], row["height"]) for row in read(text, **options)]
    assert rows == [(datetime(2025, 3, 1, 6, 10), 4.5), (datetime(2025, 3, 1, 0, 5), -0.25)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (READINGS, {}, "no header.*header="),
        ("Station,Dover\nLatitude,51.1\n\ntime,height\n" + READINGS, {}, "header=1 or header=4"),
        ("Tide table,Dover\ntime,height\n" + READINGS, {}, "header=1 or header=2"),
        (READINGS, {"header": ["time", "height", "flag"]}, "but header= names 3"),
        (READINGS, {"header": 9}, "nothing on line 9"),
        (READINGS, {"header": 0}, "header= must be"),
    ],
)
def test_a_header_in_doubt_is_asked_for(read, text, options, message):
    with pytest.raises(qs.InputError, match=message):
        read(text, **options)


def test_no_row_is_taken_for_the_header_because_it_has_more_words(read):
    table = read("Liner services\n\n,Day,2025,2026\nAE1,Mon,North,South\nAE2,Tue,North,North\n")
    assert (table.column_names, table.column("day"), table.lines) == (
        ["column_1", "Day", "2025", "2026"],
        ["Mon", "Tue"],
        [4, 5],
    )


def test_a_table_serves_as_a_log_and_as_a_schedule(read):
    table = read("time,height\n" + READINGS)
    assert qs.from_table(table, "height", time="time").at("2025-03-01 03:00") == -0.25
    sim = qs.Simulator(time_unit="min")
    sim.add_model(qs.Network()).arrivals("In", log=table, time="time").then_sink("Out")
    assert sim.run().duration == 365


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "fleet.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Our tugs")
        for name in ("Tugs", "Pilots"):
            book.add_worksheet(name).write_column(2, 1, ["name", name[0]])
    with pytest.raises(qs.InputError, match=r"'Tugs', 'Pilots'.*sheet="):
        qs.read_table(tmp_path / "fleet.xlsx")
    assert list(qs.read_table(tmp_path / "fleet.xlsx", sheet="Tugs")) == [{"name": "T"}]


CALLS = "arrival,terminal,length\n1,2201,90\n2,18B,100\n3,2203,110\n"


@pytest.mark.parametrize(
    "use",
    [
        lambda log: next(iter(log))["Terminal"],
        lambda log: next(iter(log)).get("terminal"),
        lambda log: log.column("terminal"),
        lambda log: log.filter(terminal=2201),
        lambda log: log.unique("terminal"),
        lambda log: dict(next(iter(log)))["terminal"] * 2,
        lambda log: {**next(iter(log))}["terminal"] == 2201,
        lambda log: pickle.loads(pickle.dumps(list(log)))[0]["terminal"],
    ],
)
def test_a_doubtful_column_is_an_error_when_it_is_read(read, use):
    log = read(CALLS, qs.read_log)
    with pytest.raises(qs.InputError, match=r"'terminal' holds numbers.*line 3 \('18B'\).*text="):
        use(log)


def test_a_doubtful_column_stops_nothing_else(read):
    log = read(CALLS, qs.read_log).unique()
    assert log.to_frame().rows() == [(1, "2201", 90), (2, "18B", 100), (3, "2203", 110)]
    sim = qs.Simulator()
    ships = sim.add_model(qs.Network()).arrivals("Ships", log=log, item=lambda row: {**row, "flag": "ES"})
    ships.then_delay("Stay", lambda ship: ship["length"]).then_sink("Sailed")
    sim.trace(repr)
    assert sim.run()["Stay"].time.mean == 100
