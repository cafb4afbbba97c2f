"""Traffic control on small layouts, where the times can be worked out by hand. The gap is 5 m."""

from itertools import pairwise

import pytest

import quaysim as qs
from fleets.lanes import GAP, Site, graph_of


def corridor(siding=True):
    points = {"West": (0, 0), "Middle": (50, 0), "East": (100, 0), "Siding": (50, 10)}
    return graph_of(points, ["West", "Middle", "East"], *[["Middle", "Siding"]] * siding)


def two_ways(**edges):
    """From A to B it is 100 m by M, and 160 m by N and O."""
    points = {"P": (-10, 0), "Q": (0, -10), "A": (0, 0), "M": (50, 0), "B": (100, 0), "N": (0, 30), "O": (100, 30)}
    return graph_of(points, "PAMB", "QA", "ANOB", **edges)


def crane_loop(vehicles):
    """One-way: 100 m from the gate to the crane, 100 m on to the yard, and back by the parking places."""
    points = {"Gate": (0, 0), "Crane": (100, 0), "Yard": (100, 100), "Back": (0, 100)}
    homes = {f"P{number}": (-20 - number, 50) for number in range(vehicles)}
    paths = [["Gate", "Crane", "Yard", "Back", "Gate"], *(["Back", home, "Gate"] for home in homes)]
    return graph_of(points | homes, *paths, two_way=False), list(homes)


def measure(result, label, name):
    return result[label].measures[name].value


def test_a_vehicle_on_its_own_keeps_to_the_limits():
    graph = corridor()
    graph.change_edge("Middle", "East", speed_limit=2)
    site = Site(graph).haul("Fleet", ["West"], [(3, "Middle", "East")], speed=5, load=7, unload=11)
    site.sim.run(until=3 + 10 + 7 + 5)
    [vehicle] = site.fleets["Fleet"].vehicles
    assert (vehicle.position.edge, vehicle.position.offset) == (("Middle", "East"), pytest.approx(10))
    assert site.roads.odometer(vehicle) == pytest.approx((60, 15))
    assert site.roads.destination(vehicle).node == "East"
    assert site.roads.objects_on("Middle", "East") == site.roads.within((60, 0), 1) == [vehicle]
    result = site.run(every=100)
    assert site.times == [3 + 10 + 7 + 25 + 11]
    assert (measure(result, "Fleet", "distance"), measure(result, "Roads", "distance")) == (100, 100)
    assert (site.roads.is_occupied("East"), site.roads.is_occupied("West")) == (True, False)


def test_rounding_does_not_add_up():
    site = Site(qs.Graph.grid(300, 1, 7)).haul("Fleet", [(0, 0)], [(0, (0, 0), (299, 0))], speed=3)
    site.run(every=1000)
    assert site.done[0] == pytest.approx(299 * 7 / 3, abs=1e-6)


def test_two_vehicles_pass_each_other_at_a_siding():
    site = Site(corridor())
    site.haul("Up", ["West"], [(0, "West", "East")]).haul("Down", ["East"], [(0, "East", "West")])
    edges = site.run().edges()
    assert edges["passed"].sum() == 2 + 2 + 2
    # One turns off at 50 s and is clear at 55 s. The other, a gap short, crosses from then until 65 s.
    assert sorted(site.times) == [55 + GAP + 50, 65 + GAP + 50]


def test_an_idle_vehicle_is_moved_only_when_it_is_in_the_way():
    site = Site(corridor()).haul("Idle", ["Siding"], [(0, "Middle", "Middle")])
    site.haul("Busy", ["West"], [(100, "West", "East")])
    site.sim.run(until=99)
    assert site.node_of("Idle", 0) == "Middle"
    site.run(every=0.5)
    assert (site.times, site.node_of("Idle", 0)) == ([10, 200], "Siding")


def test_a_vehicle_backs_off_to_let_another_out_of_a_dead_end():
    site = Site(corridor()).haul("Idle", ["East"], []).haul("Busy", ["Middle"], [(0, "Middle", "East")])
    site.run()
    assert site.node_of("Idle", 0) in ("West", "Siding")


