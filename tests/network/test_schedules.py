"""Making and reading schedules."""

import pickle
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, pairwise

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.experiment.contents.fingerprint import fingerprint
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.time.timescale import Timescale

HOUR = 3_600_000_000
MONDAY = datetime(2021, 3, 1)
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def scale(start=MONDAY):
    hours = Timescale("h")
    hours.start = start
    return hours


def changes(schedule, count=100, start=MONDAY):
    return [(time / HOUR, value) for time, value in islice(schedule.changes(scale(start)), count)]


def hours_in(span):
    schedule = qs.weekly({span: True}, otherwise=False)
    return {hour for hour in range(168) if schedule.at(MONDAY + timedelta(hours=hour))}


def on(days, first, last):
    return {(24 * day + hour) % 168 for day in days for hour in range(first, last)}


@pytest.mark.parametrize(
    "span",
    [
        "Mon-Fri 06:00-22:00",
        "mon - fri 6:00 - 22:00",
        "MONDAY\u2013FRIDAY 06:00\u201322:00",
        " Mon. to Fri.: 6.00 to 22.00 ",
        "weekdays 6am-10pm",
        "Mo,Tu, We & Thurs and Fridays 0600-2200",
        "Mon-Wed Thu-Fri 6h-14h, 14h00-22h",
        "Mon-Fri,\u00a06-22",
    ],
)
def test_spellings_of_one_span(span):
    assert hours_in(span) == on(range(5), 6, 22)


@pytest.mark.parametrize(
    ("span", "hours"),
    [
        ("Sat,Sun", on([5, 6], 0, 24)),
        ("Sat-Mon", on([5, 6, 0], 0, 24)),
        ("22:00-06:00", on(range(7), 22, 30)),
        ("Sun 22:00-06:00", on([6], 22, 30)),
        ("Tue 18:00-24:00", on([1], 18, 24)),
        ("Tue 00:00-24:00", on([1], 0, 24)),
        ("Tue 06:00-06:00", on([1], 6, 30)),
        ("Tue 12am-12pm", on([1], 0, 12)),
        ("Fri 22:00 - Mon 06:00", on([4], 22, 78)),
    ],
)
def test_what_a_span_covers(span, hours):
    assert hours_in(span) == hours


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ({"Mon-Fri 06:00-14:00": 1, "Wed 13:00-22:00": 2}, "'Mon-Fri 06:00-14:00' and 'Wed 13:00-22:00'.*Wednesday 13"),
        ({"Sun 22:00-06:00": 1, "Mon": 2}, "overlap from Monday 00:00"),
        ({"Mon-Fry": 1}, "'fry' is not a day. Did you mean 'Friday'"),
        ({"Mon 06:00-25:00": 1}, "'25:00' is not a time of day"),
        ({"Mon 06:00": 1}, "not a range of hours"),
        ({"Mon 1-5pm": 1}, "before or after noon"),
        ({"Mon 2:00-5:00pm": 1}, "before or after noon"),
        ({"Mon 9-5": 1}, "before or after noon"),
        ({6: 1}, "not a span"),
        ({}, "needs a mapping"),
    ],
)
def test_bad_spans_are_named(spans, message):
    with pytest.raises(ModelError, match=message):
        qs.weekly(spans, otherwise=0)


def test_a_gap_needs_a_value():
    assert changes(qs.weekly({"weekdays": 2, "weekend": 1}), 3) == [(0, 2), (120, 1), (168, 2)]
    with pytest.raises(ModelError, match=r"Saturday 00:00.*otherwise="):
        qs.weekly({"Mon-Fri": 2})


_WORDS = [
    *DAYS,
    "-",
    "\u2013",
    ",",
    " ",
    " ",
    ":",
    "0",
    "6",
    "24",
    "06:00",
    "24:00",
    "59",
    "pm",
    "h",
    ".",
    "to",
    "daily",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(_WORDS) | st.text(max_size=2), max_size=9).map("".join))
def test_any_text_gives_a_schedule_or_a_clear_error(text):
    with suppress(qs.QuaysimError):
        assert 1 in dict(changes(qs.weekly({text: 1}, otherwise=0))).values()


@given(st.sets(st.integers(0, 6), min_size=1), st.integers(0, 23), st.integers(1, 23), st.integers(-2000, 2000))
def test_changes_follow_the_calendar_from_any_start(days, first, length, start_hour):
    span = f"{','.join(DAYS[day] for day in days)} {first:02}:00-{(first + length) % 24:02}:00"
    open_hours = on(days, first, first + length)
    values = [(start_hour + hour) % 168 in open_hours for hour in range(400)]
    expected = [(0, values[0])] + [(hour, new) for hour, (old, new) in enumerate(pairwise(values), 1) if old != new]
    schedule = qs.weekly({span: True}, otherwise=False)
    assert changes(schedule, len(expected), MONDAY + timedelta(hours=start_hour)) == expected


