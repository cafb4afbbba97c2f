import math
import os
import random
import subprocess
import sys
from itertools import pairwise

import networkx as nx
import pytest

from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.routing import arcs
from quaysim.roads.routing import routes as routing
from quaysim.roads.routing.metrics import MEASURES
from quaysim.roads.routing.routes import NoRouteError

LENGTHS = {
    "real": lambda rng: rng.uniform(1, 100),
    "ties and zeros": lambda rng: rng.randrange(3),
    "all sizes": lambda rng: 10 ** rng.uniform(-9, 12),
}


@pytest.fixture(params=["plain", "scipy", "hierarchy"])
def method(request, monkeypatch):
    if request.param != "plain":
        monkeypatch.setattr(routing, "SMALL_GRAPH", 0)
        monkeypatch.setattr(arcs, "SEARCHES_PER_HIERARCHY", 2)
    if request.param == "scipy":
        monkeypatch.setattr(arcs, "has_extra", lambda name: False)
    if request.param == "hierarchy":
        pytest.importorskip("routingkit_cch")


def random_road(rng, length):
    return {
        "length": length(rng),
        "speed_limit": rng.choice([None, 3, 8, 20]),
        "free_flow_speed": rng.choice([None, 2, 10]),
    }


def cost(road, by, speed, is_top_speed):
    if by == "length":
        return road["length"]
    speeds = [road["speed_limit"], by == "free_flow" and road["free_flow_speed"], is_top_speed and speed]
    return road["length"] / min(filter(None, speeds), default=speed)


def check_a_route(graph, twin, rng):
    start, end = rng.choices(list(twin), k=2)
    by, speed, is_vehicle = rng.choice(MEASURES), rng.choice([1, 5, 30, rng.uniform(1, 30)]), rng.random() < 0.5

    def find():
        if is_vehicle:
            return [start, *(e.end.id for e in graph.route_edges(graph.vertex(start), graph.vertex(end), by, speed))]
        return graph.route(start, end, by, default_speed=speed).nodes

    if not nx.has_path(twin, start, end):
        with pytest.raises(NoRouteError, match=f"from {start} to {end}"):
            find()
        return
    nodes = find()
    best = nx.dijkstra_path_length(twin, start, end, lambda a, b, road: cost(road, by, speed, is_vehicle))
    assert (nodes[0], nodes[-1], len(nodes)) == (start, end, len(set(nodes)))
    found = sum(cost(twin[a][b], by, speed, is_vehicle) for a, b in pairwise(nodes))
    assert found == pytest.approx(best, rel=1e-7, abs=0)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("seed", range(4))
def test_routes_match_networkx_before_and_after_edits(lengths, seed):
    rng, graph, twin = random.Random(seed), Graph(), nx.DiGraph()
    closed = []

    def add_node(node):
        graph.add_node(node, *((rng.uniform(0, 1000), rng.uniform(0, 1000)) if seed % 2 else ()))
        twin.add_node(node)

    def set_road(start, end):
        road = random_road(rng, LENGTHS[lengths])
        (graph.change_edge if twin.has_edge(start, end) else graph.add_edge)(start, end, **road)
        twin.add_edge(start, end, **road)

    for node in range(30):
        add_node(node)
    for _ in range(90):
        set_road(*rng.sample(list(twin), 2))
    for step in range(40):
        for _ in range(8):
            check_a_route(graph, twin, rng)
        edit = rng.choice(["close", "close", "reopen", "change", "change", "add", "node"])
        if edit == "close":
            closed.append(rng.choice(list(twin.edges)))
            graph.remove_edge(*closed[-1])
            twin.remove_edge(*closed[-1])
        elif edit == "reopen" and closed and all(node in twin for node in closed[-1]):
            set_road(*closed.pop())
        elif edit == "change":
            set_road(*rng.choice(list(twin.edges)))
        elif edit == "add":
            set_road(*rng.sample(list(twin), 2))
        elif edit == "node":
            node = rng.choice(list(twin))
            graph.remove_node(node)
            twin.remove_node(node)
            add_node(100 + step)


def two_ways():
    graph = Graph()
    for node, x, y in [("a", 0, 0), ("b", 8, 0), ("ring", 4, 3)]:
        graph.add_node(node, x, y)
    graph.add_edge("a", "b", speed_limit=2)
    graph.add_path(["a", "ring", "b"], speed_limit=10, free_flow_speed=1)
    return graph


