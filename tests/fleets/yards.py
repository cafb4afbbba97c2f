"""Small models with a fleet. Places lie on a line, in metres, and vehicles drive at 1 m/s unless a test says so."""

import quaysim as qs

UNITS = {"distance_unit": "m", "speed_unit": "m/s"}
KINDS = ("PlaneRoads", "CollisionPlaneRoads", "GraphRoads", "DynamicGraphRoads", "CollisionGraphRoads")
STOPS = range(0, 101, 10)


def at(metres):
    """A place on any of the road models."""
    return (metres, 0)


def line(kind="GraphRoads", two_way=True):
    if "Plane" in kind:
        return getattr(qs, kind)(200, 200, origin=(0, -100), **UNITS, **({"radius": 1} if "Collision" in kind else {}))
    graph = qs.Graph()
    for metres in STOPS:
        graph.add_node(at(metres), metres, 0)
    graph.add_path(map(at, STOPS), two_way=two_way)
    return getattr(qs, kind)(graph, **UNITS)


class Yard:
    def __init__(self, roads=None, tick=None, seed=None, **fleet):
        self.sim = qs.Simulator(tick=tick, seed=seed)
        self.roads = self.sim.add_model(line(roads or "GraphRoads") if isinstance(roads, str | None) else roads)
        self.fleet = self.sim.add_model(qs.Fleet("Fleet", **{"at": at(0), "speed": 1} | fleet))
        self.network = self.sim.add_model(qs.Network())
        self.done = []

    def boxes(self, times, items=None, label="Boxes"):
        pairs = zip(times, range(len(times)) if items is None else items, strict=True)
        return self.network.arrivals(label, source=list(pairs)).then_queue(f"{label} waiting")

    def carry(self, flow, label="Haul", origin=0, destination=50, **settings):
        origin, destination = (at(place) if isinstance(place, int) else place for place in (origin, destination))
        return flow.then_transport(label, self.fleet, origin=origin, destination=destination, **settings)

    def finish(self, flow, label="Done"):
        flow.then_sink(label).on_enter(lambda item: self.done.append((self.sim.now, item)))

    def run(self, flow, **run):
        self.finish(flow)
        return self.sim.run(**run)

    @property
    def times(self):
        return [time for time, _ in self.done]


def measures(result, label="Fleet"):
    return {name: measure.value for name, measure in result[label].measures.items()}


def holds(result, label="Fleet", **expected):
    found = measures(result, label)
    return {name: round(found[name], 5) for name in expected} == expected
