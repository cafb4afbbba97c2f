"""Queries find the movers that coast, although the index lags behind them."""

import random

import pytest

import quaysim as qs
from roads.worlds import Script


def streets(length):
    graph = qs.Graph.grid(12, 12, cell_size=1)
    for edge in graph.edges[::7]:
        graph.change_edge(edge.start.id, edge.end.id, length=length)
    return qs.DynamicGraphRoads(graph, check_edits=False)


WORLDS = {
    "plane": lambda: qs.PlaneRoads(11, 11),
    "streets": lambda: streets(1),
    "short cuts": lambda: streets(0.2),
    "jumps": lambda: streets(0),
}


def answers(world, seed, by_index):
    """What is near some places, from the queries or else from every mover's position."""
    sim, rng, found = qs.Simulator(tick="20s"), random.Random(seed), []
    roads = sim.add_model(WORLDS[world]())

    def drive(mover):
        mover.drive_to(roads.random_position(mover.random), then=lambda: sim.after(1, lambda: drive(mover)))

    def look():
        here, radius = qs.Point(rng.uniform(0, 11), rng.uniform(0, 11)), rng.uniform(0.2, 1.5)
        if by_index:
            near, nearest = roads.within(here, radius), roads.nearest(here, 2)
        else:
            away = {mover: here.distance_to(qs.Point(*mover.position)) for mover in movers}
            near, nearest = [mover for mover in movers if away[mover] < radius], sorted(movers, key=away.get)[:2]
        found.append([movers.index(mover) for mover in near + nearest])
        rng.choice(movers).speed = rng.uniform(0, 150)

    def tick(lapse):
        lapse.consume(rng.uniform(0, 19))
        look()

    movers = [sim.register(qs.Mover(roads.random_position(sim.random("starts")), 40)) for _ in range(120)]
    for mover in movers:
        drive(mover)
    for _ in range(2):
        sim.register(Script(tick))
    for _ in range(100):
        sim.at(rng.uniform(0, 600), look)
    if world == "streets":
        sim.at(400, lambda: [roads.graph.change_edge((x, 5), (x + 1, 5), length=3) for x in range(11)])
    sim.run(until=600)
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("world", WORLDS)
def test_queries_agree_with_looking_at_every_mover(world, seed):
    assert answers(world, seed, by_index=True) == answers(world, seed, by_index=False)
