"""On random layouts with parking places, every job is finished and no vehicles overlap or jump."""

import math
import random

import networkx as nx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import quaysim as qs
from fleets.lanes import LENGTH, Site

seeds = st.integers(0, 2**32)


class Layout:
    """Through routes on which every node can be reached from every other, with parking places beside them.

    It has a backbone, which is a one-way loop or a tree of single lanes, and some shortcuts that may be closed.
    """

    def __init__(self, rng, vehicles, must_loop=False):
        self.rng, self.graph = rng, qs.Graph()
        # From edges that are shorter than the gap to those that hold a queue.
        self.cell = rng.choice([LENGTH, 5, 7, 10, 15, 22])
        self.cells = rng.sample([(x, y) for x in range(5) for y in range(5)], 25)
        self.nodes = [self._add_node(number) for number in range(rng.randint(3, 10))]
        is_loop = rng.random() < 0.5 or must_loop
        for node in self.nodes if is_loop else self.nodes[1:]:
            self._join(node, (node + 1) % len(self.nodes) if is_loop else rng.randrange(node), not is_loop)
        self.shortcuts = []
        for _ in range(rng.randint(0, 5)):
            a, b = rng.sample(self.nodes, 2)
            if not (self.graph.has_edge(a, b) or self.graph.has_edge(b, a)):
                self.shortcuts.append((a, b, rng.random() < 0.5))
                self._join(*self.shortcuts[-1])
        self.homes = [self._add_node(f"P{number}") for number in range(vehicles)]
        for home in self.homes:
            self._join(home, rng.choice(self.nodes), True)

    def jobs(self, count):
        places = self.rng.sample(self.nodes, self.rng.randint(2, len(self.nodes)))
        times = sorted(self.rng.choice([0, self.rng.uniform(0, 300)]) for _ in range(count))
        return [(time, self.rng.choice(places), self.rng.choice(places)) for time in times]

    def _add_node(self, node):
        x, y = self.cells.pop()
        self.graph.add_node(node, x * self.cell, y * self.cell)
        return node

    def _join(self, a, b, two_way):
        self.graph.add_edge(a, b, two_way=two_way, speed_limit=self.rng.choice([None, None, 1, 3]))


def edit_now_and_then(site, layout):
    graph, rng = site.roads.graph, layout.rng

    def edit():
        if layout.shortcuts and rng.random() < 0.8:
            a, b, two_way = rng.choice(layout.shortcuts)
            (graph.remove_edge if graph.has_edge(a, b) else graph.add_edge)(a, b, two_way=two_way)
        else:
            a = rng.choice(layout.nodes)
            b = (a + 1) % len(layout.nodes)
            graph.change_edge(a, b, speed_limit=rng.choice([None, 1, 2]))
            if not site.roads.objects_on(a, b):
                graph.change_edge(a, b, length=math.dist(graph.point(a), graph.point(b)) * rng.choice([1, 2]))
        site.sim.after(rng.uniform(1, 40), edit)

    site.sim.after(rng.uniform(1, 40), edit)


def close_now_and_then(site, rng):
    """Any edge at all, for a while."""
    graph = site.roads.graph

    def close():
        edge = rng.choice(list(graph.edges))
        ends = edge.start.id, edge.end.id
        if not site.roads.objects_on(*ends):
            graph.remove_edge(*ends)
            site.sim.after(rng.uniform(1, 80), lambda: graph.add_edge(*ends))
        site.sim.after(rng.uniform(1, 150), close)

    site.sim.after(rng.uniform(1, 40), close)


def random_site(seed, is_random=False, breaks=False, edits=False, trucks=False, closures=False):
    rng = random.Random(seed)
    # On a tree, closing a shortcut can leave two vehicles face to face in a dead end.
    layout = Layout(rng, rng.randint(2, 9), must_loop=edits)
    site = Site(layout.graph, seed, check_edits=False)
    handling = qs.exponential(mean=rng.choice([2, 30])) if is_random else rng.choice([0, 10])
    split = rng.randint(1, len(layout.homes))
    for label, homes in (("Fast", layout.homes[:split]), ("Slow", layout.homes[split:])):
        by = rng.choice(["busy", "clock"])
        wear = qs.Breakdowns(every=qs.exponential(mean=100), repair=qs.exponential(mean=20), by=by)
        fleet = {"speed": 5 if label == "Fast" else 2, "breakdowns": wear if breaks else None}
        if homes:
            site.haul(label, homes, layout.jobs(10), load=handling, unload=handling, **fleet)
    if trucks:
        site.drive("Trucks", layout.jobs(8), speed=qs.uniform(1, 5), gate=handling)
    if edits:
        edit_now_and_then(site, layout)
    if closures:
        close_now_and_then(site, rng)
    return site, layout


@pytest.mark.parametrize(
    "upsets",
    [
        "",
        "is_random",
        "is_random breaks",
        "is_random trucks",
        "edits",
        "is_random breaks edits trucks",
    ],
)
@settings(max_examples=15)
@given(seed=seeds)
def test_every_job_is_finished(upsets, seed):
    site, _ = random_site(seed, **dict.fromkeys(upsets.split(), True))
    assert site.run(until=100_000, every=0.9)["Fast done"].entered == 10


