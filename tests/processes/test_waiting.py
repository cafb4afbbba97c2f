"""All that a process can yield, other than claims."""

import gc
import math
from datetime import timedelta

import pytest

import quaysim as qs
from processes.stories import later, outcome
from quaysim.resources.engine.waits import Steps


def test_durations_come_in_every_form():
    def body(sim):
        yield 1
        yield 0.5
        yield "2h"
        yield timedelta(minutes=3)
        yield qs.constant(4)
        return sim.now

    assert outcome(body, time_unit="min") == 128.5


def test_a_process_starts_once_the_running_one_has_yielded():
    def body(sim):
        order = []
        child = sim.process(later(0, lambda: order.append("child")))
        order.append("parent")
        yield child
        return order

    assert outcome(body) == ["parent", "child"]


def test_a_process_gives_its_value_to_all_who_wait_and_to_those_who_come_late():
    sim = qs.Simulator()
    worker = sim.process(later(5, lambda: "done"))

    def waiter(delay):
        yield delay
        return (yield worker), sim.now

    waiters = [sim.process(waiter(delay)) for delay in (0, 1, 2, 9)]
    sim.run()
    assert [each.value for each in waiters] == [("done", 5)] * 3 + [("done", 9)]


def test_an_error_goes_to_the_one_who_waits_and_the_process_counts_as_lost():
    sim = qs.Simulator()

    def parent():
        with pytest.raises(ZeroDivisionError):
            yield sim.process(later(2, lambda: 1 / 0), "Child")

    sim.process(parent())
    child = sim.run()["Child"]
    assert (child.entered, child.left, child.lost) == (1, 0, 1)


def test_an_error_that_nobody_awaits_stops_the_run_with_its_traceback():
    sim = qs.Simulator()
    sim.process(later(2, lambda: 1 / 0), "Child")
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run()
    assert "later" in [entry.name for entry in caught.traceback]
    assert caught.value.__notes__ == ["In the process Child#0 at 2 s."]


@pytest.mark.parametrize(
    ("wrong", "hint"),
    [
        (None, "a duration"),
        ([1], "any_of"),
        (-1, "negative"),
        (later(1, print), "yield from"),
        (print, "Call it"),
    ],
)
def test_yielding_something_else_names_the_line(wrong, hint):
    def body(sim):
        yield wrong

    with pytest.raises(qs.RunError, match=f"line {body.__code__.co_firstlineno + 1} of test_waiting.py.*{hint}"):
        outcome(body)


def test_only_a_new_generator_is_a_process():
    sim = qs.Simulator()
    with pytest.raises(qs.ModelError, match=r"later\(...\)"):
        sim.process(later)
    with pytest.raises(qs.ModelError, match="`yield`"):
        sim.process(None)
    for call in (sim.at, sim.after):
        with pytest.raises(qs.ModelError, match=r"sim\.process"):
            call(1, later)


def test_any_of_gives_the_first_and_calls_the_other_timers_off():
    sim = qs.Simulator()
    quick = sim.process(later(2, lambda: "quick"))

    def body():
        return (yield qs.any_of([100, quick])), (yield qs.any_of([100, 3]))

    process = sim.process(body())
    sim.run()
    assert (process.value, sim.now) == ((quick, 3), 5)


def test_all_of_gives_every_value_and_is_over_at_once_if_empty():
    def body(sim):
        nothing = yield qs.all_of([])
        child = sim.process(later(2, lambda: "a"))
        return nothing, (yield qs.all_of([child, 7, child, qs.any_of([1, 9])])), sim.now

    assert outcome(body) == ([], ["a", None, "a", 1], 7)


def test_a_trigger_fires_once():
    sim, trigger = qs.Simulator(), qs.Trigger("Signal")

    def body():
        return (yield trigger), sim.now

    process = sim.process(body(), "Waiter")
    sim.at(4, lambda: trigger.fire("go"))
    assert sim.run()["Waiter"].waited_for == {"Signal": 4}
    assert process.value == ("go", 4)
    with pytest.raises(qs.RunError, match="fired already"):
        trigger.fire()


def test_an_interrupt_brings_its_cause_and_the_time_that_was_left():
    sim, seen = qs.Simulator(), []

    def sleeper():
        for wait in (10, 20, qs.Trigger()):
            try:
                yield wait
            except qs.Interrupted as interrupt:
                seen.append((sim.now, interrupt.cause, interrupt.left))

    process = sim.process(sleeper())
    sim.at(3, lambda: [process.interrupt(cause) for cause in "abcd"])
    sim.run()
    assert (seen, sim.now) == ([(3, "a", 7), (3, "b", 20), (3, "c", None)], 3)


def test_a_level_passes_its_test_when_each_process_goes_on():
    sim = qs.Simulator()
    stock = sim.level("Stock")

    def taker():
        yield stock.until(lambda amount: amount >= 10)
        stock.add(-10)
        return sim.now

    takers = [sim.process(taker()) for _ in range(3)]
    sim.at(1, lambda: stock.add(15))
    sim.at(2, lambda: stock.add(15))
    sim.run()
    assert ([each.value for each in takers], stock.value) == ([1, 2, 2], 0)


