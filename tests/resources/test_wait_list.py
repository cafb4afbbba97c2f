import random

from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.kernel.engine.core import Core
from quaysim.resources.engine.amounts import millionths
from quaysim.resources.engine.wait_list import Entry, WaitList


@settings(max_examples=40)
@given(seed=st.integers(), priorities=st.sampled_from([[None], [0, 1, None], range(50)]), stays=st.floats(0.5, 0.9))
def test_a_wait_list_is_a_sorted_list_that_can_be_searched_by_size(seed, priorities, stays):
    rng, line, expected = random.Random(seed), WaitList(Core(qs.TimeModel().calendar, "Line")), []
    for ticket in range(200):
        if not expected or rng.random() < stays:
            entry = Entry()
            entry.priority, entry.ticket, entry.size = rng.choice(priorities), ticket, rng.randrange(100)
            line.add(entry)
            expected.append(entry)
            expected.sort(key=lambda entry: (entry.priority is None, entry.priority or 0, entry.ticket))
        else:
            line.remove(expected.pop(rng.randrange(len(expected))))
        assert line.listed() == expected
        start, limit = rng.randrange(-1, len(expected)), rng.choice([0, 1, 5, 50])
        wanted = next((entry for entry in expected[start + 1 :] if entry.size <= limit), None)
        assert line.next_within(expected[start] if start >= 0 else None, limit) is wanted


@given(whole=st.integers(1, 10**6), parts=st.integers(1, 1000))
def test_equal_parts_fit_in_their_whole(whole, parts):
    assert whole * 10**6 - parts < parts * millionths(whole / parts) <= whole * 10**6


@given(st.integers(0, 10**14))
def test_an_amount_with_six_decimals_is_counted_exactly(count):
    assert millionths(count / 10**6) == count
