"""Cranes that work move by move, with a fleet or other steps under them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs


def terminal(ships, under, count=1, most=None, ahead=6, models=(), **options):
    """Each ship is its arrival and its moves. Gives the result, and when each ship has sailed."""
    sim, quay, ends = qs.Simulator(time_unit="s", seed=1), qs.Quay("Quay", 1000), []
    for model in models:
        sim.add_model(model)
    cranes = qs.QuayCranes("Cranes", quay, count, **options)

    def work(flow):
        steps = {"under": lambda moves: under(moves, cranes), "ahead": ahead}
        return flow.then_crane_work("Work", cranes, moves=lambda ship: ship["moves"], most=most, **steps)

    entries = [(time, {"name": number, "moves": moves}) for number, (time, moves) in enumerate(ships)]
    waiting = sim.add_model(qs.Network()).arrivals("Ships", source=entries).then_queue("Anchorage")
    sink = waiting.then_subnetwork("Call", work, needs=quay.berth(200)).then_sink("Sailed")
    sink.on_enter(lambda ship: ends.append((ship["name"], sim.now)))
    return sim.run(), [time for _, time in sorted(ends)]


def lifting(time):
    return lambda moves, cranes: moves.then_delay("Lift", time, needs=cranes.lift())


def shuttle(ships, vehicles, **options):
    """The yard is 600 m from the quay, which takes 120 s. Imports are "I", and exports "E"."""
    graph = qs.Graph()
    graph.add_node("quay", 0, 0)
    graph.add_node("yard", 600, 0)
    graph.add_edge("quay", "yard")
    graph.add_edge("yard", "quay")
    fleet = qs.Fleet("Trucks", vehicles, speed=5, at="quay", assign=options.pop("assign", None))

    def under(moves, cranes):
        imports, exports = moves.then_fork("Way", 2, by=lambda move: int(move.box == "E"))
        lift = cranes.lift()
        return [
            imports.then_queue("Imports").then_transport(
                "Off", fleet, origin="quay", destination="yard", load=20, load_needs=lift
            ),
            exports.then_queue("Exports").then_transport(
                "On", fleet, origin="yard", destination="quay", unload=20, unload_needs=lift
            ),
        ]

    return terminal(
        ships,
        under,
        models=[qs.GraphRoads(graph, distance_unit="m", speed_unit="m/s"), fleet],
        rate=36,
        per="h",
        **options,
    )


def test_a_cycle_takes_the_longer_of_the_lift_and_the_rate():
    assert terminal([(0, 10)], lifting(20), rate=36, per="h")[1] == [1000]
    assert terminal([(0, 10)], lifting(150), rate=36, per="h")[1] == [1500]
    assert terminal([(0, 10)], lifting(20), count=2)[1] == [100]


def test_a_crane_waits_for_its_vehicle():
    # The vehicle is back 260 s after each lift began, and the last cycle takes 100 s.
    result, ends = shuttle([(0, ["I"] * 5)], 1)
    measures = result["Cranes"].measures
    assert ends == [4 * 260 + 100]
    assert measures["waiting_for_vehicles"].value == 4 * 160
    assert measures["moves_per_crane_hour"].value == pytest.approx(5 * 3600 / 1140)
    assert shuttle([(0, ["I"] * 5)], 3)[1] == [500]


def test_an_export_is_done_when_it_is_on_board():
    assert shuttle([(0, ["E"] * 3)], 1)[1] == [240 + 2 * 260 + 100]


def test_dual_cycling_saves_the_empty_drives():
    # Each round brings an export, and then waits out the crane's cycle of 100 s for the next import.
    assert shuttle([(0, ["I", "E"] * 3)], 1, assign="nearest_job")[1] == [2 * 360 + 260 + 100]


def test_a_crane_makes_the_moves_that_it_has_begun_before_it_changes_ship():
    # At 250 s, the second crane has 2 moves of the first ship in hand, and is through with them at 400 s.
    _, ends = terminal([(0, 20), (250, 1)], lifting(100), count=2, ahead=2)
    assert ends == [1100, 500]


def test_the_moves_of_a_crane_that_goes_off_duty_go_to_the_others():
    assert terminal([(0, 10)], lifting(100), count=qs.steps({0: 2, 150: 1}))[1] == [800]


def test_a_lift_waits_for_its_cranes_repair():
    result, ends = terminal([(0, 3)], lifting(100), breakdowns=qs.Breakdowns(every=250, repair=1000))
    assert (ends, result["Cranes"].measures["downtime"].value) == ([1300], 1000)


def test_moves_that_nothing_lifts_are_refused():
    with pytest.raises(qs.ModelError, match=r"no step under it needs 'Cranes'"):
        terminal([(0, 3)], lambda moves, cranes: moves.then_delay("Lift", 9))
    with pytest.raises(qs.RunError, match=r"lifted already|once each"):
        terminal([(0, 3)], lambda moves, cranes: lifting(9)(moves, cranes).then_delay("Again", 9, needs=cranes.lift()))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 25)), min_size=1, max_size=6).map(sorted),
    st.integers(1, 5),
    st.sampled_from([None, 0.7]),
    st.booleans(),
)
def test_every_move_is_lifted_once_by_no_more_cranes_than_allowed(ships, count, speed, is_disturbed):
    lifts, busy = [], []

    def begin(move):
        busy.append(move)
        lifts.append((move.ship["name"], move.box))
        in_order = sorted(busy, key=lambda each: each.crane)
        assert len({each.crane for each in busy}) == len(busy)
        assert is_disturbed or sum(each.ship is move.ship for each in busy) <= 2
        assert [each.position // 200 for each in in_order] == sorted(each.position // 200 for each in busy)

    def under(moves, cranes):
        fetched = moves.then_delay("Fetch", qs.uniform(0, 300)).then_queue("Under the crane")
        lifted = fetched.then_delay("Lift", qs.uniform(10, 150), needs=cranes.lift())
        lifted.node.on_enter(begin)
        lifted.node.on_leave(busy.remove)
        return lifted

    shifts = qs.steps({0: count, 700: count // 2}, repeat=1000) if is_disturbed else count
    breakdowns = qs.Breakdowns(every=qs.exponential(mean=500), repair=200) if is_disturbed else None
    _, ends = terminal(ships, under, shifts, 2, 3, rate=40, per="h", speed=speed, breakdowns=breakdowns)
    assert len(ends) == len(ships)
    assert sorted(lifts) == [(number, box) for number, (_, moves) in enumerate(ships) for box in range(moves)]
