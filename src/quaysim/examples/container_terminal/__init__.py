"""A whole container terminal: ships, quay cranes, automated vehicles in traffic, the yard, and road trucks.

Each area has a file: seaside.py, cranes.py, yard.py and landside.py. layout.py draws the roads.
"""

import quaysim as qs

from . import landside, layout, seaside
from .cranes import Cranes
from .yard import Yard

AUTOMATED_SPEED = 5  # m/s


@qs.scenario(time_unit="min", until="14d", warmup="3d")
def container_terminal(
    sim: qs.Simulator,
    vehicles_per_crane: int = 4,
    cranes: int = 8,
    quay_metres: float = 1000,
    boxes_per_month: float = 100_000,
    gate_lanes: int = 9,
    dwell_days: float = 2,
) -> None:
    if min(vehicles_per_crane, cranes, gate_lanes) < 1 or min(boxes_per_month, dwell_days) <= 0:
        raise qs.ModelError("A terminal needs vehicles, cranes, gate lanes, boxes and a dwell time above zero.")
    if quay_metres < seaside.LONGEST_SHIP:
        raise qs.ModelError(f"quay_metres must be at least {seaside.LONGEST_SHIP}, the length of the longest ships.")
    site, parking = layout.draw(cranes, cranes * vehicles_per_crane)
    sim.add_model(qs.CollisionGraphRoads(site, vehicle_length=15, min_distance=2, distance_unit="m", speed_unit="m/s"))
    fleet = sim.add_model(qs.Fleet("Vehicles", at=parking, speed=AUTOMATED_SPEED))
    network = sim.add_model(qs.Network())
    each_way_per_day = boxes_per_month / 30 / 2

    yard = Yard(network, dwell_days)
    quay_cranes = Cranes(sim, fleet, cranes, vehicles_per_crane)
    imports = seaside.build(sim, network, quay_cranes, yard, quay_metres, each_way_per_day)
    landside.build(sim, network, yard, yard.store_imports(imports), gate_lanes, each_way_per_day)
    sim.measure("Crane productivity", quay_cranes.productivity, unit="moves/h")

    sim.name_items("box")
    sim.name_items("ship", at=["Ships", "Quay", "Cranes"])
    sim.name_items("box", at=["Discharge/By crane", "Load/By crane"])
    sim.name_items("truck", at=["Gate queue", "Deliveries"])
    sim.key_figure("Ship's stay", "Sailed", unit="h")
    sim.key_figure("Truck turn time", "Trucks gone", at_most=30)
    sim.key_figure("Crane productivity", "Crane productivity", at_least=30)
    sim.key_figure("Quay occupancy", "Quay", "utilization")
