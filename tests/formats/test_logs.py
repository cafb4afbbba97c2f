"""The Log and its rows, and the public call logs."""

import csv
import pickle
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from quaysim.formats.tables.readers import read_log
from quaysim.kernel.errors import InputError, UnknownNameError


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "calls.csv"
    path.write_text(
        "Ship,Arrival,Departure Time,TEU\n"
        "Cora,2021-03-02 08:00,2021-03-02 20:30,900\n"
        "Alba,2021-03-01 06:00,2021-03-01 07:00,\n"
        "Bora,2021-03-02 08:00,,400\n"
    )
    return read_log(path, time="arrival")


def ships(log):
    return [row["ship"] for row in log]


def test_rows_come_in_order_of_time_on_every_pass(log):
    assert ships(log) == ships(log) == ["Alba", "Cora", "Bora"]
    assert (len(log), log.time) == (3, "Arrival")
    assert list(log)[2] == {"Ship": "Bora", "Arrival": datetime(2021, 3, 2, 8), "Departure Time": None, "TEU": 400}


def test_a_row_forgives_case_and_spacing(log):
    row = next(iter(log))
    assert row["departure_time"] - row["arrival"] == timedelta(hours=1)
    assert "ship" in row
    assert "flag" not in row
    assert (row.get("ship"), row.get("flag", "?")) == ("Alba", "?")


def test_a_missing_key_lists_the_columns(log):
    with pytest.raises(UnknownNameError, match=r"no column 'shp'. Did you mean 'Ship'.*'Departure Time', 'TEU'"):
        next(iter(log))["shp"]


def test_filter_by_value_and_by_function(log):
    assert ships(log.filter(teu=400)) == ["Bora"]
    assert ships(log.filter(teu=None)) == ["Alba"]
    assert ships(log.filter(lambda row: row["teu"] > 500, arrival=datetime(2021, 3, 2, 8))) == ["Cora"]
    assert ships(log.filter(ship="Dora").filter(lambda row: True, teu=1)) == []
    assert len(log) == 3


@pytest.mark.parametrize("condition", [{"teu": "400"}, {"ship": ["Alba"]}, {"arrival": "2021-03-01"}])
def test_filter_refuses_a_value_that_cannot_match(log, condition):
    with pytest.raises(InputError, match="none can equal"):
        log.filter(**condition)


def test_changing_a_row_or_the_frame_leaves_the_log_alone(log):
    next(iter(log))["Ship"] = "Other"
    log.to_frame().drop_in_place("Ship")
    assert log.to_frame()["Ship"].to_list() == ["Alba", "Cora", "Bora"]


def test_logs_and_rows_can_be_sent_to_other_processes(log):
    assert ships(pickle.loads(pickle.dumps(log))) == ["Alba", "Cora", "Bora"]
    assert ships(pickle.loads(pickle.dumps(list(log)))) == ["Alba", "Cora", "Bora"]


def test_importing_the_reader_does_not_import_polars():
    code = "import sys, quaysim.formats.tables.readers; print('polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("name", "time", "rows"),
    [
        ("container_calls_2021", "arrival", 1276),
        ("barcelona_2021", "ETAUTC", 9454),
        ("hamburg_cta_deep_sea_vessel_input", "arrival (realized)", 50),
        ("hamburg_cta_feeder_input", "arrival (realized)", 130),
        ("hamburg_cta_barge_input", "arrival (planned)", 81),
    ],
)
def test_public_logs_load_as_they_are(shared, name, time, rows):
    path = shared / "data" / "port_calls" / f"{name}.csv"
    with path.open(encoding="utf-8", newline="") as file:
        expected = sorted(datetime.fromisoformat(row[time]) for row in csv.DictReader(file))
    assert len(expected) == rows
    assert [row[time] for row in read_log(path, time)] == expected


def test_the_container_calls_are_a_filter_of_the_whole_port(shared):
    folder = shared / "data" / "port_calls"
    port = read_log(folder / "barcelona_2021.csv", "ETAUTC")
    terminal = port.filter(vaixelltipus="Portacontenidors", terminalnom="TERMINAL CATALUNYA SA")
    calls = read_log(folder / "container_calls_2021.csv")
    assert sorted((row["ETAUTC"], row["ETDUTC"], row["ESLORA_METRES"]) for row in terminal) == sorted(
        (row["arrival"], row["departure"], row["length_m"]) for row in calls
    )
