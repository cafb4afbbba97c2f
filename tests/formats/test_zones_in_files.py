"""Local times and offsets in users' files."""

import csv
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "calls.csv").write_text(text)
        return qs.read_log(tmp_path / "calls.csv", **options)

    return read


def stays(log, **settings):
    sim = qs.Simulator(time_unit="h", **settings)
    ships = sim.add_model(qs.Network()).arrivals("Ships", log=log)
    ships.then_delay("Stay", lambda ship: ship["departure"] - ship["arrival"]).then_sink("Sailed")
    return sim.run()["Stay"].time.mean


@settings(max_examples=25)
@given(
    st.sampled_from(["Europe/Madrid", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.lists(st.integers(0, 3 * 365 * 48), min_size=1, max_size=30),
)
def test_local_times_are_the_moments_that_zoneinfo_says(tmp_path_factory, name, halves):
    local = [datetime(2020, 1, 1) + timedelta(hours=half / 2) for half in halves]
    path = tmp_path_factory.mktemp("log") / "calls.csv"
    path.write_text("\n".join(["arrival", *map(str, local)]))
    expected = sorted(
        max(time.replace(tzinfo=ZoneInfo(name), fold=fold).astimezone(UTC) for fold in (0, 1)) for time in local
    )
    found = qs.read_log(path, zone=name, ambiguous="latest").column("arrival")
    assert found == expected
    assert list(map(str, found)) == [str(time.astimezone(ZoneInfo(name))) for time in expected]


SPRING = "arrival,departure\n2021-03-27 22:00,2021-03-28 06:00\n"


def test_a_stay_over_a_change_of_the_clocks_whoever_names_the_zone(read):
    assert stays(read(SPRING, zone="Europe/Madrid")) == 7
    assert stays(read(SPRING), zone="Europe/Madrid") == 7
    assert stays(read(SPRING, zone="UTC"), zone="Europe/Madrid") == 8
    assert stays(read(SPRING)) == 8


@pytest.mark.parametrize(
    ("departure", "what", "earliest", "latest"),
    [("2021-03-28 02:30", "never was", 1.5, 2.5), ("2021-10-31 02:30", "came twice", 2.5, 3.5)],
)
def test_a_skipped_or_repeated_time_is_an_error_when_it_is_read(read, departure, what, earliest, latest):
    text = f"arrival,departure,ship\n{departure[:10]} 00:00,{departure},Alba\n2021-12-01 00:00,2021-12-01 05:00,Bora\n"
    log = read(text, zone="Europe/Madrid")
    assert log.column("ship") == ["Alba", "Bora"]
    assert stays(log.filter(ship="Bora")) == 5
    assert log.to_frame()["departure"][0] == f"{departure}:00"
    for doubtful in (log, read(text)):
        with pytest.raises(qs.InputError, match=f"line 2, which {what} in Europe/Madrid.*ambiguous='earliest'"):
            stays(doubtful, zone="Europe/Madrid")
    with pytest.raises(qs.InputError, match=what):
        read(text, time="departure", zone="Europe/Madrid")
    for choice, hours in (("earliest", earliest), ("latest", latest)):
        assert stays(read(text, ambiguous=choice).filter(ship="Alba"), zone="Europe/Madrid") == hours


@pytest.mark.parametrize(
    ("cells", "options", "zone", "in_frame"),
    [
        (["2021-03-14T08:00+10:00"], {}, "UTC+10:00", "Etc/GMT-10"),
        (["2021-03-14T08:00+05:30"], {}, "UTC+05:30", "UTC"),
        (["2021-03-14T08:00+01:00", "2021-07-14T08:00+02:00"], {}, "UTC", "UTC"),
        (["2021-03-14T08:00Z", "2021-07-14 08:00"], {"zone": "Europe/Madrid"}, "Europe/Madrid", "Europe/Madrid"),
    ],
)
def test_the_zone_of_a_log_and_of_its_frame(read, cells, options, zone, in_frame):
    log = read("\n".join(["arrival", *cells]), **options)
    times = log.to_frame()["arrival"]
    assert (str(log.zone), times.dtype.time_zone, times.to_list()) == (zone, in_frame, log.column("arrival"))


def test_a_log_with_an_offset_meets_a_gate_in_its_own_hours(read):
    sim = qs.Simulator(time_unit="min")
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", log=read("arrival\n2024-06-03T05:30+10:00"))
    trucks.then_queue("Line").then_service("Gate", 5, qs.weekly({"06:00-18:00": 1}, otherwise=0)).then_sink("Out")
    assert sim.run()["Line"].time.mean == 30


def test_a_zone_settles_offsets_beside_local_times(read):
    text = "arrival,departure\n2021-07-01 06:00Z,2021-07-01 09:00\n"
    assert stays(read(text, zone="Europe/Madrid")) == stays(read(text), zone="Europe/Madrid") == 1
    with pytest.raises(qs.InputError, match="zone="):
        stays(read(text))


def test_a_filter_takes_a_plain_date_as_local(read):
    assert len(read(SPRING, zone="Europe/Madrid").filter(departure=datetime(2021, 3, 28, 6))) == 1


def test_a_column_named_as_utc_is_not_taken_for_local_time(read):
    with pytest.raises(qs.InputError, match="zone='UTC'"):
        stays(read(SPRING.replace("arrival", "ETAUTC"), time="ETAUTC"), zone="Europe/Madrid")


def test_barcelonas_local_stays_are_its_utc_stays(shared):
    path = shared / "data/port_calls/barcelona_2021.csv"
    with path.open(encoding="utf-8") as file:
        in_utc = [
            datetime.fromisoformat(row["ETDUTC"]) - datetime.fromisoformat(row["ETAUTC"])
            for row in csv.DictReader(file)
        ]
    table = qs.read_table(path, zone="Europe/Madrid", ambiguous="earliest")
    differing = [row["ETD"] for row, stay in zip(table, in_utc, strict=True) if row["ETD"] - row["ETA"] != stay]
    assert sorted(f"{time:%d %b %H:%M}" for time in differing) == ["31 Oct 02:02", "31 Oct 02:12"]


MODEL = """
import quaysim as qs

@qs.scenario(time_unit="h", zone="Europe/Madrid")
def port(sim, path: str, in_utc: bool = False, berths: int = 4):
    suffix = "UTC" if in_utc else ""
    log = qs.read_log(path, time="ETA" + suffix, zone=suffix or None)
    calls = log.filter(TERMINALNOM="TERMINAL CATALUNYA SA", VAIXELLTIPUS="Portacontenidors").unique("ESCALANUM")
    ships = sim.add_model(qs.Network()).arrivals("Ships", log=calls).then_queue("Anchorage")
    worked = qs.weekly({"22:00-06:00": berths - 1}, otherwise=berths)
    ships.then_service("Berth", lambda ship: ship["ETD" + suffix] - ship["ETA" + suffix], worked).then_sink("Sailed")
"""


def test_the_commands_give_barcelonas_waits_from_local_times_as_from_utc(shared, tmp_path):
    (tmp_path / "port.py").write_text(MODEL)

    def command(name, *arguments):
        path = shared / "data/port_calls/barcelona_2021.csv"
        line = [sys.executable, "-m", "quaysim", name, "port.py", "--set", f"path={path}", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    wait = json.loads(command("run", "--json"))["nodes"]["Anchorage"]["time"]["mean"]
    command("sweep", "--vary", "in_utc=false,true", "--replications", "1", "--workers", "1", "--export", "waits.csv")
    rows = [
        row for row in qs.read_table(tmp_path / "waits.csv") if (row["label"], row["measure"]) == ("Anchorage", "time")
    ]
    assert [row["mean"] for row in rows] == pytest.approx([wait, wait], rel=1e-12)
    assert wait > 0.270232  # with four berths round the clock
