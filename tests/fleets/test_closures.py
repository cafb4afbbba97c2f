"""A vehicle that an edit of the graph cuts off waits until a road is opened."""

import pytest

import quaysim as qs
from fleets.lanes import Site, graph_of
from fleets.yards import Yard, at, holds

# On the first a vehicle stops where it is, and on the second at its next node.
DYNAMIC, CONTROLLED = "DynamicGraphRoads", "CollisionGraphRoads"
both_kinds = pytest.mark.parametrize("kind", [DYNAMIC, CONTROLLED])


def close(site, start, end, since, until=None):
    site.sim.at(since, lambda: site.roads.graph.remove_edge(start, end))
    if until is not None:
        site.sim.at(until, lambda: site.roads.graph.add_edge(start, end))


def closure_warnings(result):
    return [warning for warning in result.warnings if "no way on" in warning]


@pytest.mark.parametrize(
    ("kind", "since", "driven"),
    [(DYNAMIC, 2, 0), (CONTROLLED, 2, 0), (DYNAMIC, 18, 13), (CONTROLLED, 18, 20)],
)
def test_a_vehicle_waits_for_the_road_to_reopen(kind, since, driven):
    yard = Yard(kind)
    close(yard, at(30), at(40), since, 100)
    result = yard.run(yard.carry(yard.boxes([0]), load=5))
    assert yard.times == [100 + 50 - driven]
    assert holds(result, held_up_time=100 - 5 - driven, loaded_time=50, distance=50)
    assert result.edges()["passed"].sum() == 5
    assert not closure_warnings(result)


@both_kinds
def test_an_item_that_drives_waits_too(kind):
    yard = Yard(kind, at=at(100))
    close(yard, at(30), at(40), 1, 100)
    result = yard.run(yard.boxes([10]).then_drive("Drive", origin=at(0), destination=at(50), speed=1))
    assert yard.times == [150]
    assert holds(result, "Drive", held_up_time=90, distance=50)


@pytest.mark.parametrize(
    ("kind", "reopens", "held_up"), [(DYNAMIC, 70, 0), (CONTROLLED, 70, 0), (DYNAMIC, 115, 10), (CONTROLLED, 115, 5)]
)
def test_a_closure_during_a_repair(kind, reopens, held_up):
    yard = Yard(kind, breakdowns=qs.Breakdowns(every=35, repair=70))
    close(yard, at(40), at(50), 50, reopens)
    result = yard.run(yard.carry(yard.boxes([0]), destination=50), until=400)
    assert yard.times == [50 + 70 + held_up]
    assert holds(result, held_up_time=held_up, loaded_time=50)


@both_kinds
def test_a_vehicle_that_is_cut_off_for_good_is_named(kind):
    yard = Yard(kind)
    close(yard, at(30), at(40), 5)
    [warning] = closure_warnings(yard.run(yard.carry(yard.boxes([0]))))
    assert "<vehicle 0 of 'Fleet'>" in warning
    assert ("5 along (0, 0)" if kind == DYNAMIC else "node (10, 0)") in warning


@pytest.mark.parametrize("reopens", [200, None])
def test_a_queue_waits_inside_an_edge_that_has_become_a_dead_end(reopens):
    points = {"P": (-10, 0), "Q": (0, -10), "A": (0, 0), "M": (50, 0), "B": (100, 0), "C": (50, 40)}
    site = Site(graph_of(points, "PAMBC", "QA", "CP", "CQ", two_way=False))
    site.haul("First", ["P"], [(0, "P", "B")]).haul("Second", ["Q"], [(0, "Q", "B")])
    close(site, "M", "B", 40, reopens)
    if reopens:
        assert not closure_warnings(site.run())
        assert site.times[0] == 200 + 50
    else:
        [warning] = closure_warnings(site.sim.run())
        assert "of 'Second'> on the edge 'A' -> 'M'" in warning


@both_kinds
def test_a_destination_may_be_removed_and_added_again(kind):
    yard = Yard(kind)

    def rebuild():
        yard.roads.graph.add_node(at(100), 100, 0)
        yard.roads.graph.add_edge(at(90), at(100), two_way=True)

    yard.sim.at(2, lambda: yard.roads.graph.remove_node(at(100)))
    yard.sim.at(50, rebuild)
    yard.run(yard.carry(yard.boxes([0, 0]), destination=100, load=5))
    assert yard.times == [150, 150 + 100 + 5 + 100]