def test_waiting_for_a_schedule_keeps_a_run_going():
    def body(sim):
        tide = qs.steps({0: 1.0, 4: 2.0, 6: 3.0}, repeat=12)
        return (yield tide.until(lambda height: height > 2.5)), sim.now

    assert outcome(body) == (3.0, 6)


def test_a_buffer_makes_puts_wait_for_room_and_gives_the_oldest_that_passes():
    sim, got = qs.Simulator(), []
    buffer = sim.add(qs.Buffer("Shelf", capacity=2))

    def producer():
        for number in range(4):
            yield buffer.put(number)
        return sim.now

    def consumer():
        for where in (lambda number: number % 2, None, None):
            yield 5
            got.append((yield buffer.get(where)))

    process = sim.process(producer())
    sim.process(consumer())
    shelf = sim.run()["Shelf"]
    assert (got, process.value, buffer.items) == ([1, 0, 2], 10, [3])
    assert shelf.time.mean == pytest.approx((5 + 10 + 10) / 3)


def test_a_get_that_loses_takes_nothing():
    def body(sim):
        first, second = sim.add(qs.Buffer("A")), sim.add(qs.Buffer("B"))
        yield qs.any_of([first.get(), 1])
        first.put("a")
        second.put("b")
        won = yield qs.any_of([first.get(), second.get()])
        yield 1
        return won.value, first.items, second.items

    assert outcome(body) == ("a", [], ["b"])


def test_steps_run_within_the_process_that_yields_them():
    def body(sim):
        value = yield Steps(later(2, lambda: "stacked"))
        with pytest.raises(ZeroDivisionError):
            yield Steps(later(1, lambda: 1 / 0))
        return value, (yield qs.all_of([Steps(later(4, lambda: "too"))])), sim.now

    assert outcome(body) == ("stacked", ["too"], 7)


def test_draws_do_not_depend_on_other_kinds_of_process():
    def ends(with_others):
        sim, gap = qs.Simulator(seed=3), qs.exponential(mean=1)
        if with_others:
            sim.process(later(gap, lambda: sim.now), "Others")
        ours = [sim.process(later(gap, lambda: sim.now), "Ours") for _ in range(3)]
        sim.run()
        return [each.value for each in ours]

    assert ends(True) == ends(False)
    assert len(set(ends(False))) == 3


def test_no_finally_block_of_an_unfinished_process_changes_a_figure():
    sim = qs.Simulator()
    pool, count = sim.add(qs.Pool("Berth", 1)), sim.counter("Closed")

    def body(count):
        with pool.claim() as claim:
            try:
                yield claim
                yield qs.Trigger()
            finally:
                count.add()

    sim.process(body(count))
    sim.at(1, gc.collect)
    result = sim.run(until=5)
    del sim
    gc.collect()
    assert (result["Closed"].value.mean, result["Berth"].inside) == (0, 1)


def test_a_loop_in_which_no_time_passes_is_stopped():
    def body(sim):
        done = qs.Trigger()
        done.fire()
        while True:
            yield done

    with pytest.raises(qs.RunError, match="without time passing"):
        outcome(body)


def test_no_way_of_returning_loses_the_value():
    def either(flag):
        yield 1
        return 5 if flag else None

    def finally_(flag):
        try:
            yield 1
            return flag and 5
        finally:
            flag = None

    def passed_on(flag):
        return (yield from either(flag))

    for function in (either, finally_, passed_on):
        assert [outcome(lambda sim, f=function, x=flag: f(x)) for flag in (1, None)] == [5, None]


def test_a_generator_is_refused_where_nothing_would_run_it():
    def steps(_=None):
        yield 1

    sim = qs.Simulator()
    sink = sim.add_model(qs.Network()).arrivals("Items", times=[0]).then_sink("Done")
    for give in (sink.on_enter, lambda function: sim.after(1, function)):
        with pytest.raises(qs.ModelError, match=r"would never run.*sim\.process"):
            give(steps)
    sim.after(1, lambda: steps(0))
    with pytest.raises(qs.ModelError, match=r"steps\(\) has `yield` in it"):
        sim.run()


def test_an_infinite_duration_is_never_over():
    def patient(trigger):
        assert (yield qs.any_of([trigger, math.inf])) is trigger
        with pytest.raises(qs.Interrupted):
            yield math.inf

    sim, trigger = qs.Simulator(), qs.Trigger()
    process = sim.process(patient(trigger), "Patient")
    sim.after(3, trigger.fire)
    sim.after(7, process.interrupt)
    assert sim.run()["Patient"].time.mean == 7


def test_a_fill_that_nobody_waits_for_takes_place():
    def tanker():
        tank.fill(20)
        tank.fill(30, rate=10)
        yield 1

    sim = qs.Simulator()
    tank = sim.add(qs.Bulk("Tank", 200, initial=50))
    sim.process(tanker())
    sim.run()
    assert (sim.now, tank.amount) == (3, 100)
