"""Confidence intervals of one run, and the warnings that go with them."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.examples.terminal import terminal
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.time.timescale import Timescale
from quaysim.stats.engine.batches import interval, settling_point
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

validation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "validation.py"))
needs_speed = pytest.mark.skipif(not qs.compiled, reason="it takes too long uncompiled")


@needs_speed
@pytest.mark.parametrize("case", [case for case in validation["COVERAGE"] if "20,000" not in case])
def test_intervals_hold_the_exact_value_about_as_often_as_they_claim(case):
    given_one, covered = validation["coverage"](case, 40)
    assert given_one >= 0.9
    assert covered >= stats.binom.ppf(0.002, 40, 0.95) / 40


@needs_speed
@pytest.mark.parametrize(
    ("queue", "load", "how_long"),
    [
        ("M/M/1", 0.95, {"until": 5000}),
        ("M/G/1, spread 2", 0.95, {"until": 200}),
        ("M/M/10", 0.9, {"until": 200}),
        ("M/D/1", 0.99, {"until": 500}),
        ("M/M/1", 0.8, {"until": 1e5, "precision": 0.3, "of": ("Done", "time")}),
    ],
)
def test_short_runs_of_busy_queues_seldom_give_an_interval_that_misses(queue, load, how_long):
    _, missed = validation["misses"](queue, load, 100, **how_long)
    assert missed <= stats.binom.ppf(0.95, 100, 0.07) / 100


def test_the_exact_values_agree_with_the_published_ones(shared):
    rows = (shared / "data" / "exact" / "berth_waits.csv").read_text().splitlines()
    published = next(float(row.split(",")[3]) for row in rows if row.startswith("E2/E2/n,0.7,3,"))
    assert validation["erlang_berth_wait"]() == pytest.approx(published, abs=1e-6)
    assert validation["open_terminal_time"]() == pytest.approx(33.675, abs=1e-3)


@needs_speed
def test_overload_is_flagged_and_a_stable_queue_is_not():
    assert validation["overload"](1.1, 50_000, 20) == (1, 0)
    assert validation["overload"](0.8, 50_000, 20)[0] == 0


def test_symmetric_uncorrelated_batches_give_students_interval():
    means = np.array([1, -1, 2, -2, 5, -5, 3, -3, 4, -4] * 2) + 10.0
    halves = np.column_stack([means + 20, means - 20]).ravel()
    below, above, reason = interval(halves.tolist(), [1.0] * 40)
    assert (10 - below, 10 + above) == pytest.approx(stats.t.interval(0.95, 19, 10, stats.sem(means)))
    assert reason == ""


def test_batches_skewed_to_the_right_give_an_interval_that_reaches_further_up():
    below, above, _ = interval(np.random.default_rng(1).lognormal(size=100).tolist(), [1.0] * 100)
    assert above > below > 0


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=60))
def test_the_settling_point_minimises_the_mser_statistic(values):
    scores = [np.var(values[cut:]) / (len(values) - cut) for cut in range(len(values) // 2 + 1)]
    assert scores[settling_point([float(value) for value in values])] == pytest.approx(min(scores), abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 2000)), min_size=1, max_size=200))
def test_batches_hold_exactly_what_fell_into_their_span(changes):
    calendar = Calendar(Timescale("s"))
    level, times, history = LevelMeter(calendar), TimeMeter(calendar), [(0, 0)]
    for gap, value in changes:
        calendar.now += gap
        level.change(calendar.now, value - level.value)
        times.record(value)
        history.append((calendar.now, value))
    calendar.now += 1000
    level.change(calendar.now, 0)
    areas, spans = level.parts()
    assert 64 <= len(spans) <= 128
    ends = np.cumsum(spans)
    starts = ends - spans
    at, values = np.array(history).T
    until = np.append(at[1:], calendar.now)
    overlap = np.clip(np.minimum(until, ends[:, None]) - np.maximum(at, starts[:, None]), 0, None)
    assert areas == pytest.approx(overlap @ values)
    sums = [values[(start <= at) & (at < end)].sum() for start, end in zip(starts, ends, strict=True)]
    recorded = times.parts()[0]
    assert recorded == sums[: len(recorded)]
    assert not any(sums[len(recorded) :])


def test_a_model_with_nothing_random_has_no_intervals_and_says_why():
    sim = qs.Simulator()
    items = sim.add_model(qs.Network()).arrivals("In", every=3)
    items.then_queue("Queue").then_service("Server", lambda number: number * 7919 % 5).then_sink("Out")
    result = sim.run(until=30_000)
    assert (result["Out"].time.low, result["Out"].time.reason) == (None, "nothing in the model is random")
    assert "sim.random" in result.warnings[0]


def test_a_run_that_is_too_short_says_so():
    result = mm1().run(until=60)
    assert result["Done"].time.low is None
    assert any("too short" in warning for warning in result.warnings)


@qs.scenario(until=20_000)
def backlog(sim):
    items = sim.add_model(qs.Network()).arrivals("In", rate=0.5)
    items.then_queue("Queue", initial=500).then_service("Server", qs.exponential(1)).then_sink("Out")


def test_a_start_that_biases_the_mean_is_named_with_its_remedy():
    assert any("'Queue'" in warning and "warmup" in warning for warning in backlog().run().warnings)


def test_a_stock_that_is_worked_off_needs_no_warm_up():
    sim = qs.Simulator()
    boxes = sim.add_model(qs.Network()).stock("On board", 1000)
    boxes.then_service("Crane", qs.exponential(mean=90)).then_sink("Ashore")
    assert "start_up" not in [warning.category for warning in sim.run().warnings]


def test_an_automatic_warm_up_cuts_off_a_backlog():
    result = backlog().run(warmup="auto")
    # The backlog drains at 0.5 a second, and M/M/1 at 50% has 0.5 items waiting.
    assert 1000 <= result.warmup <= 5000
    assert result["Queue"].occupancy.mean == pytest.approx(0.5, abs=0.15)
    assert result.warnings == ()


@needs_speed
def test_sound_runs_are_rarely_warned_about():
    assert sum(bool(terminal().run(seed=seed).warnings) for seed in range(30)) <= 3


@needs_speed
def test_a_run_ends_once_it_is_as_precise_as_asked():
    result = mm1(load=0.5).run(until=1e7, precision=0.01, of=("Done", "time"))
    time = result["Done"].time
    assert time.high - time.low <= 0.02 * time.mean
    assert result.duration < 2e6


def test_a_precision_that_is_not_reached_is_reported():
    result = mm1().run(until=2000, precision=0.001, of=("Done", "time"))
    assert result.duration == 2000
    assert "not reached" in result.warnings[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"precision": 0.01}, "of="),
        ({"precision": 5, "of": ("Done", "time")}, "between 0 and 1"),
        ({"precision": 0.1, "of": ("Dome", "time")}, "Did you mean 'Done'"),
        ({"precision": 0.1, "of": ("Done", "tine")}, "Did you mean 'time'"),
        ({"warmup": 100}, "leaves nothing"),
        ({"warmup": "soon"}, "warmup: 'soon' is not a duration"),
    ],
)
def test_wrong_run_settings_fail_before_time_moves(arguments, message):
    sim = mm1().start()
    with pytest.raises(qs.QuaysimError, match=message):
        sim.run(until=100, **arguments)
    assert sim.now == 0


def test_a_model_that_is_only_filling_up_is_not_called_overloaded():
    warnings = [warning for seed in range(20) for warning in terminal().run(until="1h", seed=seed).warnings]
    assert any("too short" in warning for warning in warnings)
    assert not any("Overload" in warning for warning in warnings)
