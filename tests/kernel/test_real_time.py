import json
import math
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.kernel.real_time.affinity import usable_processors
from quaysim.kernel.real_time.lateness import LOG_LENGTH, Lateness
from quaysim.kernel.real_time.wall_clock import SystemClock

PATIENCE = 60


class FakeWall:
    """Sleeps pass at once. `outside` holds (seconds, function) for what other threads would do meanwhile."""

    def __init__(self, oversleep=0.0):
        self.seconds, self.oversleep, self.outside = 0.0, oversleep, []
        self.is_woken = False

    def now(self):
        return self.seconds

    def sleep(self, seconds):
        end = self.seconds + seconds + self.oversleep
        while not self.is_woken and self.outside and self.outside[0][0] <= end:
            self.seconds, function = self.outside.pop(0)
            function()
        if not self.is_woken:
            self.seconds = end
        self.is_woken = False

    def wake(self):
        self.is_woken = True


class Script(qs.TickListener):
    """Notes when each tick starts on the wall clock, and does what is planned for it."""

    def __init__(self, wall, plan=None):
        self.wall, self.plan, self.starts = wall, plan or {}, []

    def tick(self, lapse):
        self.starts.append(self.wall.now())
        for action in self.plan.get(lapse.start, ()):
            action()


def paced(real_time=True, oversleep=0.0, **settings):
    sim, wall = qs.Simulator(), FakeWall(oversleep)
    clock = sim.add_model(qs.TimeModel(real_time=real_time, wall_clock=wall, **settings))
    return sim, wall, clock.pacer


def heard(sim):
    events = []
    sim.events.subscribe(events.append)
    return events


def test_ticks_keep_to_the_schedule_of_the_speed_factor():
    sim, wall, pacer = paced(4)
    script = sim.register(Script(wall))
    sim.run(until=4)
    assert (script.starts, wall.seconds, pacer.factor) == ([0, 0.25, 0.5, 0.75], 1, 4)


def test_oversleeping_does_not_add_up():
    sim, wall, pacer = paced(oversleep=0.003, tick="50ms")
    script = sim.register(Script(wall))
    sim.run(until=60)
    assert script.starts[1:] == pytest.approx([0.05 * k + 0.003 for k in range(1, 1200)])
    assert (pacer.lateness.count, pacer.lateness.quantile(0.99)) == (1200, pytest.approx(0.003))


def test_after_a_slow_tick_the_clock_catches_up_and_logs_each_tick():
    sim, wall, pacer = paced()
    script = sim.register(Script(wall, {1: [lambda: setattr(wall, "seconds", 3.5)]}))
    sim.run(until=5)
    assert script.starts == [0, 1, 3.5, 3.5, 4]
    assert list(pacer.lateness) == [(0, 0), (1, 0), (2, 1.5), (3, 0.5), (4, 0)]


def test_a_network_without_ticks_waits_for_each_event_and_ends_with_the_last():
    sim, wall, _ = paced(60, time_unit="min")
    seen = []
    done = sim.add_model(qs.Network()).arrivals("In", times=[1, 5]).then_delay("Trip", 2)
    done.then_map("Note", lambda _: seen.append(wall.seconds)).then_sink("Out")
    assert (sim.run().duration, seen, wall.seconds) == (7, [3, 7], 7)


def test_switches_apply_at_the_end_of_the_tick_and_start_a_new_schedule():
    sim, wall, pacer = paced()
    script, events = sim.register(Script(wall, {1: [pacer.to_full_speed]})), heard(sim)
    sim.at(4.5, pacer.to_real_time)
    sim.run(until=8)
    assert script.starts == [0, 1, 2, 2, 2, 2, 3, 4]
    assert events == [qs.Started(0), qs.ModeChanged(2, False), qs.ModeChanged(5, True), qs.Stopped(8)]
    assert list(pacer.switches) == events[1:3]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("begins_at_full_speed", [False, True])
def test_real_time_wins_within_a_tick(order, begins_at_full_speed):
    sim, wall, pacer = paced()
    sim.register(Script(wall, {1: [pacer.to_real_time, pacer.to_full_speed][::order]}))
    if begins_at_full_speed:
        pacer.to_full_speed()
    sim.run(until=5)
    switches = [qs.ModeChanged(0, False), qs.ModeChanged(2, True)] if begins_at_full_speed else []
    assert (list(pacer.switches), wall.seconds) == (switches, 3 if begins_at_full_speed else 5)


