"""Items that drive by themselves."""

import pytest

import quaysim as qs
from fleets.yards import KINDS, UNITS, Yard, at, holds, line, measures


def trucks(kind, times, tick=None):
    sim = qs.Simulator(tick=tick)
    roads = sim.add_model(line(kind))
    return sim, roads, sim.add_model(qs.Network()).arrivals("Trucks", times=times)


def ends(sim, flow):
    times = []
    flow.then_sink("Gone").on_enter(lambda _: times.append(sim.now))
    return times


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tick", [0.3, 7])
def test_a_truck_makes_several_trips_with_a_service_between(kind, tick):
    sim, roads, flow = trucks(kind, [1], tick)
    flow = flow.then_drive("In", origin=at(0), destination=at(80), speed=4).then_service("Crane", 30)
    times = ends(sim, flow.then_drive("Out", origin=at(80), destination=at(20), speed=lambda truck: 2))
    sim.run(until=10)
    assert [truck.item for truck in roads.objects(qs.DrivingItem)] == [0]
    sim.run(until=30)
    assert roads.objects() == []
    result = sim.run()
    assert times == pytest.approx([1 + 20 + 30 + 30], abs=1e-5)
    assert holds(result, "In", distance=80, held_up_time=0)
    assert (result.distance, result["Roads"].left) == (pytest.approx(140), 2)


def test_a_fast_truck_overtakes_and_a_blocked_one_stays_on_the_road():
    sim, roads, flow = trucks("GraphRoads", [0, 1])
    flow = flow.then_drive("Road", origin=at(0), destination=at(40), speed=lambda truck: 1 + 3 * truck)
    times = ends(sim, flow.then_service("Gate", 100))
    sim.run(until=50)
    assert [(truck.item, tuple(truck.position)) for truck in roads.objects()] == [(0, at(40))]
    assert sim.run()["Road"].blocked.max == 111 - 40
    assert times == [111, 211]


def test_a_trip_may_have_no_length():
    sim, _, flow = trucks("GraphRoads", [3])
    times = ends(sim, flow.then_drive("Road", origin=at(10), destination=at(10), speed=1))
    sim.run()
    assert times == [3]


def test_speeds_may_be_drawn():
    sim, _, flow = trucks("PlaneRoads", range(2000))
    flow.then_drive("Road", origin=at(0), destination=at(60), speed=qs.choice({1: 1, 3: 1})).then_sink("Gone")
    time = sim.run()["Road"].time
    assert (time.min, time.mean, time.max) == (20, pytest.approx(40, abs=1.5), 60)


def test_discs_wait_for_room_to_start_and_are_held_up_behind_a_slower_one():
    sim, _, flow = trucks("CollisionPlaneRoads", [0, 0], tick=0.5)
    times = ends(sim, flow.then_drive("Road", origin=at(0), destination=at(50), speed=lambda truck: 1 + 9 * truck))
    result = sim.run()
    assert times == [50, pytest.approx(50.2, abs=0.5)]
    assert result["Road"].measures["held_up_time"].value == pytest.approx(times[1] - 5)


def test_a_vehicle_is_held_up_by_a_blocked_truck():
    yard = Yard("CollisionPlaneRoads", at=[at(10)])
    truck = yard.network.arrivals("Truck", times=[0]).then_drive("Park", origin=at(30), destination=at(30), speed=1)
    truck.then_service("Gate", 1, servers=qs.steps({0: 0, 100: 1})).then_sink("Gone")
    result = yard.run(yard.carry(yard.boxes([0]), origin=10, destination=50))
    assert yard.times == [100 + 22]
    assert holds(result, loaded_time=40, held_up_time=82)


def test_discs_that_meet_head_on_are_a_standstill():
    yard = Yard("CollisionPlaneRoads", at=[at(0), at(50)])
    flow = yard.carry(yard.boxes([0, 0], [0, 50]), origin=at, destination=lambda start: at(50 - start))
    names = r"vehicle 0 of 'Fleet'> waits for <vehicle 1 of 'Fleet'> at \(26, 0\), which waits for <vehicle 0"
    with pytest.raises(qs.DeadlockError, match=rf"Standstill since 24 s: <{names}"):
        yard.run(flow, until="1h")


def test_an_idle_vehicle_in_the_way_is_a_warning_and_in_the_end_a_standstill():
    yard = Yard("CollisionPlaneRoads", tick=10, at=[at(0), at(30)])
    warning = yard.run(yard.carry(yard.boxes([0])), until=100).warnings[0]
    assert "waits for <vehicle 1 of 'Fleet'> at (30, 0)" in warning
    with pytest.raises(qs.DeadlockError, match="Nothing steers round"):
        yard.sim.run()


def test_a_truck_that_can_never_start_is_a_standstill():
    yard = Yard("CollisionPlaneRoads", tick=60)
    flow = yard.network.arrivals("Truck", times=[0]).then_drive("Road", origin=at(0), destination=at(30), speed=1)
    with pytest.raises(qs.DeadlockError, match="<item 0 in 'Road'> waits for <vehicle 0 of 'Fleet'>"):
        yard.run(flow)


def test_trucks_and_a_fleet_share_a_collision_graph():
    yard = Yard(qs.CollisionGraphRoads(qs.Graph.grid(6, 3, 10), **UNITS), at=[(0, 0), (0, 2)])
    flow = yard.network.arrivals("Trucks", times=[0, 0, 0]).then_drive("In", origin=(5, 1), destination=(1, 1), speed=2)
    flow = flow.then_queue("Stack").then_service("Collect", 20)
    flow.then_drive("Out", origin=(1, 1), destination=(5, 1), speed=2).then_sink("Gone")
    result = yard.run(yard.carry(yard.boxes([0] * 6), origin=(0, 1), destination=(4, 1), load=5, unload=5))
    assert (result["Gone"].entered, result["Done"].entered, result["Roads"].inside) == (3, 6, 2)
    for label in ("In", "Out"):
        spent = measures(result, label)
        assert 3 * result[label].time.mean == pytest.approx(spent["distance"] / 2 + spent["held_up_time"])
    spent = measures(result)
    assert spent["held_up_time"] > 0
    assert spent["loaded_time"] == pytest.approx(spent["loaded_distance"])
    assert 10 * result.edges()["passed"].sum() == pytest.approx(result.distance)
