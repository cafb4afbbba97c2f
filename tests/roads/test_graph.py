import copy
import math
import pickle
from collections import Counter

import numpy as np
import pytest

from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.roads.graphs.edits import EdgeAdded, EdgeChanged, EdgeRemoved
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.units import metres_in, metres_per_second_in


def corner(**units):
    graph = Graph(**units)
    graph.add_node("a", 0, 0)
    graph.add_node("b", 3, 4)
    graph.add_node("c", 3, -1)
    graph.add_edge("a", "b", speed_limit=36, lanes=2)
    graph.add_edge("b", "c", two_way=True)
    return graph


def contents(graph):
    edges = [(e.start.id, e.end.id, e.length, e.speed_limit, e.free_flow_speed, e.attributes) for e in graph.edges]
    return [(vertex.id, vertex.point) for vertex in graph.vertices], copy.deepcopy(edges)


def test_points_are_values():
    point = Point(3.0, 4.0)
    assert tuple(point) == (3, 4)
    assert point.distance_to(Point(0.0, 0.0)) == 5
    assert {point, as_point((3, 4)), as_point(np.array([3, 4])), pickle.loads(pickle.dumps(point))} == {point}
    assert point != (3.0, 4.0)
    assert point != Point(3.0, math.nextafter(4, 5))
    assert repr(copy.deepcopy(point)) == "Point(3.0, 4.0)"


@pytest.mark.parametrize(
    "value", [None, "12", b"12", (1,), (1, 2, 3), ("1", "2"), (True, 1), {1, 2}, (math.nan, 0), Point(math.inf, 0.0)]
)
def test_what_is_no_point_is_refused(value):
    with pytest.raises(ModelError, match="finite numbers"):
        as_point(value)


def test_units():
    assert [metres_in(unit) for unit in ("km", "Miles", "feet", "nautical miles")] == [1000, 1609.344, 0.3048, 1852]
    speeds = [metres_per_second_in(unit) for unit in ("km/h", "mph", "knots", "feet per minute")]
    assert speeds == pytest.approx([1 / 3.6, 0.44704, 1852 / 3600, 0.00508])
    with pytest.raises(ModelError, match="Did you mean 'metres'"):
        metres_in("metrs")
    with pytest.raises(ModelError, match="not a unit of speed"):
        metres_per_second_in("km")


def test_looking_things_up():
    graph = corner()
    assert (graph.edge("a", "b").length, graph.edge("a", "b").attributes) == (5, {"lanes": 2})
    assert (graph.neighbours("b"), graph.neighbours("b", incoming=True)) == (["c"], ["a", "c"])
    assert graph.bounds() == (Point(0, -1), Point(3, 4))
    assert graph.vertex_at(Point(3, 4)) is graph.vertex("b")
    assert graph.vertex_at(Point(1, 1)) is None
    assert (graph.has_edge("a", "b"), graph.has_edge("b", "a"), graph.has_edge("a", [])) == (True, False, False)


def test_random_choices_are_even():
    graph, rng = corner(), np.random.default_rng(1)
    for choose in (graph.random_node, graph.random_edge):
        assert list(Counter(choose(rng) for _ in range(3000)).values()) == pytest.approx([1000] * 3, abs=100)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda graph: graph.add_node("a", 1, 1), "already has a node 'a'"),
        (lambda graph: graph.add_node("d", 1), "Node 'd'"),
        (lambda graph: graph.add_node([], 1, 1), "hashable"),
        (lambda graph: graph.add_edge("a", "a"), "to itself"),
        (lambda graph: graph.add_edge("a", "z"), "no node 'z'"),
        (lambda graph: graph.add_edge("b", "a", two_way=True), "already an edge from 'a' to 'b'"),
        (lambda graph: graph.add_edge("a", "c", length=-1), "from 'a' to 'c': length"),
        (lambda graph: graph.add_edge("a", "c", speed_limit=0), "speed_limit"),
        (lambda graph: graph.add_path(["c", "a", "b"]), "already an edge"),
        (lambda graph: graph.add_path(["c", "a", "c"], two_way=True), "already an edge"),
        (lambda graph: graph.change_edge("a", "b", length=1, two_way=True), "no edge from 'b' to 'a'"),
        (lambda graph: graph.change_edge("a", "b", length=1, speed_limit=math.nan), "speed_limit"),
        (lambda graph: graph.remove_edge("a", "b", two_way=True), "one the other way"),
        (lambda graph: graph.merge(corner()), "already an edge"),
    ],
)
def test_a_refused_call_changes_nothing(edit, message):
    graph = corner()
    before = contents(graph), graph.version
    with pytest.raises((ModelError, UnknownNameError), match=message):
        edit(graph)
    assert (contents(graph), graph.version) == before


