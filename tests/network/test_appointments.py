"""Arrivals that book a slot."""

from collections import Counter
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs
from network.building import Yard, at
from quaysim.kernel.errors import ModelError, RunError


def arrive(appointments, until=None, warmup=None, start=None, **timing):
    yard = Yard(start=start)
    done = yard.finish(yard.network.arrivals("In", appointments=appointments, **timing))
    return done, yard.run(until, warmup=warmup)


def measures(result):
    return {name: measure.value for name, measure in result["In"].measures.items()}


def test_those_who_miss_a_full_slot_take_the_next():
    wishes = [(5, "a"), (10, "b"), (50, "c"), (55, "d"), (61, "e"), (300, "f")]
    done, result = arrive(qs.Appointments("1h", 2), source=wishes)
    assert done == at(a=5, b=10, c=110, d=115, e=121, f=300)
    assert measures(result) == {"no_shows": 0, "moved": 3, "mean_time_moved": 30}
    assert not result.warnings


@given(
    st.lists(st.integers(0, 200), max_size=40).map(sorted),
    st.lists(st.integers(0, 3), min_size=1, max_size=4).filter(any),
    st.integers(0, 25),
)
def test_bookings_match_a_plain_book_of_slots(wishes, quotas, early):
    taken, expected = Counter(), {}
    for person, wish in enumerate(wishes):
        slot = next(slot for slot in count(wish // 10) if taken[slot] < quotas[slot % len(quotas)])
        taken[slot] += 1
        expected[person] = max(10 * slot + wish % 10 - early, 0)
    quota = qs.steps({10 * slot: places for slot, places in enumerate(quotas)}, repeat=10 * len(quotas))
    done, _ = arrive(qs.Appointments(10, quota, early=early), source=list(zip(wishes, count())))
    assert dict(done) == expected


def test_slots_start_on_the_hour_whenever_the_run_starts():
    done, _ = arrive(qs.Appointments("1h", 1), start="2021-03-01 06:50", times=[0, 15])
    assert done == [(0, 0), (1, 15)]


@pytest.mark.parametrize("rate", [lambda: 1, lambda: qs.steps({0: 2, 30: 0}, repeat=60), lambda: qs.Level("Rate", 1)])
def test_the_same_people_wish_to_come_with_and_without_appointments(rate):
    free = [time for _, time in arrive(None, rate=rate(), limit=300)[0]]
    assert [time for _, time in arrive(qs.Appointments(60, 1000), rate=rate(), limit=300)[0]] == free
    booked = [time for _, time in arrive(qs.Appointments(60, 40), rate=rate(), limit=300)[0]]
    assert max(Counter(time // 60 for time in booked).values()) == 40
    assert np.sort(np.mod(booked, 60)) == pytest.approx(np.sort(np.mod(free, 60)))


def test_no_shows_earliness_and_lateness_have_their_means():
    plan = qs.Appointments(60, 100, no_show=0.2, early=qs.exponential("20 min"), late=qs.uniform(0, 10))
    done, result = arrive(plan, source=((time, time) for time in range(1000, 11_000)))
    offsets = np.array([time - wish for wish, time in done])
    assert len(done) + measures(result)["no_shows"] == 10_000
    assert len(done) == pytest.approx(8000, abs=160)
    assert (offsets.mean(), offsets.std()) == pytest.approx((5 - 20, (400 + 100 / 12) ** 0.5), abs=1)


def test_a_no_show_still_takes_a_place():
    done, result = arrive(qs.Appointments(10, 1, no_show=0.5), source=[(0, person) for person in range(50)])
    assert all(time == 10 * person for person, time in done)
    assert measures(result)["no_shows"] == 50 - len(done) > 10


def test_overload_is_warned_of_and_its_backlog_is_never_read():
    wishes = ((second / 60, second) for second in count())
    done, result = arrive(qs.Appointments(60, 10), until=5999, source=wishes)
    assert len(done) == 1000
    assert next(wishes)[1] < 1020
    assert [warning for warning in result.warnings if warning.startswith("Overload: more wish to come to 'In'")]


def test_a_daily_peak_that_clears_is_no_overload():
    rate = qs.weekly({"06:00-12:00": 1}, otherwise=0)
    _, result = arrive(qs.Appointments(60, 30), until="20d 13h", rate=rate)
    assert not [warning for warning in result.warnings if "slots" in warning]


def test_when_the_slots_run_out_the_rest_never_come():
    done, result = arrive(qs.Appointments(10, qs.steps({0: 1, 20: 0})), times=[1, 2, 3, 4])
    assert done == [(0, 1), (1, 12)]
    assert "no slot left for those who wish to come from 3 min on" in result.warnings[0]


def test_a_quota_that_no_slot_starts_in_fails():
    with pytest.raises(RunError, match=r"'In' at 0 min.*no slot starts"):
        arrive(qs.Appointments("1h", qs.weekly({"06:10-06:50": 5}, otherwise=0)), until="1d", times=[5])


def test_a_table_of_quotas_fails_only_once_the_run_has_passed_its_end():
    plan = qs.Appointments(10, qs.from_table([{"t": 0, "n": 1}, {"t": 10, "n": 2}], "n", time="t"))
    assert len(arrive(plan, until=19, times=[1, 11, 500])[0]) == 2
    with pytest.raises(RunError, match="table ends"):
        arrive(plan, times=[1, 11, 500])


def test_figures_leave_out_the_warm_up():
    _, result = arrive(qs.Appointments(10, 1), until=200, warmup=100, times=[0, 0, 0, 150, 150])
    assert measures(result) == {"no_shows": 0, "moved": 1, "mean_time_moved": 5}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"slot": 0}, "slot"),
        ({"quota": 2.5}, "quota must be a whole number"),
        ({"quota": qs.steps({0: -1})}, "quota must be a whole number"),
        ({"no_show": 5}, "from 0 to 1"),
        ({"late": "-5 min"}, "late: a time cannot be negative"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ModelError, match=message):
        qs.Appointments(**{"slot": "1h", "quota": 5} | settings)
