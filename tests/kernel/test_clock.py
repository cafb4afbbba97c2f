import signal
from datetime import datetime
from functools import partial

import pytest

import quaysim as qs


@pytest.fixture
def sim():
    return qs.Simulator(time_unit="min", start="2021-03-01 06:00")


def test_functions_are_called_in_order_of_time_and_then_of_scheduling(sim):
    calls = []

    def note(name):
        return lambda: calls.append((name, sim.now))

    sim.at("2021-03-01 07:00", note("date"))
    sim.at(60, note("number"))
    sim.after("30s", note("soon"))
    sim.at(10, lambda: sim.after(50, note("chained")))
    sim.run()
    assert calls == [("soon", 0.5), ("date", 60), ("number", 60), ("chained", 60)]


def test_many_short_delays_do_not_drift(sim):
    left = iter(range(9999))

    def again():
        if next(left, None) is not None:
            sim.after(0.1, again)

    sim.after(0.1, again)
    assert sim.run().duration == 1000


def test_a_date_is_placed_by_a_log_that_is_added_later():
    sim, calls = qs.Simulator(time_unit="h"), []
    sim.at(datetime(2021, 3, 2), lambda: calls.append(sim.now))
    sim.add_model(qs.Network()).arrivals("In", times=["2021-03-01 06:00"]).then_sink("Out")
    sim.run()
    assert calls == [18]


def test_a_step_handles_one_event(sim):
    calls = []
    for time in (2, 2, 5):
        sim.at(time, partial(calls.append, time))
    assert [(sim.step(), len(calls), sim.now) for _ in range(4)] == [
        (True, 1, 2),
        (True, 2, 2),
        (True, 3, 5),
        (False, 3, 5),
    ]


def test_stop_ends_the_run_after_the_current_event_and_it_can_go_on(sim):
    calls = []
    sim.at(3, lambda: (sim.stop(), calls.append("first")))
    sim.at(3, lambda: calls.append("second"))
    assert (sim.run(10).duration, list(calls)) == (3, ["first"])
    assert (sim.run(10).duration, calls) == (10, ["first", "second"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.at(4, print), "has passed: it is now 5 min"),
        (lambda sim: sim.run(4), "has passed: it is now 5 min"),
        (lambda sim: sim.after(-1, print), "negative"),
        (lambda sim: sim.at("2020-01-01", print), "before the simulation starts"),
        (lambda sim: sim.at(6, None), "must be a function"),
    ],
)
def test_a_refused_call_schedules_nothing(sim, call, message):
    sim.run(5)
    with pytest.raises(qs.ModelError, match=message):
        call(sim)
    assert (sim.step(), sim.now) == (False, 5)


@pytest.mark.parametrize("method", ["run", "step"])
def test_a_running_clock_cannot_be_started(sim, method):
    sim.at(1, getattr(sim, method))
    with pytest.raises(qs.RunError, match="running already"):
        sim.run()


def test_the_clock_says_when_it_starts_and_stops_also_on_an_error(sim):
    def explode():
        raise ZeroDivisionError

    events = []
    sim.events.subscribe(events.append)
    sim.at(7, explode)
    sim.run(5)
    with pytest.raises(ZeroDivisionError, match="explode, called at 7 min"):
        sim.run()
    assert events == [qs.Started(0), qs.Stopped(5), qs.Started(5), qs.Stopped(7)]


@pytest.mark.skipif(not qs.compiled, reason="it takes a million calls")
def test_a_function_that_calls_itself_with_no_delay_for_ever_fails(sim):
    def again():
        sim.after(0, again)

    sim.at(2, again)
    with pytest.raises(qs.RunError, match=r"At 2 min.*again.*delay above zero"):
        sim.run(5)


@pytest.fixture
def ctrl_c():
    # A process that was started in the background ignores Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield partial(signal.raise_signal, signal.SIGINT)
    signal.signal(signal.SIGINT, before)


def gate(hook):
    sim = qs.Simulator()
    flow = sim.add_model(qs.Network()).arrivals("In", every=2).then_queue("Queue")
    flow.node.on_leave(hook)
    flow.then_service("Gate", qs.exponential(1.5)).then_sink("Out")
    return sim


def test_ctrl_c_stops_a_run_between_events_so_that_it_can_go_on(ctrl_c):
    sim = gate(lambda item: item == 20 and ctrl_c())
    with pytest.raises(KeyboardInterrupt):
        sim.run(1000)
    assert sim.result()["Gate"].entered == 21
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert sim.run(1000) == gate(lambda _: None).run(1000)


def test_a_second_ctrl_c_cuts_the_event_short_and_ends_the_run_for_good(ctrl_c):
    sim = gate(lambda _: (ctrl_c(), ctrl_c()))
    with pytest.raises(KeyboardInterrupt):
        sim.run(1000)
    with pytest.raises(qs.RunError, match="cannot go on"):
        sim.run(1000)