def test_a_changed_edge_is_the_same_edge_and_keeps_what_is_not_named():
    graph = corner()
    edge = graph.edge("a", "b")
    graph.change_edge("a", "b", length=9, surface="gravel")
    assert (edge.length, edge.speed_limit, edge.attributes) == (9, 36, {"lanes": 2, "surface": "gravel"})
    graph.change_edge("a", "b", length=None, speed_limit=None)
    assert (edge.length, edge.speed_limit) == (5, math.inf)


def test_a_removed_node_takes_its_edges_and_its_index_with_it():
    graph = corner()
    vertex, edge = graph.vertex("c"), graph.edge("b", "c")
    graph.remove_node("c")
    assert (vertex.is_removed, edge.is_removed, len(graph.edges)) == (True, True, 1)
    assert graph.vertex_at(Point(3, -1)) is None
    graph.add_node("c", 3, -1)
    assert [vertex.index for vertex in graph.vertices] == [0, 1, 3]


def test_events_follow_the_whole_edit():
    graph, seen = corner(), []
    graph.events.subscribe(lambda event: seen.append((type(event), event.start, event.end, len(graph.edges))))
    graph.add_edge("a", "c")
    graph.change_edge("a", "c", length=1)
    graph.remove_edge("b", "c", two_way=True)
    assert seen == [
        (EdgeAdded, "a", "c", 4),
        (EdgeChanged, "a", "c", 4),
        (EdgeRemoved, "b", "c", 2),
        (EdgeRemoved, "c", "b", 2),
    ]


def test_guards_see_every_step_before_anything_changes():
    graph, seen = corner(), []
    before = contents(graph)

    def guard(edit):
        seen.append((edit.kind, edit.start.id, edit.end.id, edit.removed))
        if edit.start.id == "c":
            raise ModelError("occupied")

    graph.guards.append(guard)
    with pytest.raises(ModelError, match="occupied"):
        graph.remove_node("b")
    steps = [("remove_node", "b", "b"), ("remove", "b", "c"), ("remove", "a", "b"), ("remove", "c", "b")]
    assert seen == [(*step, set(graph.edges)) for step in steps]
    with pytest.raises(ModelError, match="occupied"):
        graph.change_edge("b", "c", length=1, two_way=True)
    with pytest.raises(ModelError, match="occupied"):
        graph.add_edge("a", "c", two_way=True)
    assert contents(graph) == before


def test_merging_joins_at_shared_nodes_and_converts_units():
    graph, spur = corner(distance_unit="m"), Graph(distance_unit="km")
    spur.add_node("a", 0, 0)
    spur.add_node("far", 2, 0)
    spur.add_edge("far", "a")
    graph.merge(spur)
    assert graph.route("far", "c").length == 2010
    moved = Graph()
    moved.add_node("a", 1, 1)
    with pytest.raises(ModelError, match="Node 'a' is at"):
        graph.merge(moved)


def test_a_frozen_copy_is_apart_and_refuses_edits():
    graph = corner()
    frozen = graph.frozen()
    graph.remove_node("b")
    assert contents(frozen) == contents(corner())
    assert frozen.frozen() is frozen
    with pytest.raises(ModelError, match="frozen"):
        frozen.remove_edge("a", "b")


def test_only_declared_units_are_converted():
    plain, declared = corner(), corner(distance_unit="km", speed_unit="km/h")
    assert plain.in_units("m", "m/s") is plain
    assert declared.in_units("kilometres", "kph") is declared
    converted = declared.in_units("m", "m/s")
    assert converted.point("b") == Point(3000, 4000)
    assert converted.edge("a", "b").speed_limit == pytest.approx(10)
    assert [graph.route("a", "b").time for graph in (declared, converted)] == pytest.approx([500, 500])


def test_a_long_graph_can_be_pickled():
    graph = Graph.grid(3000, 1).frozen()
    twin = pickle.loads(pickle.dumps(graph))
    assert (contents(twin), twin.is_frozen) == (contents(graph), True)


def test_a_grid_does_not_cut_corners():
    assert Graph.grid(4, 3, 2).route((0, 0), (3, 2)).length == 10
    assert Graph.grid(3, 3, diagonal=True).route((0, 0), (2, 2)).length == pytest.approx(2 * math.sqrt(2))
    assert Graph.grid(3, 3, diagonal=True, blocked=[(1, 1)]).route((0, 0), (2, 2)).length == 4
    with pytest.raises(ModelError, match=r"blocked cell \(3, 0\)"):
        Graph.grid(3, 3, blocked=[(3, 0)])


def test_without_coordinates_only_routes_work():
    graph = Graph()
    graph.add_node(1)
    graph.add_node(2)
    with pytest.raises(ModelError, match="needs a length"):
        graph.add_edge(1, 2)
    graph.add_edge(1, 2, length=7)
    assert graph.route(1, 2).length == 7
    with pytest.raises(ModelError, match="Node 1 has no coordinates"):
        graph.bounds()
    with pytest.raises(UnknownNameError, match="Did you mean 2"):
        graph.route(1, "2")
