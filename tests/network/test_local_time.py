"""The clock counts elapsed time, while shifts, times of day and dates follow the port's wall clock."""

import pickle
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from itertools import takewhile
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.building import Yard
from quaysim.viewer.display.clock_face import clock_face

MADRID = ZoneInfo("Europe/Madrid")
NIGHTS = qs.weekly({"22:00-06:00": 1}, otherwise=0)
DAYS = qs.weekly({"Mon-Fri 06:00-18:00": 1}, otherwise=0)
HOUR = 3_600_000_000


def dates_of(yard, flow, until=None):
    seen = []
    flow.then_sink("Out").on_enter(lambda _: seen.append(yard.sim.date))
    yard.run(until)
    return seen


def wait_at_gate(log, **settings):
    yard = Yard(**settings)
    flow = yard.network.arrivals("In", log=log, time="at").then_queue("Line").then_service("Gate", 5, servers=DAYS)
    yard.finish(flow)
    return yard.run()["Line"].time.mean


@pytest.mark.parametrize(
    ("start", "hours"), [("2021-03-27 12:00", 7), ("2021-06-05 12:00", 8), ("2021-10-30 12:00", 9)]
)
def test_a_night_shift_is_shorter_or_longer_when_the_clocks_change(start, hours):
    yard = Yard(start=start, zone="Europe/Madrid")
    yard.finish(yard.send(a=0).then_queue("Line").then_service("Gate", 5, servers=NIGHTS))
    assert yard.run("1d")["Gate"].duty_time == hours * 60


