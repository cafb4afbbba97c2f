"""Series with their extremes, a chosen step, and the profile by hour of the week."""

from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.stats.engine.meters import LevelMeter
from quaysim.stats.readings import read_level

STAYS = st.lists(st.tuples(st.integers(0, 4) | st.integers(1020, 1030), st.integers(0, 700)), min_size=1, max_size=12)


def following(stays, **settings):
    """A level of the user's own and a meter of counts, which each go through (level, minutes). A day is a period."""
    sim = qs.Simulator(time_unit="min", **settings)
    own, calendar = sim.level("Own"), sim.model(qs.TimeModel).calendar
    calendar.period = 86_400_000_000

    class Counted(qs.Model):
        meter = LevelMeter(calendar)

        def report(self):
            yield qs.Figures("Counted", occupancy=read_level(self.meter, calendar.now))

    meter = sim.add_model(Counted()).meter
    for (level, _), time in zip(stays, accumulate([0, *(minutes for _, minutes in stays)]), strict=False):
        sim.at(time, lambda level=level: (own.set(level), meter.change(calendar.now, level - meter.value)))
    return sim, np.repeat(*np.array(stays).T)


@settings(max_examples=60)
@given(STAYS, st.sampled_from([None, 7, 60, 10_000]), st.floats(0, 0.9))
def test_each_step_has_the_mean_and_the_extremes_of_its_minutes(stays, step, share):
    sim, by_minute = following([*stays, (2, 3)])
    warmup = int(share * len(by_minute))
    sim.run(warmup + 1, warmup, series_step=step)
    result = sim.run(len(by_minute))
    for label in ("Own", "Counted"):
        series = result.series(label)
        assert series["end"][-1] == len(by_minute)
        if step:
            assert series["start"].to_list() == list(range(0, len(by_minute), step))
        for start, end, mean, least, greatest in series.rows():
            minutes = np.arange(int(start), int(np.ceil(end)))
            levels, spans = by_minute[minutes], np.minimum(minutes + 1, end) - np.maximum(minutes, start)
            assert (least, greatest) == (levels.min(), levels.max())
            assert mean == pytest.approx(np.average(levels, weights=spans), abs=1e-5)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 40) | st.integers(0, 3000)), max_size=8),
    st.sampled_from(["Europe/Madrid", "Australia/Lord_Howe", "Asia/Kathmandu", "UTC"]),
    st.sampled_from([datetime(2021, 3, 20, 5, 15), datetime(2021, 9, 29), datetime(2020, 12, 30, 23, 45)]),
    st.integers(0, 50),
)
def test_the_week_goes_by_the_wall_clock(quarters, zone, start, warmup):
    sim, by_minute = following([(level, 15 * n) for level, n in [*quarters, (1, 150)]], start=start, zone=zone)
    result = sim.run(len(by_minute), 15 * warmup)
    first = start.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    seen = [[] for _ in range(168)]
    for minute in range(15 * warmup, len(by_minute), 15):
        wall = (first + timedelta(minutes=minute)).astimezone(ZoneInfo(zone))
        seen[24 * wall.weekday() + wall.hour].append(by_minute[minute])
    expected = [pytest.approx(np.mean(levels), abs=1e-9) if levels else None for levels in seen]
    assert result.week("Own")["mean"].to_list() == expected
    assert result.week("Counted")["mean"].to_list() == expected


@qs.scenario(time_unit="h", until="52w", start="2021-01-04", zone="Europe/Madrid")
def mondays(sim):
    """Six trucks come each Monday at 05:00, and all go in when the gate opens at 06:30."""
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", times=["Mon 05:00"] * 6)
    trucks.then_queue("Queue").then_service("Gate", 1, qs.weekly({"Mon 06:30-12:00": 6}, otherwise=0)).then_sink("In")


def test_a_short_peak_shows_in_a_year_and_keeps_its_hour():
    result = mondays().run()
    assert (result.series("Queue")["max"].max(), result.series("Queue")["mean"].max() < 0.2) == (6, True)
    week = result.week("Queue")
    assert week.filter(week["mean"] > 0).rows() == [("Mon", 5, 6), ("Mon", 6, 3)]
    _, least, greatest = result.plot("Queue", "series").data
    assert (max(least.y), max(greatest.y)) == (0, 6)
    assert result.plot("Queue", "week").data[0].y[4:8] == (0, 6, 3, 0)


def test_patterns_are_saved(tmp_path):
    result = mondays().run("3d", series_step="1h")
    result.save(tmp_path / "run.json")
    assert qs.load(tmp_path / "run.json") == result
    assert result.week("Queue")["mean"].null_count() == 4 * 24


def test_a_result_of_format_1_has_series_without_extremes():
    result = qs.load(Path(__file__).parents[1] / "formats" / "result-v1.json")
    label = next(path for path in result if result[path].occupancy.series)
    series = result.series(label)
    assert series["mean"].to_list() == list(result[label].occupancy.series)
    assert series["max"].null_count() == series.height
    assert len(result.plot(label, "series").data) == 1


@pytest.mark.parametrize("load", [0.7, 1.3])
def test_a_chosen_step_changes_no_other_figure(load):
    plain, stepped = (mm1(load=load).run(1500, warmup="auto", series_step=step) for step in (None, 500))
    assert stepped.to_dict() == plain.to_dict()
    assert stepped.series("Queue")["end"].to_list() == [500, 1000, 1500]


def test_a_run_with_no_end_doubles_a_step_that_is_too_short():
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", times=[0]).then_delay("Trip", 20_002).then_sink("Out")
    assert sim.run(series_step=1)["Trip"].occupancy.series_times == tuple(range(2, 20_003, 2))


@pytest.mark.parametrize(
    ("step", "message"), [(0, "above zero"), ("soon", "series_step"), (-1, "series_step"), ("1s", "at least 0.05 min")]
)
def test_a_wrong_step_is_refused(step, message):
    with pytest.raises(qs.ModelError, match=message):
        mm1().run(1000, series_step=step)


def test_a_step_cannot_change_on_the_way():
    sim = mm1().start()
    sim.run(5)
    with pytest.raises(qs.ModelError, match="first call"):
        sim.run(9, series_step=1)


def test_there_is_no_week_without_schedules():
    with pytest.raises(qs.ModelError, match="a schedule that repeats"):
        mm1(load=0.01).run("2d").week("Queue")


def test_causes_are_drawn_longest_first_with_like_lanes_as_one():
    lanes = {f"Crane {i}": qs.Figures(f"Crane {i}", lane_set="cranes") for i in range(2)}
    waited = {"Tide": 3, "Crane 0": 2, "Crane 1": 2, "<b>Tugs": 1, "Pilots": 0}
    parts = {"Anchorage": qs.Figures("Anchorage", left=1, waited_for=waited), **lanes}
    result = qs.Result(parts, 1, "h", datetime(2024, 1, 1), 0)
    figure = result.plot("Anchorage", "causes")
    assert figure.layout.yaxis.ticktext == ("Crane 0-1 (2 lanes)", "Tide", "&lt;b&gt;Tugs")
    assert figure.data[0].x == (4, 3, 1)
    with pytest.raises(qs.ModelError, match="no causes"):
        result.plot("Crane 0", "causes")
