"""Cranes at a rate: how they are shared out, move, stop and fail."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs


def terminal(ships, count=4, metres=1000, **options):
    """Each ship is its arrival, moves and most cranes, and perhaps its position. All are 200 m long."""
    sim, ends = qs.Simulator(time_unit="h", seed=1), {}
    quay = qs.Quay("Quay", metres)
    cranes = sim.add(qs.QuayCranes("Cranes", quay, count, **{"rate": 30, "per": "h"} | options))

    def call(number, arrival, moves, most, at=None):
        yield arrival
        with quay.claim(200, at=at, ship=number) as berth:
            yield berth
            yield cranes.work(berth, moves, most)
        ends[number] = sim.now

    for number, ship in enumerate(ships):
        sim.process(call(number, *ship))
    return sim, ends, cranes


def ends_of(ships, **options):
    sim, ends, _ = terminal(ships, **options)
    sim.run()
    return [ends[number] for number in range(len(ships))]


def test_a_stay_changes_while_the_ship_is_alongside():
    assert ends_of([(0, 300, 3), (1, 120, 3)]) == pytest.approx([10 / 3, 35 / 9])


def test_by_default_a_ship_has_room_for_a_crane_on_each_50_metres():
    assert ends_of([(0, 240, None)], count=11) == pytest.approx([240 / (4 * 30)])


def test_each_ship_gets_one_before_any_gets_two():
    # With 3, 1 and 0 cranes at first, the first ship would end at 1 h.
    assert ends_of([(0, 90, 3), (0, 300, 1), (0, 300, 1)]) == pytest.approx([1.5, 10, 10])
    assert ends_of([(0, 30, 3), (0, 60, 3), (0, 30, 3)], count=2) == pytest.approx([1, 2, 2])


def test_a_ship_with_no_moves_needs_no_crane():
    assert ends_of([(0, 60, 1), (1, 0, 1)], count=1) == [2, 1]


def test_the_figures():
    sim, *_ = terminal([(0, 300, 3), (1, 120, 3)])
    cranes = sim.run()["Cranes"]
    ship_hours = 10 / 3 + 26 / 9
    assert {name: measure.value for name, measure in cranes.measures.items()} == pytest.approx(
        {
            "moves": 420,
            "moves_per_crane_hour": 30,
            "moves_per_berth_hour": 420 / ship_hours,
            "cranes_per_ship": 14 / ship_hours,
        }
    )
    assert (cranes.left, cranes.utilization.mean) == (2, pytest.approx(14 / (4 * 35 / 9)))


def test_moves_of_the_warm_up_are_left_out():
    sim, *_ = terminal([(0, 300, 2)])
    measures = sim.run(warmup=1, until=3)["Cranes"].measures
    assert (measures["moves"].value, measures["moves_per_berth_hour"].value) == pytest.approx((120, 60))


def test_changing_ship_takes_the_time_of_the_move():
    # The crane starts in the middle of the quay, 400 m from either ship's middle.
    ships = [(0, 30, 1, 0), (0, 30, 1, 800)]
    assert ends_of(ships, count=1, speed="40 m/min") == pytest.approx([1 + 1 / 6, 2.5])
    assert ends_of(ships, count=1, speed=400) == pytest.approx([2, 5])


def test_a_working_crane_changes_ship_where_a_free_one_cannot_pass_it():
    # The cranes start at 250 and 750 m. The second ship lies behind the first, so both cranes shift.
    ships = [(0, 60, 1, 200), (1.5, 30, 1, 0)]
    assert ends_of(ships, count=2, speed=100) == pytest.approx([1.5 + 4.5 + 1, 1.5 + 2 + 1])


def test_wind_stops_the_work():
    assert ends_of([(0, 300, 3)], count=qs.steps({0: 4, 2: 0, 5: 2})) == pytest.approx([7])
    assert ends_of([(0, 180, 3)], count=qs.steps({0: 4, 2: 0, 5: 2})) == pytest.approx([2])


def test_a_crane_that_fails_is_replaced_if_one_is_free():
    breakdowns = qs.Breakdowns(every=2, repair=1)
    assert ends_of([(0, 150, 1)], count=1, breakdowns=breakdowns) == pytest.approx([7])
    assert ends_of([(0, 150, 1)], count=2, breakdowns=breakdowns) == pytest.approx([5])


def test_a_rule_of_ones_own_shares_them_out():
    def shortest_first(ships, cranes):
        first = min(ships, key=lambda ship: ship.moves_left)
        return [min(cranes, ship.most) if ship is first else 0 for ship in ships]

    assert ends_of([(0, 360, 4), (1, 120, 4)], share=shortest_first) == pytest.approx([4, 2])
    with pytest.raises(qs.ModelError, match=r"share= gave \[5\]"):
        ends_of([(0, 360, 4)], share=lambda ships, cranes: [5])


def test_work_that_is_called_off_frees_its_cranes():
    sim, quay = qs.Simulator(time_unit="h"), qs.Quay("Quay", 500)
    cranes = sim.add(qs.QuayCranes("Cranes", quay, 1, rate=30))

    def call(moves, patience):
        with quay.claim(200) as berth:
            yield berth
            yield qs.any_of([cranes.work(berth, moves), patience])

    sim.process(call(300, 2))
    sim.process(call(30, 99))
    result = sim.run()
    assert (result.duration, result["Cranes"].lost, result["Cranes"].measures["moves"].value) == (3, 1, 90)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"quay": 1000}, "must be a qs.Quay"),
        ({"count": 0}, "count must be a whole number"),
        ({"count": 10**6}, "at most 1,000"),
        ({"rate": 0}, "rate must be a finite number above zero"),
        ({"rate": None, "per": "h"}, "per= goes only with rate="),
        ({"speed": "fast"}, '"45 m/min"'),
        ({"speed": "45"}, '"45 m/min"'),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(qs.ModelError, match=f"'Cranes'.*{message}"):
        qs.QuayCranes("Cranes", **{"quay": qs.Quay("Quay", 500), "count": 2, "rate": 30} | arguments)


SHIPS = st.tuples(st.integers(0, 12), st.integers(1, 200), st.integers(1, 4), st.integers(0, 800))


@settings(max_examples=25)
@given(st.lists(SHIPS, min_size=1, max_size=8), st.integers(1, 7), st.sampled_from([None, 150]), st.booleans())
def test_cranes_never_pass_each_other_and_every_move_is_done(ships, count, speed, fails):
    breakdowns = qs.Breakdowns(every=qs.exponential(mean=3), repair=1) if fails else None
    shifts = qs.steps({0: count, 4: count // 2}, repeat=7)
    sim, ends, cranes = terminal(ships, count=shifts, speed=speed, breakdowns=breakdowns)
    before, seen = None, []
    for step in range(1, 60):
        sim.at(
            step / 2, lambda: seen.append([each.position_at(round(sim.now * 3.6e9)) for each in cranes._rail.cranes])
        )
    result = sim.run()
    for metres in seen:
        assert all(one <= other + 1e-3 for one, other in pairwise(metres))
        if speed and before:
            assert max(abs(one - other) for one, other in zip(metres, before, strict=True)) <= speed / 2 + 1e-3
        before = metres
    assert len(ends) == len(ships)
    assert result["Cranes"].busy_time * 30 == pytest.approx(sum(moves for _, moves, *_ in ships))


def test_a_rate_an_hour_without_its_per_is_not_read_as_one_a_minute():
    sim = qs.Simulator(time_unit="min")
    sim.add(qs.QuayCranes("Cranes", qs.Quay("Quay", 500), 2, rate=30))
    with pytest.raises(qs.ModelError, match=r'rate=30 is per min, which is 1,800 moves an hour.*per="h"'):
        sim.run(until=1)
