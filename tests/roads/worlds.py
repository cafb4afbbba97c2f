"""Small worlds in metres and seconds, for the tests of the road models. As a script, it prints random runs."""

import json
import sys

import numpy as np

import quaysim as qs

METRES = {"distance_unit": "m", "speed_unit": "m/s"}
PLANES = [qs.PlaneRoads, qs.CollisionPlaneRoads]
GRAPHS = [qs.GraphRoads, qs.DynamicGraphRoads, qs.CollisionGraphRoads]
MODELS = PLANES + GRAPHS
FREE_MODELS = [qs.PlaneRoads, qs.GraphRoads, qs.DynamicGraphRoads]
A, B, C, D = (0, 0), (30, 0), (100, 0), (100, 50)


def graph_of(points, *paths, **edge):
    graph = qs.Graph()
    for node, point in points.items():
        graph.add_node(node, *point)
    for path in paths:
        graph.add_path(path, **edge)
    return graph


def on_graph(model, graph, sim=None, **options):
    sim = sim or qs.Simulator()
    return sim, sim.add_model(model(graph, **METRES, **options))


def street_model(model):
    """A to B to C to D is as long on the planes as on the graphs."""
    if model in PLANES:
        return model(100, 100, **METRES)
    return model(graph_of({"A": A, "B": B, "C": C, "D": D}, "ABCD", two_way=True), **METRES)


def street(model, **settings):
    sim = qs.Simulator(**settings)
    return sim, sim.add_model(street_model(model))


def lapse(seconds):
    return qs.TimeLapse(0, seconds)


def xy(entity):
    return tuple(entity.position)


class Steered(qs.Mover):
    """Moves to `goal` on each tick, and notes when it arrives."""

    goal = arrival = None

    def tick(self, lapse):
        if self.goal is not None and self.roads.move_to(self, self.goal, lapse).arrived:
            self.goal, self.arrival = None, lapse.now


class Script(qs.TickListener):
    def __init__(self, tick=None, after_tick=None):
        self.tick, self.after_tick = tick, after_tick


class Roamer(qs.Mover):
    goal = None

    def tick(self, lapse):
        if self.goal is None:
            self.goal = self.roads.random_position(self.random)
        if self.roads.move_to(self, self.goal, lapse).arrived:
            self.goal = None


class Cruiser(qs.Mover):
    def set_off(self):
        self.drive_to(self.roads.random_position(self.random), then=lambda: self.clock.after(0.3, self.set_off))


def one_way_grid(rng, size=4):
    """Rows and columns that wrap round, with uneven lengths and limits."""
    cells = [(column, row) for column in range(size) for row in range(size)]
    graph = graph_of({(column, row): (10 * column, 10 * row) for column, row in cells})
    for column, row in cells:
        for end in (((column + 1) % size, row), (column, (row + 1) % size)):
            graph.add_edge((column, row), end, length=rng.uniform(2, 15), speed_limit=rng.uniform(3, 300))
    return graph


def crowd(seed, model, movers=4):
    """Movers of both kinds, at speeds and a tick length that vary by orders of magnitude."""
    rng = np.random.default_rng(seed)
    sim = qs.Simulator(seed=seed, tick=float(rng.choice([0.1, 0.37, 1, 5])))
    if model in PLANES:
        roads = sim.add_model(model(30, 30, **METRES, **({"radius": 1.5} if model is qs.CollisionPlaneRoads else {})))
    else:
        _, roads = on_graph(model, one_way_grid(rng), sim, route_by=str(rng.choice(["length", "time"])))
    while len(roads.objects()) < movers:
        start = roads.random_position(rng)
        if model in FREE_MODELS or not roads.is_occupied(start):
            mover = sim.register((Roamer, Cruiser)[rng.integers(2)](at=start, speed=10 ** rng.uniform(-0.5, 2.5)))
            if isinstance(mover, Cruiser):
                mover.set_off()
    return sim, roads


def totals(result):
    measures = result["Roads"].measures
    return measures["distance"].value, measures["driving_time"].value


def state(roads):
    return [[*xy(mover), *roads.odometer(mover)] for mover in roads.objects(qs.Mover)]


def outcome(seed, stops=()):
    sim, roads = crowd(seed, MODELS[seed % len(MODELS)])
    try:
        for stop in (*stops, 30):
            sim.run(until=stop)
    except qs.DeadlockError as error:
        return str(error)
    return state(roads)


if __name__ == "__main__":
    print(json.dumps({"compiled": qs.compiled, "outcomes": [outcome(seed) for seed in range(int(sys.argv[1]))]}))