def test_it_starts_once_and_cannot_be_stepped_or_switched_afterwards():
    sim, _, pacer = paced()
    with pytest.raises(qs.RunError, match="single-stepped"):
        sim.step()
    with pytest.raises(qs.ModelError, match="warm-up"):
        sim.run(until=1, warmup=2)
    events = heard(sim)
    sim.run(until=4, warmup=2)
    with pytest.raises(qs.RunError, match="only once"):
        sim.run(until=5)
    for switch in (pacer.to_real_time, pacer.to_full_speed):
        with pytest.raises(qs.RunError, match="has stopped"):
            switch()
    assert events == [qs.Started(0), qs.Stopped(4)]


def test_an_event_cannot_run_the_clock_again_after_a_warm_up():
    sim, _, _ = paced()
    events = heard(sim)
    sim.at(3, lambda: sim.run(until=4))
    with pytest.raises(qs.RunError, match="running already"):
        sim.run(until=5, warmup=1)
    assert events == [qs.Started(0), qs.Stopped(3)]


def test_a_submitted_function_wakes_the_clock_and_gets_the_matching_time():
    sim, wall, _ = paced(10)
    seen = []
    wall.outside = [(2.5, lambda: sim.submit(lambda: seen.append((sim.now, wall.seconds))))]
    sim.run(until=100)
    assert (seen, wall.seconds) == ([(25, 2.5)], 10)


def test_a_clock_that_is_behind_does_not_backdate_what_is_submitted():
    sim, wall, _ = paced()
    seen = []
    slow = [lambda: setattr(wall, "seconds", 2.5), lambda: sim.submit(lambda: seen.append(sim.now))]
    sim.register(Script(wall, {0: slow}))
    sim.run(until=5)
    assert seen == [2.5]


def test_in_simulated_time_a_submitted_function_runs_after_the_current_tick():
    sim, seen = qs.Simulator(), []
    script = sim.register(Script(FakeWall(), {2: [lambda: sim.submit(lambda: seen.append(len(script.starts)))]}))
    sim.run(until=9)
    assert (seen, sim.model(qs.TimeModel).pacer) == ([3], None)


@pytest.mark.parametrize("real_time", [False, 1e-3])
def test_threads_hand_in_functions_that_all_run_in_order_on_the_clocks_thread(real_time):
    sim, seen = qs.Simulator(real_time=real_time), []
    sim.register(Script(FakeWall()))

    def feed(name):
        for number in range(200):
            sim.submit(lambda number=number: seen.append((name, number, threading.current_thread().name)))

    with sim.run_in_background() as run:
        feeders = [threading.Thread(target=feed, args=(name,)) for name in range(3)]
        for feeder in feeders:
            feeder.start()
        for feeder in feeders:
            feeder.join()
        sim.submit(sim.stop)
        run.wait(PATIENCE)
    assert sorted(seen, key=lambda row: row[0]) == [(a, b, "quaysim clock") for a in range(3) for b in range(200)]


