"""Who gets which job, where idle vehicles wait, and jobs that come from no network."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from fleets.lanes import Site, graph_of
from fleets.yards import KINDS, UNITS, Yard, at, holds


def items(yard):
    return [item for _, item in yard.done]


def test_the_most_urgent_job_goes_first_within_a_queue_and_between_transports():
    yard = Yard()
    yard.finish(yard.carry(yard.boxes([0, 1, 2, 3], [9, 5, 1, 3], "Imports"), "In", priority=int), "Stacked")
    yard.run(yard.carry(yard.boxes([4], [2], "Exports"), "Out", priority=int))
    assert items(yard) == [9, 1, 2, 3, 5]


@pytest.mark.parametrize(("assign", "end", "empty"), [(None, 500, 200), ("nearest_job", 300, 0)])
def test_nearest_job_gives_dual_cycling(assign, end, empty):
    yard = Yard(assign=assign)
    yard.finish(yard.carry(yard.boxes([0] * 3, "abc", "Imports"), "In", 0, 50), "Stacked")
    result = yard.run(yard.carry(yard.boxes([1] * 3, "xyz", "Exports"), "Out", 50, 0))
    assert yard.times[-1] == end
    assert holds(result, empty_time=empty)


def test_nearest_job_looks_along_a_queue_but_not_past_a_more_urgent_job():
    yard = Yard(assign="nearest_job")
    boxes = yard.network.stock("Boxes", [90, 10, 100, 30, 80])
    yard.run(yard.carry(boxes, origin=at, destination=at, priority=lambda x: x != 80))
    assert items(yard) == [80, 90, 100, 30, 10]


def test_with_vehicles_to_spare_a_job_takes_the_nearest():
    yard = Yard(assign="nearest_job", at=[at(0), at(100)])
    yard.run(yard.carry(yard.boxes([0]), origin=90, destination=80))
    assert yard.times == [20]


def test_a_rule_sees_every_change_and_may_leave_jobs_out():
    seen = []

    def in_pairs(jobs, vehicles):
        seen.append((yard.sim.now, [(job.item, job.waited) for job in jobs], [one.number for one in vehicles]))
        assert (jobs[0].origin.x, vehicles[0].time_to(jobs[0].origin)) == (10, 10)
        return zip(reversed(jobs), vehicles, strict=False) if len(jobs) > 1 else []

    yard = Yard(size=2, assign=in_pairs)
    yard.run(yard.carry(yard.boxes([0, 7], "ab"), origin=10))
    assert seen == [(0, [("a", 0)], [0, 1]), (7, [("a", 7), ("b", 0)], [0, 1])]
    assert yard.done == [(57, "b"), (57, "a")]


@pytest.mark.parametrize(
    "rule",
    [
        lambda jobs, vehicles: None,
        lambda jobs, vehicles: [(vehicles[0], jobs[0])],
        lambda jobs, vehicles: [(jobs[0], vehicle) for vehicle in vehicles],
    ],
)
def test_a_bad_answer_of_a_rule(rule):
    yard = Yard(size=2, assign=rule)
    with pytest.raises(qs.RunError, match=r"'Fleet'.*\(job, vehicle\) pairs"):
        yard.run(yard.carry(yard.boxes([0])))


def test_assign_needs_a_place_for_jobs_to_wait():
    yard = Yard(assign="nearest_job")
    with pytest.raises(qs.ModelError, match="nowhere to wait"):
        yard.run(yard.carry(yard.network.arrivals("Boxes", times=[0], when_blocked="lose").then_map("Label", str)))


def test_assign_leaves_nothing_to_dispatch():
    with pytest.raises(qs.ModelError, match="leave dispatch= out"):
        Yard(assign="nearest_job", dispatch="longest_idle")


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.booleans())
def test_the_nearest_of_many_is_the_one_that_a_scan_finds(seed, is_on_a_grid):
    rng = random.Random(seed)

    def anywhere():
        return rng.randrange(12), rng.randrange(12)

    def distance(a, b):
        return abs(a[0] - b[0]) + abs(a[1] - b[1]) if is_on_a_grid else math.dist(a, b)

    def roads():
        return qs.GraphRoads(qs.Graph.grid(12, 12, 1), **UNITS) if is_on_a_grid else qs.PlaneRoads(12, 12, **UNITS)

    places, origins = [anywhere() for _ in range(60)], [anywhere() for _ in range(40)]
    yard = Yard(roads(), at=places)
    yard.run(yard.carry(yard.boxes(range(0, 4000, 100), origins), origin=tuple, destination=tuple))
    for (time, origin), start in zip(yard.done, range(0, 4000, 100), strict=True):
        nearest = min(places, key=lambda place: round(distance(place, origin), 9))
        assert time - start == pytest.approx(distance(nearest, origin), abs=1e-5)
        places.remove(nearest)
        places.append(origin)

    yard, here = Yard(roads(), assign="nearest_job"), (0, 0)
    yard.run(yard.carry(yard.network.stock("Boxes", list(origins)), origin=tuple, destination=tuple))
    for origin in items(yard):
        assert distance(here, origin) == pytest.approx(min(distance(here, other) for other in origins))
        origins.remove(here := origin)
    assert not origins


def test_a_vehicle_that_has_been_slowed_is_passed_over():
    yard = Yard(at=[at(0), at(0), at(100)])
    yard.sim.at(50, lambda: setattr(yard.fleet.vehicles[0], "speed", 0.1))
    yard.run(yard.carry(yard.boxes([0, 100], [90, 10]), origin=at, destination=at))
    assert yard.times == [10, 110]


@pytest.mark.parametrize("kind", KINDS)
def test_an_idle_vehicle_drives_to_its_place_and_can_be_called_on_the_way(kind):
    yard = Yard(kind, when_idle=lambda vehicle: vehicle.home)
    yard.finish(yard.carry(yard.boxes([0, 70]), origin=10, destination=50))
    yard.sim.run(until=60)
    assert yard.fleet.vehicles[0].state == "parking"
    result = yard.sim.run()
    assert yard.times == pytest.approx([50, 70 + 20 + 40])
    assert holds(result, parking_time=20 + 50, distance=180, idle_time=0)


def test_a_vehicle_with_a_next_job_is_not_sent_to_wait():
    asked = []
    yard = Yard(when_idle=lambda vehicle: asked.append(yard.sim.now))
    result = yard.run(yard.carry(yard.boxes([0, 0])))
    assert (asked, holds(result, parking_time=0)) == ([150], True)


def test_a_vehicle_that_stands_in_a_queue_says_that_it_is_held_up():
    graph = graph_of({"A": (0, 0), "B": (10, 0), "Crane": (40, 0), "Out": (40, 20)}, ["A", "B", "Crane", "Out", "A"])
    site = Site(graph).haul("Fleet", "AB", [(0, "Crane", "Out")] * 2, load=100)
    site.sim.run(until=90)
    assert sorted(vehicle.state for vehicle in site.fleets["Fleet"].vehicles) == ["held up", "loading"]


@pytest.mark.parametrize("assign", [None, "nearest_job"])
def test_a_fleet_carries_with_no_network(assign):
    sim, done = qs.Simulator(), []
    sim.add_model(qs.PlaneRoads(100, 100, **UNITS))
    fleet = sim.add_model(qs.Fleet("Fleet", at=(0, 0), speed=1, assign=assign))

    def order(name, **terms):
        return fleet.carry((0, 0), (30, 40), item=name, load="5s", then=lambda: done.append((sim.now, name)), **terms)

    with pytest.raises(qs.RunError, match="once the run is on"):
        order("early")
    sim.at(0, lambda: sim.after(15, order("called off").cancel))
    sim.at(1, lambda: [order("late"), order("withdrawn").cancel(), order("urgent", priority=0)])
    figures = sim.run()["Fleet"]
    assert done == [(15 + 10 + 55, "urgent"), (80 + 50 + 55, "late")]
    assert (figures.left, figures.lost, figures.wait.max) == (2, 1, 79)


@pytest.mark.parametrize("kind", ["gate", "match"])
def test_waiting_for_something_else_is_no_wait_for_a_vehicle(kind):
    yard = Yard()
    boxes = yard.boxes([0])
    if kind == "gate":
        boxes = boxes.then_gate("Gate", qs.steps({0: False, 1000: True}))
    else:
        boxes = boxes.then_match("Cleared", yard.boxes([1000], label="Papers"), lambda box, _: box)
    result = yard.run(yard.carry(boxes))
    assert (yard.times, result["Fleet"].wait.max, holds(result, wait_for_vehicle=0)) == ([1050], 0, True)


def first_come(jobs, vehicles):
    return zip(jobs, vehicles, strict=False)


def behind(kind, yard):
    """Boxes that come to a transport in one way or another."""
    boxes = yard.network.arrivals("Boxes", times=[0, 5, 10, 300])
    if kind == "patience":
        return boxes.then_queue("Quay", patience=60)
    boxes = boxes.then_queue("Quay", policy="lifo" if kind == "stack" else "fifo")
    return {
        "stack": lambda: boxes,
        "gate": lambda: boxes.then_gate("Gate", qs.steps({0: True, 20: False, 200: True})),
        "crane": lambda: boxes.then_service("Crane", 3),
        "map": lambda: boxes.then_map("Label", str),
        "match": lambda: boxes.then_match("Cleared", yard.boxes([2, 2, 120, 120], label="Papers")),
        "transport": lambda: yard.carry(boxes, "First", 0, 10),
    }[kind]()


@pytest.mark.parametrize("assign", ["nearest_job", first_come])
@pytest.mark.parametrize("kind", ["patience", "stack", "gate", "crane", "map", "match", "transport"])
def test_with_nothing_to_choose_a_rule_changes_nothing(kind, assign):
    plain, ruled = Yard(), Yard(assign=assign)
    for yard in (plain, ruled):
        yard.run(yard.carry(behind(kind, yard)))
    assert ruled.times == plain.times != []


@pytest.mark.parametrize("assign", ["nearest_job", first_come])
def test_a_rule_keeps_to_the_room_in_a_subnetwork_and_serves_the_lanes_of_a_fork(assign):
    yard = Yard(size=3, assign=assign)
    lanes = yard.boxes([0] * 4).then_fork("Lanes", 2)
    carried = [
        lane.then_subnetwork(f"Crane {number}", lambda boxes: yard.carry(boxes, destination=0, load=10), 1)
        for number, lane in enumerate(lanes)
    ]
    yard.run(qs.join("Both", carried))
    assert yard.times == [10, 10, 20, 20]
