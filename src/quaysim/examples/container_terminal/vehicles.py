"""The automated vehicles between quay and yard. One that comes free takes the nearest job."""

from typing import Any

import quaysim as qs

from .layout import Site

DIESEL = qs.Fuel(per_km=0.7, per_km_loaded=1.1, idle_per_hour=2)
BATTERY = qs.Battery(160, per_km=2.2, per_km_loaded=3.2, idle_kw=3, charge_to=0.9)


def build(sim: qs.Simulator, site: Site, count: int, chargers: int | None, free_flow: bool) -> qs.Fleet:
    parking = site.bays("Parking", count)
    supply: dict[str, Any] = {"fuel": DIESEL}
    if chargers is not None:
        station = qs.Chargers("Chargers", at=site.bays("Charger", chargers), kw=200)
        supply = {"battery": BATTERY, "chargers": station}
    units: dict[str, Any] = {"distance_unit": "m", "speed_unit": "m/s"}
    if free_flow:
        sim.add_model(qs.GraphRoads(site.roads, **units))
    else:
        sim.add_model(qs.CollisionGraphRoads(site.roads, vehicle_length=15, min_distance=2, **units))
    return sim.add_model(qs.Fleet("Vehicles", at=parking, speed=6, assign="nearest_job", **supply))