@pytest.mark.usefixtures("method")
def test_each_measure_has_its_own_route():
    graph = two_ways()
    routes = [graph.route("a", "b", by) for by in ("length", "time", "free_flow")]
    assert [(route.nodes, route.length, route.time) for route in routes] == [
        (["a", "b"], 8, 4),
        (["a", "ring", "b"], 10, 1),
        (["a", "b"], 8, 4),
    ]
    assert graph.route("a", "a") == routing.Route(["a"], 0, 0)


def test_time_needs_a_speed_for_every_edge():
    graph = two_ways()
    assert graph.route("a", "b", "time").time == 1
    graph.change_edge("a", "b", speed_limit=None)
    assert graph.route("a", "b").time is None
    assert graph.route("a", "b", "time", default_speed=16).time == 0.5
    with pytest.raises(ModelError, match=r"from 'a' to 'b' has none\. Pass default_speed"):
        graph.route("a", "b", "time")
    with pytest.raises(ModelError, match="Did you mean 'time'"):
        graph.route("a", "b", "times")


@pytest.mark.usefixtures("method")
def test_the_caller_may_use_up_a_list_of_edges():
    graph = two_ways()
    ends = graph.vertex("a"), graph.vertex("b")
    graph.route_edges(*ends).clear()
    assert graph.route_edges(*ends) == [graph.edge("a", "b")]


@pytest.mark.usefixtures("method")
def test_routes_follow_a_change_of_every_edge():
    graph = Graph.grid(12, 12)
    assert graph.route((0, 0), (11, 11)).length == 22
    for length in (0.5, 1e9, 1e-9):
        for edge in graph.edges:
            graph.change_edge(edge.start.id, edge.end.id, length=length * (1 if edge.start.id[0] == 5 else 2))
        # Down the cheap column, and one step out of it.
        assert graph.route((0, 0), (11, 11)).length == pytest.approx(length * (12 + 2 * 10), rel=1e-9, abs=0)


def test_a_fleet_of_many_speeds_prepares_few_metrics(monkeypatch):
    prepared, prepare = [], arcs.Weighting
    monkeypatch.setattr(arcs, "Weighting", lambda *arguments: prepared.append(1) or prepare(*arguments))
    graph = Graph.grid(15, 15, speed_limit=1)
    lengths = {len(graph.route_edges(graph.vertices[0], graph.vertices[-1], "time", 2 + n / 100)) for n in range(100)}
    assert lengths == {28}
    assert len(prepared) <= arcs.MOST_WEIGHTINGS


def test_ties_do_not_depend_on_earlier_routes():
    graph = Graph.grid(20, 20)
    first = graph.route((1, 2), (18, 15))
    for node in graph.nodes:
        graph.route((0, 0), node)
    assert graph.route((1, 2), (18, 15)) == first


def test_ties_are_broken_alike_in_every_process():
    script = """
import networkx as nx
from quaysim.roads.graphs.graph import Graph
for size in (5, 20):
    source = nx.relabel_nodes(nx.grid_2d_graph(size, size), str)
    nx.set_edge_attributes(source, 1, "length")
    print(Graph.from_networkx(source).route("(0, 0)", "(4, 4)").nodes)
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, timeout=60)
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("seed", range(5))
def test_parallel_edges_keep_every_best_route(seed):
    rng, source = random.Random(seed), nx.MultiDiGraph(nx.cycle_graph(4, nx.DiGraph))
    nx.set_edge_attributes(source, {edge: random_road(rng, LENGTHS["real"]) for edge in source.edges})
    for _ in range(60):
        source.add_edge(*rng.choices(range(4), k=2), **random_road(rng, LENGTHS["real"]))
    graph = Graph.from_networkx(source)
    for by in MEASURES:
        for speed in (0.5, 6, 50):

            def least(a, b, roads, by=by, speed=speed):
                return min(cost(road, by, speed, False) for road in roads.values())

            for start, (costs, _) in nx.all_pairs_dijkstra(source, weight=least):
                routes = {end: graph.route(start, end, by, default_speed=speed) for end in costs}
                found = {end: route.length if by == "length" else route.time for end, route in routes.items()}
                assert found == pytest.approx(costs)


def test_an_undirected_networkx_graph_is_two_way():
    source = nx.Graph([(1, 2)])
    nx.set_node_attributes(source, {1: (0, 0), 2: (1, 1)}, "pos")
    assert Graph.from_networkx(source).route(2, 1).length == math.sqrt(2)