def test_a_long_dead_end_is_emptied_of_several_vehicles():
    wall = [(x, y) for x in range(3, 9) for y in (0, 2)]
    site = Site(qs.Graph.grid(9, 3, 5, blocked=wall)).haul("Idle", [(8, 1), (7, 1), (6, 1)], [])
    site.haul("Busy", [(5, 1)], [(0, (5, 1), (8, 1))]).run()
    assert site.node_of("Busy", 0) == (8, 1)


def test_vehicles_on_a_ring_with_no_parking_push_each_other_round():
    points = dict(enumerate([(0, 0), (10, 0), (20, 0), (30, 0), (30, 10), (20, 10), (10, 10), (0, 10)]))
    ring = graph_of(points, [*points, 0], two_way=False)
    jobs = [(0, number * 3 % 8, (number * 3 - 1) % 8) for number in range(20)]
    assert Site(ring).haul("Fleet", [0, 2, 3, 5, 6], jobs, load=qs.uniform(0, 9)).run()["Fleet done"].entered == 20


def test_a_truck_pushes_an_idle_vehicle_round_a_ring():
    ring = graph_of({"A": (0, 0), "B": (10, 0), "C": (10, 10)}, "ABCA", two_way=False)
    site = Site(ring).haul("Idle", ["C"], []).drive("Truck", [(0, "A", "C")])
    site.run()
    assert (site.times, site.node_of("Idle", 0)) == ([20], "A")


def test_vehicles_queue_a_gap_apart_for_a_crane():
    graph, homes = crane_loop(6)
    site = Site(graph).haul("Fleet", homes, [(0, "Crane", "Yard")] * 30, speed=5, load=100)
    site.sim.run(until=100)
    queue = sorted(vehicle.position.x for vehicle in site.fleets["Fleet"].vehicles)
    assert queue == pytest.approx([75, 80, 85, 90, 95, 100])
    result = site.run()
    # The crane is never short of a vehicle, and changing over takes two gaps at 5 m/s.
    times = sorted(site.times)
    assert [b - a for a, b in pairwise(times)] == pytest.approx([100 + 2] * 29, abs=1e-3)
    assert measure(result, "Fleet", "loaded_distance") == pytest.approx(30 * 100)
    lost = result.edges()["held_up_time"].sum()
    assert lost == pytest.approx(measure(result, "Fleet", "held_up_time"), abs=1e-3)


def test_a_fast_vehicle_follows_a_slow_one():
    road = graph_of({"A": (0, 0), "B": (100, 0)}, "AB", two_way=False)
    site = Site(road).drive("Slow", [(0, "A", "B")], speed=1).drive("Fast", [(40, "A", "B")], speed=5)
    site.sim.run(until=70)
    assert [truck.position.x for truck in site.roads.objects()] == pytest.approx([70, 70 - GAP])
    result = site.run()
    assert site.times == [100, 101]
    assert measure(result, "Fast", "held_up_time") == pytest.approx(101 - 40 - 20, abs=1e-4)


def test_trucks_come_on_in_order_when_there_is_room_and_vanish():
    road = graph_of({"A": (0, 0), "B": (20, 0)}, "AB", two_way=False)
    site = Site(road).drive("Trucks", [(0, "A", "B")] * 50, gate=30)
    site.sim.run(until=49)
    assert [truck.position.x for truck in site.roads.objects()] == pytest.approx([20, 15, 10, 5, 0])
    site.run()
    assert (site.times, site.roads.objects()) == ([20 + 30 * (number + 1) for number in range(50)], [])


def test_an_idle_vehicle_makes_room_for_a_truck_to_come_on():
    site = Site(corridor()).haul("Idle", ["Middle"], []).drive("Truck", [(0, "Middle", "East")])
    site.run()
    assert site.times == [GAP + 50]


