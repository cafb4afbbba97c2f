"""Electric carriers move boxes between a quay and a yard, and share a few chargers. How many chargers do they need?"""

from typing import Annotated, Any

import quaysim as qs

CRANES = qs.empirical([(x, 0) for x in (200, 400, 600, 800)])
BLOCKS = qs.empirical([(x, y) for x in range(100, 1000, 200) for y in (300, 600)])
STATION = (500, 150)
AT_THE_CRANE, AT_THE_BLOCK = qs.lognormal(mean="60 s", std="15 s"), qs.lognormal(mean="40 s", std="10 s")


@qs.scenario(time_unit="min", until="7d", warmup="12h")
def charging(
    sim: qs.Simulator,
    carriers: Annotated[int, qs.Parameter("Electric carriers")] = 12,
    chargers: Annotated[int, qs.Parameter("Chargers that they share")] = 3,
    kilowatts: Annotated[float, qs.Parameter("Power of each charger", unit="kW")] = 300,
    boxes_per_hour: Annotated[float, qs.Parameter("Imports and exports together", unit="boxes/h")] = 100,
    top_up: Annotated[bool, qs.Parameter("Whether idle carriers charge once they are below 70%")] = False,
) -> None:
    sim.add_model(qs.PlaneRoads(1000, 700, distance_unit="m", speed_unit="km/h"))
    battery = qs.Battery(100, per_km=3, per_km_loaded=5, idle_kw=5, top_up_below=0.7 if top_up else None)
    station = qs.Chargers("Chargers", at=STATION, count=chargers, kw=kilowatts)
    fleet = qs.Fleet(
        "Carriers", carriers, at=STATION, speed=18, assign="nearest_job", battery=battery, chargers=station
    )
    sim.add_model(fleet)

    network = sim.add_model(qs.Network())
    imports = network.arrivals("Imports", rate=boxes_per_hour / 2, per="h").then_queue("On the quay")
    exports = network.arrivals("Exports", rate=boxes_per_hour / 2, per="h").then_queue("In the yard")
    inward: Any = {"origin": CRANES, "destination": BLOCKS, "load": AT_THE_CRANE, "unload": AT_THE_BLOCK}
    outward: Any = {"origin": BLOCKS, "destination": CRANES, "load": AT_THE_BLOCK, "unload": AT_THE_CRANE}
    imports.then_transport("To the yard", fleet, **inward).then_sink("Stacked")
    exports.then_transport("To the quay", fleet, **outward).then_sink("Loaded")
    sim.measure("Energy per move", energy_per_move, unit="kWh")

    sim.name_items("box")
    sim.name_items("carrier", at="Chargers")
    sim.key_figure("Wait on the quay", "On the quay")
    sim.key_figure("Chargers in use", "Chargers", "utilization")
    sim.key_figure("Energy per move", "Energy per move")


def energy_per_move(result: qs.Result) -> float | None:
    energy, moves = result["Carriers"].measures["energy"].value, result["Carriers"].left
    return energy / moves if energy and moves else None
