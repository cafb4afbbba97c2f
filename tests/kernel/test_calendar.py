import random

from hypothesis import given, settings
from hypothesis import strategies as st

from quaysim.kernel.engine.calendar import TICK, Calendar
from quaysim.kernel.engine.callbacks import Callbacks
from quaysim.kernel.time.timescale import Timescale


class Diary:
    """Schedules events and notes each as (time, priority, number in the order scheduled)."""

    def __init__(self):
        self.calendar = Calendar(Timescale("us"))
        self.handler = Callbacks(self.calendar)
        self.calendar.add(self.handler)
        self.scheduled, self.fired = [], []

    def add(self, time, priority, then=lambda: None):
        event = time, priority, len(self.scheduled)

        def fire():
            self.fired.append((self.calendar.now, *event[1:]))
            then()

        self.scheduled.append(event)
        self.handler.call_at(time, priority, fire)


@given(
    st.lists(st.tuples(st.integers(0, 3) | st.integers(0, 2**59), st.integers(0, 3)), max_size=30), st.integers(1, 20)
)
def test_events_fire_by_time_then_priority_then_the_order_scheduled(events, copies):
    diary = Diary()
    for time, priority in events * copies:
        diary.add(time, priority)
    assert diary.calendar.run(2**59, TICK, 10**6)
    assert diary.fired == sorted(diary.scheduled)


@settings(max_examples=30)
@given(seed=st.integers(), pending=st.sampled_from([70, 500, 3000]), spread=st.sampled_from([1, 4, 50, 10**9]))
def test_events_scheduled_during_a_run_take_their_place_among_thousands(seed, pending, spread):
    diary, rng = Diary(), random.Random(seed)

    def add_more():
        for _ in range(rng.choice([0] * 60 + [1] * 39 + [100]) if len(diary.scheduled) < 3 * pending else 0):
            delay = rng.randrange(rng.choice([2, spread]))
            # At this very instant, only the priorities that have not passed keep the whole in sorted order.
            diary.add(diary.calendar.now + delay, rng.randint(0 if delay else diary.fired[-1][1], 3), add_more)

    for _ in range(pending):
        diary.add(rng.randrange(spread), rng.randint(0, 3), add_more)
    while not diary.calendar.run(2**59, TICK, rng.randint(1, 200)):
        pass
    assert diary.fired == sorted(diary.scheduled)
    assert diary.calendar.is_empty()


@settings(max_examples=40)
@given(seed=st.integers(), spread=st.sampled_from([2, 30, 10**6]), shape=st.sampled_from([list, sorted, reversed]))
def test_a_run_fires_just_what_is_due_also_when_events_are_added_between_runs(seed, spread, shape):
    diary, rng, until = Diary(), random.Random(seed), -1
    for _ in range(6):
        for delay in shape([rng.randrange(spread) for _ in range(rng.choice([3, 100, 400]))]):
            diary.add(until + 1 + delay, rng.randint(0, 1))
        until += 1 + rng.randrange(spread // 2)
        diary.calendar.run(until, TICK, 10**6)
        assert diary.fired == sorted(event for event in diary.scheduled if event[0] <= until)
