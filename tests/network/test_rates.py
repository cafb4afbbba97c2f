"""Arrivals whose rate follows a schedule or a level, and the profile of a log."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import quaysim as qs
from quaysim.kernel.errors import ModelError, RunError

MONDAY = datetime(2021, 3, 1)


def times_of(until=None, unit="h", start=None, prepare=None, **timing):
    sim = qs.Simulator(time_unit=unit, start=start)
    times = []
    sink = sim.add_model(qs.Network()).arrivals("In", **timing).then_sink("Out")
    sink.on_enter(lambda _: times.append(sim.now))
    if prepare:
        prepare(sim)
    sim.run(until)
    return np.array(times)


def test_each_hour_of_a_real_week_gets_its_share(shared):
    shares = pl.read_csv(shared / "data/trucks/hour_of_week.csv")["fraction"].to_numpy()
    rate = qs.steps(dict(enumerate(shares)), repeat="1w") * 5000
    counts = np.bincount(times_of("20w", rate=rate).astype(int) % 168, minlength=168)
    expected = 20 * 5000 * shares[shares > 0]
    assert (len(counts[shares == 0]), counts[shares == 0].sum()) == (40, 0)
    assert 0.001 < stats.chi2(128).sf(((counts[shares > 0] - expected) ** 2 / expected).sum()) < 0.999


@settings(max_examples=40)
@given(st.lists(st.sampled_from([0, 0, 0.01, 1, 30]), min_size=1, max_size=6).filter(any))
def test_the_cumulative_rate_maps_arrivals_onto_those_of_rate_one(rates):
    times = times_of(rate=qs.steps(dict(enumerate(rates)), repeat=len(rates)), limit=100)
    turns, rest = np.divmod(times, len(rates))
    cumulative = turns * sum(rates) + np.interp(rest, range(len(rates) + 1), np.cumsum([0, *rates]))
    assert cumulative == pytest.approx(times_of(rate=1, limit=100), abs=1e-6)


def test_a_peak_of_a_millisecond_gets_its_arrivals():
    times = times_of("1000d", rate=qs.steps({0: 0, "12h": 5, "12h 1ms": 0}, repeat="1d"), per="ms")
    assert len(times) == pytest.approx(5000, abs=4 * 5000**0.5)
    assert times % 24 == pytest.approx(12, abs=0.001 / 3600)


def test_a_weekly_rate_follows_the_start_date():
    times = times_of("1w", start="2021-03-05 12:00", rate=qs.weekly({"Sat": 10}, otherwise=0))
    assert (int(times.min()), int(times.max())) == (12, 35)


def test_a_run_ends_by_itself_only_if_the_rate_does():
    assert times_of(rate=qs.steps({0: 100, 2: 0})).max() < 2
    assert not len(times_of(rate=qs.weekly({"Mon": 0}, otherwise=0)))
    assert not len(times_of("100y", rate=qs.weekly({"Mon": 1e-30}, otherwise=0)))
    for endless in (qs.steps({0: 0, 2: 1}), qs.weekly({"Mon": 1}, otherwise=0), qs.Level("Demand", 1)):
        with pytest.raises(qs.QuaysimError, match="has no limit"):
            times_of(rate=endless)


def test_a_table_of_rates_fails_only_once_the_run_has_passed_its_end():
    rate = qs.from_table([{"at": "2021-03-01", "n": 5}, {"at": "2021-03-02", "n": 0}], "n", time="at")
    assert 23 < times_of(48, rate=rate).max() < 24
    with pytest.raises(RunError, match=r"'In' at 48.*ends at 2021-03-03"):
        times_of(49, rate=rate)


def test_a_level_gives_the_arrivals_of_the_same_schedule():
    plan = {0: 0, 1: 50, 2: 0.001, 3: 80, 5: 0, 6: 2, 30: 0}
    level = qs.Level("Demand", 0)

    def prepare(sim):
        for time, rate in plan.items():
            sim.at(time, lambda rate=rate: level.set(rate))

    assert times_of(100, rate=level, prepare=prepare) == pytest.approx(times_of(rate=qs.steps(plan)), abs=1e-6)


def test_a_level_that_the_arrivals_change_gives_the_engset_answer(sim, network):
    idle = qs.Level("Idle", 4)
    flow = network.arrivals("Calls", rate=idle)
    flow.node.on_emit(lambda _: idle.add(-1))
    flow.then_delay("Busy", 1).then_sink("Done").on_enter(lambda _: idle.add(1))
    assert sim.run(10_000)["Busy"].occupancy.mean == pytest.approx(2, rel=0.02)


def test_a_negative_rate_is_refused():
    with pytest.raises(ModelError, match="not -1"):
        times_of(1, rate=qs.steps({0: 1, 5: -1}))
    level = qs.Level("Demand", 1)
    with pytest.raises(RunError, match="'Demand', which is at -2"):
        times_of(9, rate=level, prepare=lambda sim: sim.at(1, lambda: level.set(-2)))


def every(minutes, first, days):
    return [{"at": first + timedelta(minutes=minute)} for minute in range(0, days * 1440, minutes)]


@pytest.mark.parametrize("days", [7, 10, 17])
def test_a_profile_weighs_part_weeks_by_exposure(days):
    assert set(qs.profile(every(20, MONDAY + timedelta(hours=62), days), "at").values) == {3}


def test_a_profile_gives_the_same_arrivals_in_any_time_unit():
    log = [row for row in every(10, MONDAY, 14) if row["at"].weekday() == 2]
    rate = qs.profile(log, "at", start=MONDAY, end="2021-03-15", slot="1d")
    assert (rate.at("Wed 10:00"), rate.at("Thu 10:00")) == (6, 0)
    hours = times_of("10w", rate=rate * 2)
    assert len(hours) == pytest.approx(2880, abs=4 * 2880**0.5)
    assert times_of("10w", unit="s", rate=rate * 2) / 3600 == pytest.approx(hours)
    with pytest.raises(ModelError, match="leave per= out"):
        times_of(1, rate=rate, per="min")


def test_a_profile_does_not_invent_hours_that_the_log_never_saw():
    with pytest.raises(ModelError, match=r"nothing of Saturday 00:00.*start= and end="):
        qs.profile(every(20, MONDAY, 5), "at")
    with pytest.raises(ModelError, match="needs rows with dates"):
        qs.profile([{"at": 3}], "at")
