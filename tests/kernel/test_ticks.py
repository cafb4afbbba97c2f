import pytest

import quaysim as qs


class Logger(qs.TickListener):
    def __init__(self, log, name="", on_tick=None):
        self.log, self.name, self.on_tick = log, name, on_tick

    def tick(self, lapse):
        self.log.append(f"{self.name}{lapse.start:g}")
        if self.on_tick:
            self.on_tick(lapse)

    def after_tick(self, lapse):
        self.log.append(f"{self.name}{lapse.start:g}'")


def at_start(time, function):
    return lambda lapse: lapse.start == time and function()


def test_worked_example_1_consuming_time():
    sim, seen = qs.Simulator(time_unit="ms", tick=250), []

    def spend(lapse):
        lapse.consume(100)
        for refused in (151, -1):
            with pytest.raises(qs.QuaysimError):
                lapse.consume(refused)
        seen.append((lapse.now, lapse.used, lapse.left, lapse.end, sim.now))

    sim.register(Logger([], on_tick=spend))
    sim.register(Logger([], on_tick=spend))
    sim.run(until=750)
    assert seen[4:] == [(600, 100, 150, 750, 500)] * 2


def test_worked_example_2_removal_applies_when_the_phase_ends():
    sim, log = qs.Simulator(), []
    sim.register(Logger([], on_tick=at_start(1, lambda: sim.unregister(b))))
    b = sim.register(Logger(log))
    sim.run(until=5)
    assert log == ["0", "0'", "1"]


def test_adding_applies_when_the_phase_ends_and_removal_between_ticks_at_once():
    sim, log = qs.Simulator(), []
    late = Logger(log)
    sim.register(Logger([], on_tick=at_start(1, lambda: sim.register(late))))
    sim.at(3, lambda: sim.unregister(late))
    sim.run(until=5)
    assert log == ["1'", "2", "2'"]


def test_two_phases_in_order_with_models_first():
    class Weather(Logger, qs.Model):
        pass

    sim, log = qs.Simulator(), []
    sim.add_model(Weather(log, "m"))
    first = sim.register(Logger(log, "a"))
    sim.register(Logger(log, "b"))
    with pytest.raises(qs.ModelError, match="registered already"):
        sim.register(first)
    sim.step()
    assert (log, sim.now) == (["m0", "a0", "b0", "m0'", "a0'", "b0'"], 1)


def test_after_tick_has_no_time_and_the_clock_still_shows_the_start():
    seen = []

    class Late(qs.TickListener):
        def after_tick(self, lapse):
            seen.append((lapse.left, lapse.now, self.clock.now))

    sim = qs.Simulator()
    sim.register(Late())
    sim.run(until=2)
    assert seen == [(0, 1, 0), (0, 2, 1)]


def test_what_is_left_can_be_consumed_in_any_unit():
    lapse = qs.TimeLapse("100d", "100d1s", time_unit="h")
    lapse.consume("0.3s")
    lapse.consume(lapse.left)
    assert lapse.left == 0


def test_events_at_the_start_come_before_a_tick_and_those_inside_after_it():
    sim, log = qs.Simulator(), []
    sim.register(Logger(log))
    for time in (0, 0.5, 1):
        sim.at(time, lambda: log.append(sim.now))
    sim.run(until=2)
    assert log == [0, "0", "0'", 0.5, 1, "1", "1'"]


@pytest.mark.parametrize("stops", [[], [0, 0.5, 1, 1, 1799.999]])
def test_an_hour_is_3600_ticks_however_it_is_cut(stops):
    sim, log = qs.Simulator(), []
    sim.register(Logger(log))
    for stop in (*stops, "1h"):
        sim.run(until=stop)
    assert log[::2] == [str(second) for second in range(3600)]


def test_a_listener_that_comes_late_joins_the_same_grid():
    sim, log = qs.Simulator(tick=10), []
    sim.at(25, lambda: sim.register(Logger(log)))
    sim.run(until=41)
    assert log[::2] == ["30", "40"]


def test_a_listener_that_overrides_nothing_causes_no_ticks():
    sim = qs.Simulator()
    sim.register(qs.TickListener())
    assert (sim.step(), sim.run().duration) == (False, 0)


def test_stop_finishes_the_tick_and_the_clock_can_go_on():
    sim, log = qs.Simulator(), []
    sim.register(Logger([], on_tick=at_start(1, sim.stop)))
    sim.register(Logger(log))
    assert (sim.run().duration, log) == (2, ["0", "0'", "1", "1'"])
    sim.step()
    assert (sim.now, log[4:]) == (3, ["2", "2'"])


def test_an_error_reaches_the_caller_after_stopped_is_emitted():
    sim, events = qs.Simulator(), []
    sim.events.subscribe(events.append)
    sim.register(Logger([], on_tick=at_start(2, sim.run)))
    with pytest.raises(qs.RunError, match=r"(?s)running already.*In Logger\.tick, at 2 s"):
        sim.run(until=9)
    assert events == [qs.Started(0), qs.Stopped(2)]


@pytest.mark.parametrize("tick", [0, -1, "soon"])
def test_a_tick_has_a_positive_length(tick):
    with pytest.raises(qs.ModelError, match="tick"):
        qs.Simulator(tick=tick)
