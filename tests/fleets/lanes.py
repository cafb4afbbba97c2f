"""Sites with collisions, in metres and seconds, and a checker that sees nothing but positions."""

import math
from itertools import combinations

import quaysim as qs

LENGTH, GAP = 4, 5
# Events are on whole microseconds.
TOLERANCE = 1e-4


def graph_of(points, *paths, two_way=True, **edges):
    graph = qs.Graph()
    for node, (x, y) in points.items():
        graph.add_node(node, x, y)
    for path in paths:
        graph.add_path(path, two_way=two_way, **edges)
    return graph


class Site:
    """Jobs are (time, origin, destination), and `done` has the time at which each was finished, by its number."""

    def __init__(self, graph, seed=None, **roads):
        self.sim = qs.Simulator(seed=seed)
        sizes = {"vehicle_length": LENGTH, "min_distance": GAP - LENGTH, "distance_unit": "m", "speed_unit": "m/s"}
        self.roads = self.sim.add_model(qs.CollisionGraphRoads(graph, **sizes, **roads))
        self.network = self.sim.add_model(qs.Network())
        self.done, self.fleets, self._count = {}, {}, 0
        self._seen, self._looked_at = {}, 0

    def haul(self, label, homes, jobs, speed=1, load=0, unload=0, **fleet):
        self.fleets[label] = vehicles = self.sim.add_model(qs.Fleet(label, at=list(homes), speed=speed, **fleet))
        flow = self._arrivals(label, jobs).then_queue(f"{label} queue")
        self._finish(label, flow.then_transport(f"{label} haul", vehicles, **_ENDS, load=load, unload=unload))
        return self

    def drive(self, label, jobs, speed=1, gate=None):
        flow = self._arrivals(label, jobs).then_drive(label, **_ENDS, speed=speed)
        self._finish(label, flow if gate is None else flow.then_service(f"{label} gate", gate))
        return self

    def run(self, until=20_000, every=0.5):
        """Look at the vehicles again and again, until all jobs are done."""
        self.sim.run(until=self.sim.now)
        while len(self.done) < self._count and self.sim.now < until:
            self.sim.model(qs.TimeModel).run(self.sim.now + every)
            self.look()
        assert len(self.done) == self._count, f"left on the road: {self._seen}"
        return self.sim.run(until=self.sim.now)

    @property
    def times(self):
        return [round(self.done[number], 4) for number in range(self._count)]

    def node_of(self, label, number):
        return self.fleets[label].vehicles[number].position.node

    def look(self):
        seen = {mover: self.roads.position(mover) for mover in self.roads.objects(qs.Mover)}
        for mover, position in seen.items():
            # A mover that is steered is a tick ahead.
            lead = 0 if isinstance(mover, qs.FleetVehicle | qs.DrivingItem) else 1
            reach = mover.speed * (self.sim.now - self._looked_at + lead) + TOLERANCE
            assert math.dist(position, self._seen.get(mover, position)) <= reach, f"{mover} has jumped"
        held = [node for position in seen.values() for node in self._held_from(position)]
        assert len(held) == len(set(held)), f"two vehicles hold one node at {self.sim.now}: {seen}"
        for a, b in combinations([position for position in seen.values() if position.edge], 2):
            assert a.edge != b.edge[::-1], f"two vehicles meet head-on at {self.sim.now}: {seen}"
            assert a.edge != b.edge or abs(a.offset - b.offset) >= GAP - TOLERANCE, f"too close: {seen}"
        self._seen, self._looked_at = seen, self.sim.now

    def _held_from(self, position):
        if position.edge is None:
            return [position.node]
        # An edge may have been removed, or have a length of its own, so that is worked out from the position.
        start, end = map(self.roads.graph.point, position.edge)
        behind = math.dist(start, position)
        to_go = position.offset * math.dist(position, end) / behind if behind > TOLERANCE else math.inf
        return [
            node for node, away in zip(position.edge, (position.offset, to_go), strict=True) if away < GAP - TOLERANCE
        ]

    def _arrivals(self, label, jobs):
        numbered = [(time, (number, *ends)) for number, (time, *ends) in enumerate(jobs, self._count)]
        self._count += len(jobs)
        return self.network.arrivals(f"{label} jobs", source=numbered)

    def _finish(self, label, flow):
        flow.then_sink(f"{label} done").on_enter(lambda job: self.done.update({job[0]: self.sim.now}))


_ENDS = {"origin": lambda job: job[1], "destination": lambda job: job[2]}
