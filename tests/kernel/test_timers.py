import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs


@given(st.lists(st.tuples(st.integers(0, 20), st.none() | st.integers(0, 20)), max_size=30))
def test_just_the_timers_that_were_not_cancelled_in_time_fire_and_only_they_move_the_clock(plans):
    sim, fired, timers = qs.Simulator(), [], {}
    # Made first, so that a cancellation at a timer's own instant comes in time.
    for number, (_, cancelled) in enumerate(plans):
        if cancelled is not None:
            sim.at(cancelled, lambda number=number: timers[number].cancel())
    for number, (due, _) in enumerate(plans):
        timers[number] = sim.at(due, lambda number=number: fired.append((sim.now, number)))
    sim.run()
    standing = [(due, number) for number, (due, cancelled) in enumerate(plans) if cancelled is None or cancelled > due]
    assert fired == sorted(standing)
    assert sim.now == max([0, *(due for due, _ in standing), *(time or 0 for _, time in plans)])


def test_a_timer_can_be_cancelled_before_the_run_and_twice():
    sim = qs.Simulator()
    timer = sim.after(5, pytest.fail)
    timer.cancel()
    timer.cancel()
    assert sim.run().duration == 0


def test_an_old_timer_does_not_cancel_the_one_that_has_taken_its_slot():
    sim, fired = qs.Simulator(), []
    old = sim.after(1, lambda: fired.append("old"))
    sim.run()
    sim.after(1, lambda: fired.append("new"))
    old.cancel()
    sim.run()
    assert fired == ["old", "new"]


def test_cancelled_timers_do_not_pile_up():
    sim = qs.Simulator()
    sim.build()
    for time in range(20_000):
        sim.after(10**6 + time, pytest.fail).cancel()
    assert sim.model(qs.TimeModel).calendar.timers.cancelled < 5_000
    assert sim.run().duration == 0
