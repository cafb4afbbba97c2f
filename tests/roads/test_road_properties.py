"""What holds for any speeds, tick lengths and positions."""

import math
from contextlib import suppress
from itertools import combinations, pairwise, permutations

import networkx as nx
import numpy as np
import pytest

import quaysim as qs
from roads import worlds
from roads.worlds import FREE_MODELS, METRES, Cruiser, Script, Steered, crowd, on_graph, one_way_grid, outcome, xy
from uncompiled import printed_uncompiled


@pytest.mark.parametrize("seed", range(25))
def test_discs_keep_their_distance(seed):
    sim, roads = crowd(seed, qs.CollisionPlaneRoads, movers=12)
    for _ in range(30):
        sim.step()
        assert min(math.dist(xy(a), xy(b)) for a, b in combinations(roads.objects(), 2)) > 3 - 1e-6


@pytest.mark.parametrize("seed", range(25))
def test_no_disc_sweeps_through_another(seed):
    rng = np.random.default_rng(seed)
    _, roads = crowd(seed, qs.CollisionPlaneRoads, movers=12)
    for mover in rng.choice(roads.objects(), 60):
        start = np.array(xy(mover))
        roads.move_to(mover, roads.random_position(rng), worlds.lapse(10 ** rng.uniform(-2, 3)))
        way = xy(mover) - start
        for other in (np.array(xy(other)) for other in roads.objects() if other is not mover):
            share = np.clip((other - start) @ way / (way @ way or 1), 0, 1)
            assert math.dist(start + share * way, other) > 3 - 1e-6


def distance_along(lengths, graph, a, b):
    if a.edge is not None and a.edge == b.edge and a.offset <= b.offset:
        return b.offset - a.offset
    exit_node, rest = (a.node, 0) if a.edge is None else (a.edge[1], graph.edge(*a.edge).length - a.offset)
    return rest + lengths[exit_node][b.node if b.edge is None else b.edge[0]] + b.offset


@pytest.mark.parametrize("seed", range(40))
def test_vehicles_keep_their_distance_along_edges(seed):
    sim, roads = crowd(seed, qs.CollisionGraphRoads, movers=9)
    reference = nx.DiGraph([(edge.start.id, edge.end.id, {"weight": edge.length}) for edge in roads.graph.edges])
    lengths = dict(nx.all_pairs_dijkstra_path_length(reference))

    def pairs():
        return permutations([mover.position for mover in roads.objects()], 2)

    # Two vehicles may stand on the two ends of an edge that is shorter than the gap.
    least = min(2.25, *(edge.length for edge in roads.graph.edges))
    with suppress(qs.DeadlockError):
        for _ in range(40):
            sim.step()
            assert min(distance_along(lengths, roads.graph, a, b) for a, b in pairs()) > least - 1e-6


@pytest.mark.parametrize("model", FREE_MODELS)
@pytest.mark.parametrize("seed", range(8))
def test_a_trip_takes_the_same_time_at_any_tick_length(model, seed):
    rng = np.random.default_rng(seed)
    graph, speed, end = one_way_grid(rng), rng.uniform(2, 40), (3, 2)
    edges = [graph.edge(a, b) for a, b in pairwise(graph.route((0, 0), end).nodes)]
    on_the_graph = sum(edge.length / min(speed, edge.speed_limit) for edge in edges)
    expected = math.hypot(*end) / speed if model is qs.PlaneRoads else on_the_graph
    for tick in (0.013, 0.25, 1, 77):
        sim = qs.Simulator(tick=tick)
        sim.add_model(model(**METRES) if model is qs.PlaneRoads else model(graph, **METRES))
        steered, driven = (sim.register(Steered((0, 0), speed)) for _ in range(2))
        steered.goal = end
        driven.drive_to(end, then=lambda sim=sim, driven=driven: setattr(driven, "arrival", sim.now))
        sim.run(until=expected + 1)
        assert (steered.arrival, driven.arrival) == pytest.approx((expected, expected), abs=1e-6, rel=0)


SPREADS = {
    "even": lambda rng: rng.uniform(0, 1000, 2),
    "clumped": lambda rng: rng.choice([10, 500, 990], 2) + rng.normal(0, 1e-3, 2),
    "on a few spots": lambda rng: rng.integers(3, size=2),
    "on a line": lambda rng: (rng.uniform(0, 1000), 7),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("seed", range(3))
def test_neighbour_queries_agree_with_brute_force(spread, seed):
    rng, sim, present = np.random.default_rng(seed), qs.Simulator(), []
    roads = sim.add_model(qs.PlaneRoads(1000, 1000, **METRES))

    def draw():
        return tuple(map(float, SPREADS[spread](rng)))

    for turn in range(60):
        present += [sim.register(qs.Mover(draw(), 50)) for _ in range(8 if turn < 30 else 0)]
        for _ in range(2 if turn < 30 else 5):
            sim.unregister(present.pop(rng.integers(len(present))))
        present[rng.integers(len(present))].drive_to(draw())
        sim.run(until=turn)
        centre, corner, radius, count = draw(), draw(), 10 ** rng.uniform(-3, 3), int(rng.integers(12))
        away = {one: qs.Point(*centre).distance_to(one.position) for one in present}
        (left, right), (bottom, top) = map(sorted, zip(centre, corner, strict=True))
        boxed = [one for one in present if left <= one.position.x <= right and bottom <= one.position.y <= top]
        assert roads.within(centre, radius) == [one for one in present if away[one] < radius]
        assert roads.nearest(centre, count) == sorted(present, key=away.get)[:count]
        assert roads.in_rectangle(centre, corner) == boxed


def test_nearest_alone_comes_to_look_at_few_objects():
    rng, sim, looked_at = np.random.default_rng(0), qs.Simulator(), []
    roads = sim.add_model(qs.PlaneRoads())
    for _ in range(2000):
        sim.register(qs.RoadUser(roads.random_position(rng)))
    for _ in range(20):
        looked_at.clear()
        roads.nearest(roads.random_position(rng), where=lambda one: looked_at.append(one) or True)
    assert len(looked_at) < 50


@pytest.mark.parametrize("seed", range(30))
def test_cutting_a_run_into_pieces_changes_nothing(seed):
    assert outcome(seed, stops=sorted(np.random.default_rng(seed).uniform(0, 30, 12))) == outcome(seed)


@pytest.mark.parametrize("seed", range(20))
def test_watching_trips_through_edits_changes_nothing(seed):
    def run(is_watched):
        rng = np.random.default_rng(seed)
        sim, roads = on_graph(qs.DynamicGraphRoads, one_way_grid(rng), check_edits=False, route_by="time")
        cars = [sim.register(Cruiser((0, 0), 9)) for _ in range(3)]
        for car in cars:
            car.set_off()

        def meddle():
            edge = roads.graph.random_edge(rng)
            roads.graph.change_edge(edge.start.id, edge.end.id, speed_limit=rng.uniform(1, 9))
            cars[rng.integers(3)].speed = rng.uniform(1, 20)
            sim.after(rng.exponential(4), meddle)

        meddle()
        if is_watched:
            sim.register(Script(*[lambda lapse: worlds.state(roads)] * 2))
        sim.run(until=60)
        return worlds.state(roads)

    assert run(is_watched=True) == run(is_watched=False)


@pytest.mark.skipif(not qs.compiled, reason="there is no compiled engine to compare with")
def test_compiled_and_uncompiled_runs_are_identical():
    count = 60
    assert printed_uncompiled(worlds.__file__, count) == {
        "compiled": False,
        "outcomes": [outcome(seed) for seed in range(count)],
    }
