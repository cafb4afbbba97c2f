"""Taxis in a city: how many does it take to keep the wait short?

The city is a grid of 5 by 5 km, unless you give a map that declares its units: --set city=my_city.graphml
"""

from collections import deque
from pathlib import Path
from typing import Annotated

import quaysim as qs


class Passenger(qs.Parcel):
    size = 1
    pickup_duration = "45s"
    delivery_duration = "30s"


class Taxi(qs.Vehicle):
    """Takes the call that has waited longest. Each step says what comes next, so it needs no ticks."""

    def __init__(self, at: object, calls: deque[Passenger]) -> None:
        super().__init__(at, speed=30)
        self.calls = calls
        self.is_free = True

    def take_next_call(self) -> None:
        self.is_free = not self.calls
        if self.calls:
            self.fare = self.calls.popleft()
            self.drive_to(self.fare, then=lambda: self.delivery.pick_up(self, self.fare, then=self.ride))

    def ride(self) -> None:
        self.drive_to(self.fare.to, then=lambda: self.delivery.deliver(self, self.fare, then=self.take_next_call))


def connected_nodes(streets: qs.Graph) -> list[object]:
    """The largest set of junctions that can all be reached from each other. Real maps have one-way dead ends."""
    import networkx as nx

    links = nx.DiGraph([(edge.start.id, edge.end.id) for edge in streets.edges])
    largest = max(nx.strongly_connected_components(links), key=len)
    return [node for node in streets.nodes if node in largest]


@qs.scenario(time_unit="min", until="8h", warmup="1h")
def taxis(
    sim: qs.Simulator,
    taxis: Annotated[int, qs.Parameter("Taxis in service")] = 15,
    calls_per_hour: Annotated[float, qs.Parameter("Passengers who call", unit="calls/h")] = 60,
    city: Annotated[Path | None, qs.Parameter("A map that declares its units, or None for a grid")] = None,
) -> None:
    streets = qs.read_graph(city) if city else qs.Graph.grid(21, 21, cell_size=0.25)
    roads = sim.add_model(qs.GraphRoads(streets, distance_unit="km", speed_unit="km/h"))
    delivery = sim.add_model(qs.PickupDelivery(label="Passengers"))
    delivery.events.subscribe(lambda event: sim.unregister(event.parcel), qs.DeliveryEnded)

    junctions = connected_nodes(streets) if city else streets.nodes
    starts, demand = sim.random("starts"), sim.random("calls")
    calls: deque[Passenger] = deque()
    fleet = [sim.register(Taxi(junctions[start], calls)) for start in starts.integers(len(junctions), size=taxis)]

    def call() -> None:
        here, there = demand.choice(len(junctions), size=2, replace=False)
        passenger = sim.register(Passenger(at=junctions[here], to=junctions[there]))
        calls.append(passenger)
        if free := [taxi for taxi in fleet if taxi.is_free]:
            min(free, key=lambda taxi: roads.route(taxi, passenger).length).take_next_call()
        sim.after(demand.exponential(60 / calls_per_hour), call)

    sim.after(demand.exponential(60 / calls_per_hour), call)

    sim.name_items("passenger")
    sim.name_items("taxi", at="Vehicles")
    sim.key_figure("Wait for pickup", "Wait for pickup", at_most=10)
    sim.key_figure("Time from call to arrival", "Passengers")
    sim.key_figure("Taxis at work", "Vehicles", "utilization")