def test_a_vehicle_drives_round_one_that_breaks_down():
    site = Site(two_ways()).haul("Sound", ["Q"], [(15, "Q", "B")])
    site.haul("Frail", ["P"], [(0, "P", "M")], breakdowns=qs.Breakdowns(every=18, repair=500))
    site.run()
    assert site.times[0] == 15 + 10 + 160


def test_a_long_stay_holds_up_nobody_who_has_another_way():
    site = Site(two_ways()).haul("Stays", ["P"], [(0, "A", "A")], load=5000)
    site.haul("Waits", ["Q"], [(0, "Q", "A")]).haul("Free", ["O"], [(500, "N", "M")])
    site.run(every=5)
    assert site.times[2] < 1000 < site.times[0]


def test_a_vehicle_takes_another_way_when_an_edge_closes_and_the_short_one_when_it_opens():
    for reopens, time in ((50, 170), (8, 110)):
        site = Site(two_ways()).haul("Fleet", ["P"], [(0, "P", "B")])
        site.sim.at(5, lambda site=site: site.roads.graph.remove_edge("M", "B"))
        site.sim.at(reopens, lambda site=site: site.roads.graph.add_edge("M", "B"))
        site.run()
        assert site.times == [time]


def test_a_line_of_vehicles_turns_back_from_a_closed_edge():
    site = Site(two_ways()).haul("First", ["P"], [(0, "P", "B")]).haul("Second", ["Q"], [(0, "Q", "B")])
    site.roads.graph.add_node("Bay", 50, -10)
    site.roads.graph.add_edge("M", "Bay", two_way=True)
    site.sim.at(40, lambda: site.roads.graph.remove_edge("M", "B"))
    edges = site.run().edges()
    assert edges.filter(start="O", end="B")["passed"].item() == 2


def test_an_edge_with_a_vehicle_inside_cannot_be_closed():
    site = Site(two_ways()).haul("Fleet", ["P"], [(0, "P", "B")])
    site.sim.run(until=30)
    with pytest.raises(qs.ModelError, match="while a FleetVehicle is inside"):
        site.roads.graph.remove_edge("A", "M")


@pytest.mark.parametrize("other_jobs", [[], [(0, "East", "West")]], ids=["idle", "oncoming"])
def test_a_single_lane_with_no_siding_is_reported(other_jobs):
    site = Site(corridor(siding=False))
    site.haul("Up", ["West"], [(0, "West", "East")]).haul("Down", ["East"], other_jobs)
    with pytest.raises(
        qs.DeadlockError, match=r"of 'Up'> at node 'West' cannot get to node 'East'.* of 'Down'> at node"
    ):
        site.sim.run()


def test_vehicles_behind_one_that_is_blocked_for_long_are_a_warning():
    site = Site(crane_loop(2)[0])
    fleet = site.sim.add_model(qs.Fleet("Fleet", at=["P0", "P1"], speed=5))
    boxes = site.network.stock("Boxes", 3).then_transport("Haul", fleet, origin="Crane", destination="Yard")
    boxes.then_service("Stack", "1d").then_sink("Done")
    assert not [text for text in site.sim.run(until="30min").warnings if "standstill" in text]
    [warning] = [text for text in site.sim.run(until="2h").warnings if "standstill" in text]
    assert "on the edge 'Crane' -> 'Yard'" in warning
    assert "at node 'Yard'" in warning


def test_a_place_inside_an_edge_is_refused():
    site = Site(corridor())
    site.haul("Fleet", [site.roads.point_on("West", "Middle", 20)], [])
    with pytest.raises(qs.ModelError, match="fleets stop only at nodes"):
        site.sim.run()


def test_a_map_needs_no_coordinates():
    graph = qs.Graph()
    for node in "ABCD":
        graph.add_node(node)
    graph.add_path("ABC", length=30, two_way=True)
    graph.add_edge("B", "D", length=30, two_way=True)
    site = Site(graph).haul("Fleet", "AC", [(0, "A", "C")])
    site.sim.run()
    assert site.node_of("Fleet", 1) == "D"
