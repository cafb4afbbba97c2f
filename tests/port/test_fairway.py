"""Ships have water for their whole passage, and do not meet where they cannot."""

import math
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs

PERIOD = 12.42


def starts_of(fairway, ships, tugs=None):
    """Each ship is its arrival, direction, time and draught, and perhaps its number of tugs."""
    sim, starts = qs.Simulator(time_unit="h"), {}
    sim.add(fairway)

    def sail(number, arrival, direction, time, draught, towed=0):
        yield arrival
        with fairway.claim(direction, time, draught, needs=tugs and {tugs: towed}, ship=number) as passage:
            yield passage
            starts[number] = sim.now
            yield time

    for number, ship in enumerate(ships):
        sim.process(sail(number, *ship))
    sim.run()
    return [starts[number] for number in range(len(ships))]


def bar(**options):
    return qs.Fairway("Bar", 14.5, qs.Tide(range=4, period=PERIOD), **options)


@pytest.mark.parametrize(("arrival", "start"), [(0, 0), (0.56, 0.56), (0.58, 10.35), (1, 10.35), (11, 11)])
def test_a_ship_starts_only_with_water_for_the_whole_passage(arrival, start):
    assert starts_of(bar(), [(arrival, "in", 1.5, 15.5)]) == pytest.approx([start])


def test_the_clearance_counts_as_draught():
    assert starts_of(bar(clearance=0.5), [(1, "in", 1.5, 15)]) == pytest.approx([10.35])


def test_a_ship_that_waits_for_water_holds_up_nobody():
    ships = [(1, "in", 1.5, 15.5, 1), (2, "in", 1.5, 9, 1), (4, "out", 1.5, 9, 1)]
    assert starts_of(bar(one_way=True), ships, qs.Pool("Tugs", 1)) == pytest.approx([10.35, 2, 4])


def test_a_ship_whose_tug_comes_too_late_takes_the_next_tide():
    ships = [(0, "in", 1, 9, 1), (0.1, "in", 1.5, 15.5, 2), (0.2, "in", 1, 9, 1)]
    assert starts_of(bar(), ships, qs.Pool("Tugs", 2)) == pytest.approx([0, 10.35, 0.57])


@pytest.mark.parametrize(
    ("fairway", "ship", "reason"),
    [
        (bar, (1, 17), "draws 17 m, so it needs a tide of 2.5 m .* rises only to 2 m"),
        (bar, (4.2, 15.5), "a passage of 4.2 h, but 'Tide' never stays up for that long"),
        (lambda: qs.Fairway("Bar", 12, clearance=1), (1, 11.5), "must keep 1 m .* 12 m deep and has no tide"),
    ],
)
def test_a_ship_that_is_too_deep_fails_with_the_reason(fairway, ship, reason):
    with pytest.raises(qs.RunError, match=reason):
        starts_of(fairway(), [(0, "in", *ship)])


def test_those_who_wait_go_as_a_convoy_and_later_ones_after_the_other_side():
    ways = [(0, "in"), (0.1, "out"), (0.2, "in"), (0.3, "out"), (0.4, "in"), (1.1, "out")]
    fairway = qs.Fairway("Channel", 20, one_way=True, headway=0.25)
    assert starts_of(fairway, [(*way, 1, 9) for way in ways]) == pytest.approx([0, 1, 2.25, 1.25, 2.5, 3.5])


def test_a_fast_ship_keeps_its_headway_at_the_far_end():
    ships = [(0, "in", 2, 9), (0, "in", 1, 9), (0, "out", 1, 9)]
    assert starts_of(qs.Fairway("Channel", 20, headway="30 min"), ships) == [0, 1.5, 0]


def test_a_test_says_which_ships_can_meet():
    fairway = qs.Fairway("Channel", 20, one_way=lambda inbound, outbound: (inbound, outbound) != (0, 2))
    assert starts_of(fairway, [(0, "in", 1, 9), (0.1, "out", 1, 9), (0.2, "out", 1, 9)]) == [0, 0.1, 1]


@pytest.mark.parametrize("one_way", [True, lambda inbound, outbound: outbound != 1 or inbound % 3 == 2])
def test_an_endless_stream_does_not_starve_the_other_direction(one_way):
    stream = [(0.2 + step / 4, "out" if step % 5 == 4 else "in", 1, 9) for step in range(60)]
    ships = [(0, "in", 1, 9), (0.1, "out", 1, 9), *stream]
    assert starts_of(qs.Fairway("Channel", 20, one_way=one_way), ships)[1] == 1


SHIPS = st.tuples(
    st.floats(0, 30), st.sampled_from(["in", "out"]), st.floats(0.2, 2), st.floats(11, 16), st.integers(0, 2)
)


@settings(max_examples=40)
@given(st.lists(SHIPS, min_size=2, max_size=14), st.sampled_from([0, 0.2]))
def test_ships_never_run_aground_meet_or_starve(ships, headway):
    starts = starts_of(bar(one_way=True, headway=headway), ships, qs.Pool("Tugs", 3))
    passages = [(start, start + ship[2], ship[1], ship[3]) for start, ship in zip(starts, ships, strict=True)]
    for start, end, _, draught in passages:
        times = [start + (end - start) * step / 50 for step in range(51)]
        assert min(14.5 + 2 * math.cos(math.tau * time / PERIOD) for time in times) >= draught - 1e-6
    for one, other in combinations(sorted(passages), 2):
        gap = other[0] - one[1] if one[2] != other[2] else min(other[0] - one[0], other[1] - one[1]) - headway
        assert gap >= -1e-6