@settings(max_examples=40)
@given(
    st.sampled_from(["Europe/Madrid", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Kolkata"]),
    st.integers(0, 365 * 24),
    st.lists(st.integers(0, 47), min_size=2, max_size=2, unique=True),
)
def test_a_schedule_has_the_value_that_the_wall_clock_shows(name, hour, half_hours):
    opens, closes = (f"{half // 2:02}:{half % 2 * 30:02}" for half in half_hours)
    start = datetime(2021, 1, 1, tzinfo=UTC) + timedelta(hours=hour)
    sim = qs.Simulator(start=start, zone=name)
    changes = qs.weekly({f"{opens}-{closes}": True}, otherwise=False).changes(sim.model(qs.TimeModel).scale)
    changes = dict(takewhile(lambda change: change[0] < 200 * 24 * HOUR, changes))
    is_open = None
    for half in range(200 * 48):
        is_open = changes.pop(half * HOUR // 2, is_open)
        wall = (start + timedelta(hours=half / 2)).astimezone(ZoneInfo(name))
        assert is_open == (
            (2 * wall.hour + wall.minute // 30 - half_hours[0]) % 48 < (half_hours[1] - half_hours[0]) % 48
        )
    assert not changes


def test_what_repeats_in_elapsed_time_ignores_the_clocks():
    scale = qs.Simulator(start="2021-03-27", zone="Europe/Madrid").model(qs.TimeModel).scale
    tide = qs.steps({"2021-03-27 00:00": 1, "2021-03-27 06:00": 0}, repeat="12.5h").changes(scale)
    assert [next(tide)[0] / HOUR for _ in range(7)] == [0, 6, 12.5, 18.5, 25, 31, 37.5]
    rota = qs.steps({0: 1, "8h": 0}, repeat="1d").changes(scale)
    assert [next(rota)[0] / HOUR for _ in range(5)] == [0, 8, 24, 32, 48]


@pytest.mark.parametrize(
    ("start", "shown"),
    [
        ("2021-03-27", ["27 02:30+0100", "28 03:00+0200", "29 02:30+0200"]),
        ("2021-10-30", ["30 02:30+0200", "31 02:30+0200", "01 02:30+0100"]),
    ],
)
def test_a_daily_departure_leaves_once_a_day(start, shown):
    yard = Yard(start=start, zone=MADRID)
    dates = dates_of(yard, yard.network.arrivals("In", times=["02:30"], limit=3))
    assert [f"{date:%d %H:%M%z}" for date in dates] == shown


def test_a_rate_keeps_its_local_hours_for_years():
    yard = Yard(start="2021-01-01", zone="Europe/Madrid")
    rate = qs.weekly({"06:00-07:00": 3}, otherwise=0)
    dates = dates_of(yard, yard.network.arrivals("In", rate=rate, per="h"), until="2023-01-01")
    assert {date.astimezone(MADRID).hour for date in dates} == {6}
    assert len(dates) == pytest.approx(3 * 730, abs=4 * (3 * 730) ** 0.5)


@pytest.mark.parametrize(("slot", "hours"), [("4h", [0, 4, 8, 12, 16, 20, 0]), ("1d", [0] * 7)])
@pytest.mark.parametrize("day", ["2021-03-28", "2021-10-31"])
def test_slots_stay_on_the_wall_clock(day, slot, hours):
    yard = Yard(start=day, zone="Europe/Madrid")
    dates = dates_of(yard, yard.network.arrivals("In", times=[0] * 7, appointments=qs.Appointments(slot, 1)))
    assert [date.astimezone(MADRID).hour for date in dates] == hours


def test_the_repeated_hour_is_a_slot_of_its_own():
    yard = Yard(start="2021-10-31", zone="Europe/Madrid")
    dates = dates_of(yard, yard.network.arrivals("In", times=[0] * 5, appointments=qs.Appointments("1h", 1)))
    assert [date.hour for date in dates] == [0, 1, 2, 2, 3]


def test_a_wish_late_in_a_slot_stays_within_a_shortened_one():
    yard = Yard(start="2021-03-27 20:00", zone="Europe/Madrid")
    flow = yard.network.arrivals("In", times=["2021-03-27 23:50"] * 2, appointments=qs.Appointments("4h", 1))
    assert [f"{date:%H:%M}" for date in dates_of(yard, flow)] == ["23:50", "03:59"]


def test_the_clock_is_that_of_the_start_or_else_of_the_log():
    log = [{"at": "2024-06-03T08:00+10:00"}, {"at": "2024-06-04T05:00+10:00"}]
    assert wait_at_gate(log) == 30
    # In Perth they come at 06:00 and 03:00.
    assert wait_at_gate(log, start="2024-06-03T00:00+08:00") == 90
    assert wait_at_gate(log, start="2024-06-03T00:00+10:00", zone="Australia/Perth") == 90


@pytest.mark.parametrize(
    "table",
    [
        lambda times: [{"at": time.replace(tzinfo=MADRID)} for time in times],
        lambda times: pl.DataFrame({"at": times}).with_columns(pl.col("at").dt.replace_time_zone("Europe/Madrid")),
        lambda times: pd.DataFrame({"at": pd.to_datetime(times).tz_localize("Europe/Madrid")}),
    ],
)
def test_a_table_in_a_named_zone_gives_it_to_the_clock(table):
    assert wait_at_gate(table([datetime(2021, 1, 4, 5), datetime(2021, 7, 5, 5)])) == 60


@pytest.mark.parametrize(
    "times", [["2021-01-04 04:00Z", "2021-07-05 03:00Z"], ["2021-01-04 05:00+01:00", "2021-07-05 05:00+02:00"]]
)
def test_utc_or_several_offsets_need_a_zone_only_with_a_time_of_day(times):
    log = [{"at": time} for time in times]
    assert wait_at_gate(log, zone="Europe/Madrid") == 60
    with pytest.raises(qs.ModelError, match="zone="):
        wait_at_gate(log)
    for timing in ({"times": ["07:30"]}, {"rate": DAYS}, {"every": 5, "appointments": qs.Appointments("1h", 1)}):
        yard = Yard()
        yard.finish(yard.network.arrivals("Ships", log=log, time="at"), "Sailed")
        with pytest.raises(qs.ModelError, match="zone="):
            yard.outcome(yard.network.arrivals("Trucks", **timing), until=10)
    yard = Yard()
    assert [time for _, time in yard.outcome(yard.network.arrivals("In", log=log, time="at"))] == [0, 182 * 1440 - 60]
    with pytest.raises(qs.ModelError, match="zone="):
        DAYS.at(yard.sim.date)


@pytest.mark.parametrize("zone", [None, MADRID])
def test_the_dates_of_a_row_subtract_to_elapsed_time(zone):
    row = {"at": datetime(2021, 3, 27, 22, tzinfo=zone), "until": datetime(2021, 3, 28, 6, tzinfo=zone)}
    yard = Yard(zone="Europe/Madrid")
    flow = yard.network.arrivals("In", log=[row], time="at").then_delay("Stay", lambda row: row["until"] - row["at"])
    ((item, time),) = yard.outcome(flow)
    assert (time, item["until"].hour, row["at"].tzinfo) == (7 * 60, 6, zone)


def test_dates_are_shown_and_taken_in_local_time(tmp_path):
    @qs.scenario(time_unit="h", start="2021-03-27 12:00", until="2021-03-28 12:00", zone="Europe/Madrid")
    def port(sim):
        pass

    sim = port().start()
    sim.run().save(tmp_path / "run.json")
    assert (sim.now, sim.date.isoformat()) == (23, "2021-03-28T12:00:00+02:00")
    assert qs.load(tmp_path / "run.json").start.isoformat() == "2021-03-27T12:00:00+01:00"
    assert clock_face(sim.model(qs.TimeModel).scale, 23 * HOUR, None)["date"] == "Sun 2021-03-28 12:00:00 UTC+02:00"


def test_a_table_in_utc_meets_a_log_in_local_time():
    rows = [{"at": "2021-07-05 00:00Z", "deep": False}, {"at": "2021-07-05 10:00Z", "deep": True}]

    def passes(**settings):
        yard = Yard(**settings)
        flow = yard.network.arrivals("In", times=["2021-07-05 08:00"]).then_queue("Roads")
        return yard.outcome(flow.then_gate("Bar", qs.from_table(rows, "deep", time="at")))[0][1]

    assert passes(zone="Europe/Madrid") == 4 * 60
    with pytest.raises(qs.ModelError, match="zone="):
        passes()


@pytest.mark.parametrize("kept_in", [MADRID, UTC, None])
def test_a_profile_is_by_local_hours(kept_in):
    local = [datetime(2021, 3, 1, 6, 30, tzinfo=MADRID) + timedelta(days=day) for day in range(56)]
    log = [{"at": time.astimezone(kept_in) if kept_in else time.replace(tzinfo=None)} for time in local]
    rate = pickle.loads(pickle.dumps(qs.profile(log, "at") * 5))
    yard = Yard(zone="Europe/Madrid")
    assert Counter(date.hour for date in dates_of(yard, yard.network.arrivals("In", rate=rate), "30w")).keys() == {6}


def test_a_profile_counts_the_repeated_hour_twice():
    start = datetime(2021, 10, 24, 22, tzinfo=UTC)
    log = [{"at": (start + timedelta(hours=hour)).astimezone(MADRID)} for hour in range(169)]
    assert set(qs.profile(log, "at").values) == {1}


def test_at_reads_the_local_hour_of_a_date():
    assert DAYS.at(datetime(2024, 6, 3, 7, tzinfo=timezone(timedelta(hours=10)))) == 1
    start = datetime(2021, 3, 27, 12, tzinfo=MADRID)
    assert [NIGHTS.at(after, start=start) for after in ("16h59min", "17h")] == [1, 0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zone": "Madrid"}, "Did you mean 'Europe/Madrid'"),
        ({"zone": "../etc"}, "not a time zone"),
        ({"zone": 1}, "not a time zone"),
        ({"zone": MADRID, "start": "2021-03-28 02:30"}, "never was in Europe/Madrid"),
        ({"zone": MADRID, "start": "2021-10-31 02:30"}, r"came twice.*02:30:00\+02:00 or .*02:30:00\+01:00"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(qs.ModelError, match=message):
        qs.Simulator(**settings)


@pytest.mark.parametrize("unit", [1, 1000])
def test_unix_times_in_a_log_are_dates(unit):
    yard = Yard()
    log = [{"at": unit * (1615745100 + 60 * minute)} for minute in range(3)]
    assert yard.outcome(yard.network.arrivals("In", log=log, time="at")) == list(zip(log, range(3), strict=True))
    assert yard.sim.result().start == datetime(2021, 3, 14, 18, 5, tzinfo=UTC)


@pytest.mark.parametrize("times", [range(0, 10**12, 5), range(10**12, -1, -5)])
def test_a_range_of_times_is_never_listed(times):
    yard = Yard()
    assert yard.outcome(yard.network.arrivals("In", times=times), until=10) == [(0, 0), (1, 5), (2, 10)]
