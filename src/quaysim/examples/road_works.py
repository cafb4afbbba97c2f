"""Road works close a bridge for two hours, and trucks take the ring road.

Trucks shuttle between a depot and a quay. Those that are under way when the bridge closes find a new route themselves.
"""

from collections.abc import Iterator
from typing import Annotated

import quaysim as qs

BRIDGE = "West bank", "East bank"


def port_roads() -> qs.Graph:
    """From the depot to the quay it is 10 km over the bridge, and 14 km by the ring road."""
    graph = qs.Graph()
    places = {"Depot": (0, 0), "West bank": (2, 0), "East bank": (8, 0), "Quay": (10, 0), "Ring": (5, 4)}
    for name, (x, y) in places.items():
        graph.add_node(name, x, y)
    graph.add_path(["Depot", *BRIDGE, "Quay"], two_way=True)
    graph.add_path(["West bank", "Ring", "East bank"], two_way=True)
    return graph


class Truck(qs.Mover):
    def __init__(self) -> None:
        super().__init__(at="Depot", speed=40)
        self.trip_times: list[float] = []

    def set_off(self) -> None:
        left_at = self.clock.now

        def arrived() -> None:
            self.trip_times.append(self.clock.now - left_at)
            self.set_off()

        self.drive_to("Quay" if self.position.node == "Depot" else "Depot", then=arrived)


class TripLog(qs.Model):
    """Reports how long the trucks' trips took."""

    needs = (qs.RoadModel,)

    def setup(self, services: qs.Services) -> None:
        self.roads = services[qs.RoadModel]

    def report(self) -> Iterator[qs.Figures]:
        times = [time for truck in self.roads.objects(Truck) for time in truck.trip_times]
        yield qs.Figures("Trips", entered=len(times), left=len(times), time=qs.Estimate.of(times))


@qs.scenario(time_unit="min", until="8h")
def road_works(
    sim: qs.Simulator,
    trucks: Annotated[int, qs.Parameter("Trucks that shuttle")] = 10,
    closes_at: Annotated[float, qs.Parameter("When the bridge closes", unit="min")] = 120,
    closed_for: Annotated[float, qs.Parameter("How long it stays closed", unit="min")] = 120,
) -> None:
    # Without the check, trucks that are on the bridge when it closes may drive off it.
    roads = sim.add_model(qs.DynamicGraphRoads(port_roads(), check_edits=False))
    sim.add_model(TripLog())
    for number in range(trucks):
        sim.at(3 * number, sim.register(Truck()).set_off)
    sim.at(closes_at, lambda: roads.graph.remove_edge(*BRIDGE, two_way=True))
    sim.at(closes_at + closed_for, lambda: roads.graph.add_edge(*BRIDGE, two_way=True))

    sim.name_items("trip")
    sim.key_figure("Trip time", "Trips")
    sim.key_figure("Longest trip", "Trips", "time.max")