@pytest.mark.parametrize("upsets", ["closures", "closures is_random breaks trucks"])
@settings(max_examples=15)
@given(seed=seeds)
@example(seed=291)
def test_closures_are_waited_out(upsets, seed):
    site, _ = random_site(seed, **dict.fromkeys(upsets.split(), True))
    assert site.run(until=100_000, every=0.9)["Fast done"].entered == 10


def cut_in_two(seed, closed_for):
    """A crowded strip of single lanes, all of which are closed at one place, whoever is inside."""
    rng = random.Random(seed)
    length, width = rng.randint(3, 6), rng.choice([1, 1, 2])
    graph = qs.Graph.grid(length, width, cell_size=rng.choice([10, 30, 60]))
    cells, homes = [(x, y) for x in range(length) for y in range(width)], []
    for number in range(rng.randint(2, 10)):
        cell = rng.choice(cells)
        homes.append(f"P{number}")
        graph.add_node(homes[-1], graph.point(cell).x + number, graph.point(cell).y + 4)
        graph.add_edge(homes[-1], cell, two_way=True)
    site = Site(graph, check_edits=False)
    site.haul("Fleet", homes, [(0, *rng.sample(cells, 2)) for _ in range(20)], speed=2, load=5)
    x, time, roads = rng.randrange(length - 1), rng.randint(10, 100), site.roads.graph
    edges = [((x, y), (x + 1, y)) for y in range(width)]
    site.sim.at(time, lambda: [roads.remove_edge(*edge, two_way=True) for edge in edges])
    if closed_for is not None:
        site.sim.at(time + closed_for, lambda: [roads.add_edge(*edge, two_way=True) for edge in edges])
    return site, edges, time


@settings(max_examples=15)
@given(seed=seeds)
@example(seed=14)
@example(seed=54)
@example(seed=253)
def test_a_fleet_recovers_when_its_roads_reopen(seed):
    site, edges, time = cut_in_two(seed, closed_for=200)
    closed = {*edges, *(edge[::-1] for edge in edges)}
    site.sim.run(until=time)
    # One that has just set out is still shown on the node.
    was = {vehicle: vehicle.position.edge or vehicle.position.node for vehicle in site.fleets["Fleet"].vehicles}
    for second in range(time + 1, time + 200, 3):
        site.sim.model(qs.TimeModel).run(second)
        for vehicle, place in was.items():
            edge = vehicle.position.edge
            assert edge not in closed or place in (edge, edge[0])
    assert site.run(until=100_000, every=2.1)["Fleet done"].entered == 20


@pytest.mark.parametrize("seed", [14, 54, 253])
def test_a_closure_that_never_ends_lets_the_run_end_with_a_warning(seed):
    result = cut_in_two(seed, closed_for=None)[0].sim.run()
    assert any("edits of the graph leave no way on" in warning for warning in result.warnings)


@settings(max_examples=15)
@given(seed=seeds)
def test_looking_changes_nothing(seed):
    watched, unwatched = (random_site(seed, is_random=True, breaks=True)[0] for _ in range(2))
    watched.run(until=100_000, every=7)
    unwatched.sim.run(until=watched.sim.now)
    assert unwatched.done == watched.done


@settings(max_examples=30)
@given(seed=seeds)
def test_a_vehicle_on_its_own_takes_the_fastest_way(seed):
    layout = Layout(random.Random(seed), 1)
    stops = ["P0", *(layout.rng.choice(layout.nodes) for _ in range(6))]
    site = Site(layout.graph).haul("Fleet", ["P0"], [(0, *stops[i : i + 2]) for i in (1, 3, 5)], speed=2)
    result = site.run(every=50)
    times = nx.DiGraph((e.start.id, e.end.id, {"weight": e.length / min(2, e.speed_limit)}) for e in layout.graph.edges)
    least = sum(nx.dijkstra_path_length(times, *stops[i : i + 2]) for i in range(6))
    assert site.times[-1] == pytest.approx(least, abs=1e-3)
    assert result["Fleet"].measures["held_up_time"].value == 0


def test_fifty_vehicles_share_the_single_lane_aisles_of_a_large_map(shared):
    floor = qs.read_graph(shared / "data" / "maps" / "warehouse-10-20-10-2-1.map", cell_size=5.5)
    rng, cells = random.Random(1), floor.nodes
    jobs = [(0, *rng.sample(cells, 2)) for _ in range(150)]
    site = Site(floor).haul("Fleet", rng.sample(cells, 50), jobs, speed=5.5, load=qs.exponential(mean=10))
    measures = site.run(every=0.9)["Fleet"].measures
    shortest = sum(floor.route(origin, destination).length for _, origin, destination in jobs)
    assert shortest <= measures["loaded_distance"].value <= 1.25 * shortest
