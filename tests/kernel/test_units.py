import math
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs

SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}


def in_seconds(duration, time_unit="s"):
    return qs.Simulator(time_unit=time_unit).run(until=duration).duration * SECONDS[time_unit]


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [
        ("30d", 2_592_000),
        ("6 min", 360),
        ("1h30min", 5400),
        (" 1 hour 30 Minutes ", 5400),
        ("1.5h", 5400),
        (".5 s", 0.5),
        ("1e3ms", 1),
        ("1_000 s", 1000),
        ("2 weeks", 1_209_600),
        ("1y", 31_536_000),
        ("7 µs", 7e-6),
        (timedelta(hours=1, microseconds=1), 3600.000001),
        (np.timedelta64(2, "m"), 120),
        (pd.Timedelta(minutes=2), 120),
    ],
)
def test_a_duration_with_units_is_the_same_in_any_simulator(duration, seconds):
    assert in_seconds(duration) == seconds
    assert in_seconds(duration, "h") == pytest.approx(seconds, rel=1e-12)


@pytest.mark.parametrize("number", [3, 3.0, "3", np.int8(3), np.float32(3)])
@pytest.mark.parametrize("unit", ["ms", "min", "d"])
def test_a_bare_number_counts_in_the_simulators_unit(number, unit):
    sim = qs.Simulator(time_unit=unit, start="2021-03-01")
    sim.run(until=number)
    assert (sim.now, sim.date) == (3, datetime(2021, 3, 1) + timedelta(seconds=3 * SECONDS[unit]))


@pytest.mark.parametrize(
    ("duration", "message"),
    [
        ("", "a number and a unit"),
        ("soon", "a number and a unit"),
        ("1h30", "a number and a unit"),
        ("1,5 h", "a number and a unit"),
        ("5 m", "not a time unit.*min"),
        ("-5 min", "negative"),
        (timedelta(seconds=-1), "negative"),
        (math.nan, "NaN"),
        ("1e999 y", "range"),
        (2**64, "range"),
        (np.int64(2**62), "range"),
        (True, "not a duration"),
        ("2021-02-30", "not a date"),
    ],
)
def test_a_bad_duration_is_refused_with_a_reason(duration, message):
    with pytest.raises(qs.ModelError, match=f"until: .*{message}"):
        in_seconds(duration)


@pytest.mark.parametrize(
    ("setting", "value"), [("time_unit", "moons"), ("tick", 0), ("tick", "-1s"), ("start", "Monday"), ("start", 5)]
)
def test_a_bad_setting_of_the_clock_is_named(setting, value):
    with pytest.raises(qs.ModelError, match=f"^{setting}: "):
        qs.Simulator(**{setting: value})


def test_by_default_time_counts_seconds_from_a_monday_at_midnight():
    sim = qs.Simulator()
    sim.run(until=90)
    assert f"{sim.date:%w %H:%M:%S}" == "1 00:01:30"


@pytest.mark.parametrize(
    "until", ["2021-03-02", "2021-03-02T02:00+02:00", date(2021, 3, 2), np.datetime64("2021-03-02T00:00:00.000000000")]
)
def test_a_run_can_end_at_a_date(until):
    assert qs.Simulator(time_unit="h", start=datetime(2021, 3, 1, 6)).run(until).duration == 18


@given(
    st.lists(
        st.tuples(st.integers(0, 9999), st.sampled_from(["", " "]), st.sampled_from(list(SECONDS))),
        min_size=1,
        max_size=5,
    )
)
def test_the_terms_of_a_duration_add_up(terms):
    text = "".join(f"{count}{space}{unit}" for count, space, unit in terms)
    assert in_seconds(text) == pytest.approx(sum(count * SECONDS[unit] for count, _, unit in terms), rel=1e-12)


PIECES = [*"0123456789._-+eE :T٣²", "1e999", "inf", "nan", "min", "h", "y", "2021-03-01", "0001-01-01", "+23:00"]


@settings(max_examples=600)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_time_or_one_of_our_errors(text):
    with suppress(qs.QuaysimError):
        assert 0 <= in_seconds(text) < math.inf