def test_an_error_on_the_clocks_thread_reaches_whoever_waits():
    sim, _, _ = paced()
    events = heard(sim)
    sim.at(2, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sim.run_in_background(until=5).wait(PATIENCE)
    assert events == [qs.Started(0), qs.Stopped(2)]


def test_a_timeout_leaves_the_run_going_and_leaving_the_block_stops_it():
    sim = qs.Simulator(real_time=True)
    with sim.run_in_background(until="1d") as run:
        with pytest.raises(TimeoutError):
            run.wait(0)
        with pytest.raises(qs.RunError, match="running already"):
            sim.run_in_background()
        assert not run.is_done
    assert run.is_done


def test_ctrl_c_ends_a_sleep():
    sim, wall, _ = paced()
    events = heard(sim)
    wall.outside = [(2, lambda: signal.raise_signal(signal.SIGINT))]
    with pytest.raises(KeyboardInterrupt):
        sim.run(until=100)
    assert (events, wall.seconds) == ([qs.Started(0), qs.Stopped(0)], 2)


def test_ctrl_c_stops_the_run_that_is_waited_for(monkeypatch):
    sim = qs.Simulator(real_time=True)
    events = heard(sim)
    run = sim.run_in_background(until="1d")

    def interrupted_wait(*_):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(threading.Event, "wait", interrupted_wait)
    with pytest.raises(KeyboardInterrupt):
        run.wait(PATIENCE)
    assert [type(event) for event in events] == [qs.Started, qs.Stopped]


def test_a_wake_before_the_sleep_is_not_lost(monkeypatch):
    monkeypatch.setattr("quaysim.kernel.real_time.wall_clock.LONGEST_WAIT", PATIENCE)
    wall = SystemClock()
    wall.wake()
    wall.wake()
    sleeper = threading.Thread(target=wall.sleep, args=(PATIENCE,), daemon=True)
    sleeper.start()
    sleeper.join(PATIENCE / 2)
    assert not sleeper.is_alive()


@pytest.mark.skipif(not usable_processors(), reason="the system has no processor affinity")
def test_the_pin_lasts_for_the_run_even_if_that_fails():
    sim, _, pacer = paced()
    before, seen = usable_processors(), []
    with pytest.raises(qs.ModelError, match="Choose from"):
        pacer.pin(max(before) + 1)
    pacer.pin()
    sim.at(1, lambda: seen.extend([pacer.processor, os.sched_getaffinity(0), pacer.other_processors]))
    sim.at(2, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sim.run()
    assert seen == [max(before), {max(before)}, before - {max(before)}]
    assert (os.sched_getaffinity(0), pacer.processor) == (before, None)


def test_without_affinity_the_run_is_not_pinned(monkeypatch):
    for name in ("sched_getaffinity", "sched_setaffinity"):
        monkeypatch.delattr(os, name, raising=False)
    sim, _, pacer = paced()
    seen = []
    pacer.pin(0)
    sim.at(1, lambda: seen.append(pacer.processor))
    sim.run()
    assert seen == [None]


def test_the_log_of_lateness_is_bounded():
    log = Lateness()
    assert math.isnan(log.quantile(0.5))
    for time in range(LOG_LENGTH + 1):
        log.add(time, LOG_LENGTH + 1 - time)
    assert (len(log), log.count, log.max) == (LOG_LENGTH, LOG_LENGTH + 1, LOG_LENGTH + 1)
    assert [log.quantile(q) for q in (0, 0.5, 1)] == [1, LOG_LENGTH / 2, LOG_LENGTH]


@pytest.mark.parametrize("factor", [0, -1, math.nan, math.inf, "fast"])
def test_a_bad_factor_is_refused(factor):
    with pytest.raises(qs.ModelError, match=r"real_time cannot be .* speed factor"):
        qs.Simulator(real_time=factor)


def test_a_scenarios_setting_can_be_overruled():
    empty = qs.scenario(real_time=5)(lambda sim: None)()
    pacers = [empty.start(real_time=given).model(qs.TimeModel).pacer for given in (None, True, False)]
    assert [pacer and pacer.factor for pacer in pacers] == [5, 1, None]


@pytest.mark.parametrize(("arguments", "factor"), [([], 1), (["250"], 250)])
def test_the_command_line_sets_the_factor(tmp_path, arguments, factor):
    (tmp_path / "model.py").write_text(
        "import quaysim as qs\n@qs.scenario(until=0)\ndef model(sim):\n"
        "    print('factor', sim.model(qs.TimeModel).pacer.factor)\n"
    )
    command = [sys.executable, "-m", "quaysim", "run", "model.py", "--real-time", *arguments, "--json"]
    env = os.environ | {"PYTHONPATH": str(Path(qs.__file__).parents[1])}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=PATIENCE, check=True)
    assert f"factor {factor:.1f}" in done.stderr
    assert json.loads(done.stdout)["interrupted"] is False


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    factor=st.floats(0.01, 1000),
    oversleep=st.sampled_from([0, 0.001, 7]),
    has_ticks=st.booleans(),
    until=st.sampled_from([None, 20, 33.3]),
    switches=st.lists(st.tuples(st.integers(0, 60), st.booleans()), max_size=6),
)
def test_pacing_changes_no_result_and_nothing_comes_early(seed, factor, oversleep, has_ticks, until, switches):
    def run(real_time):
        sim, wall, log = qs.Simulator(seed=seed), FakeWall(oversleep), []
        pacer = sim.add_model(qs.TimeModel(real_time=real_time, wall_clock=wall)).pacer
        items = sim.add_model(qs.Network()).arrivals("In", every=qs.exponential(mean=1), limit=25)
        items.then_queue("Queue").then_service("Gate", qs.uniform(0, 2)).then_sink("Out")
        sim.trace(lambda row: log.append((row, sim.now, wall.seconds)))
        if has_ticks:
            script = sim.register(Script(wall))
            script.plan = {k: [lambda: log.append(("tick", sim.now, wall.seconds))] for k in range(40)}
            script.plan[40] = [lambda: sim.unregister(script)]
        for halves, is_real in switches:
            sim.at(halves / 2, lambda real=is_real: pacer and (pacer.to_real_time if real else pacer.to_full_speed)())
        return sim.run(until, warmup=5).to_dict(), log

    (result, log), (expected, expected_log) = run(factor), run(False)
    assert result == expected
    assert [row[:2] for row in log] == [row[:2] for row in expected_log]
    first_leap = min((halves / 2 for halves, is_real in switches if not is_real), default=math.inf)
    assert all(seconds >= min(time, first_leap) / factor - 1e-6 for _, time, seconds in log)