def test_steps_are_sorted_and_repeat():
    assert changes(qs.steps({"8h": 5, 0: 2, 12: 5})) == [(0, 2), (8, 5)]
    assert changes(qs.steps({6: 5, 22: 1}, repeat="1d"), 4) == [(0, 1), (6, 5), (22, 1), (30, 5)]
    assert changes(qs.steps({0: 3, 5: 3}, repeat="1d")) == [(0, 3)]
    assert qs.steps({0: 3}, repeat=12).period(scale()) == 12 * HOUR


def test_steps_by_date():
    works = {"2021-03-02": 2, "2021-03-03 06:00": 3}
    assert changes(qs.steps(works, before=3)) == [(0, 3), (24, 2), (54, 3)]
    assert changes(qs.steps(works), start=datetime(2021, 3, 3)) == [(0, 2), (6, 3)]
    assert changes(qs.steps(works, repeat="2d"), 3) == [(0, 2), (6, 3), (24, 2)]
    assert qs.steps(works, before=3).first_date() == datetime(2021, 3, 2)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ({"8h": 5}, {}, "no value at the start.*before="),
        ({0: 1, "1d": 2}, {"repeat": "1d"}, "before it repeats"),
        ({0: 1, 8: 2, "8h": 3}, {}, "rows 2 and 3"),
        ({0: 1, "2021-03-01": 2}, {}, "one kind"),
        ({0: 1, -3: 2}, {}, "row 2.*negative"),
        ({0: 1}, {"repeat": 0}, "above zero"),
    ],
)
def test_bad_steps(values, options, message):
    with pytest.raises(ModelError, match=message):
        changes(qs.steps(values, **options))


TIDE = [{"at": MONDAY + timedelta(hours=hour), "height": height} for hour, height in [(6, 3.0), (0, 1.0), (12, 2.0)]]


def test_a_table_may_be_rows_a_frame_or_a_log(tmp_path):
    pl.DataFrame(TIDE).write_csv(tmp_path / "tide.csv")
    for table in (iter(TIDE), pl.DataFrame(TIDE), qs.read_log(tmp_path / "tide.csv", time="at")):
        assert changes(qs.from_table(table, "height", time="at", after=0)) == [(0, 1), (6, 3), (12, 2), (18, 0)]


def test_nothing_is_assumed_outside_a_table():
    tide = qs.from_table(TIDE, "height", time="at")
    assert tide.at("2021-03-01 18:00") == 2
    with pytest.raises(ModelError, match="ends at 2021-03-01 18:00"):
        tide.at("2021-03-01 18:01")
    with pytest.raises(RunError, match="after="):
        changes(tide)
    with pytest.raises(ModelError, match="before="):
        changes(tide, start=MONDAY - timedelta(hours=1))
    with pytest.raises(ModelError, match="ends at"):
        changes(tide, start=MONDAY + timedelta(days=1))


def test_a_missing_value_names_its_row():
    with pytest.raises(ModelError, match=r"row 4 .* has no 'height'"):
        qs.from_table([*TIDE, {"at": "2021-03-02", "height": None}], "height", time="at")


def test_reading_asks_for_what_it_cannot_know():
    shifts, day = qs.weekly({"Tue 06:00-22:00": 6}, otherwise=0), qs.steps({0: 2, "8h": 5}, repeat="1d")
    assert (shifts.at("Tue 07:30"), shifts.at("tuesday 22:00"), shifts.at("31h", start=MONDAY)) == (6, 0, 6)
    assert (day.at("32h"), day.at(7.9, time_unit="h"), day.at("2021-03-05 09:00", start=MONDAY)) == (5, 2, 5)
    with pytest.raises(ModelError, match="start="):
        shifts.at("31h")
    with pytest.raises(ModelError, match="time_unit="):
        day.at(9)


def test_using_a_schedule_does_not_change_what_an_experiment_stores_of_it():
    day = qs.steps({0: 2, "8h": 5}, repeat="1d")
    unused = fingerprint(day)
    assert day.at("9h") == 5
    assert fingerprint(day) == unused


def test_derived_schedules_leave_the_original_alone_and_can_be_pickled():
    day = qs.steps({1: 2, 8: 5, 9: 7}, before=1)
    busy = pickle.loads(pickle.dumps((2 * day).map(lambda servers: servers > 8)))
    assert changes(busy) == [(0, False), (8, True)]
    assert day.values == (1, 2, 5, 7)
    assert repr(day * 1.5) == "steps({1: 2, 8: 5, 9: 7}, before=1) * 1.5"
