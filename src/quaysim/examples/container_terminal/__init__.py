"""A whole container terminal: liner services, quay cranes, automated vehicles in traffic, the yard, and road trucks.

Follow a box through seaside.py, vehicles.py, yard.py and landside.py. The ships are in timetable.py, the boxes in
cargo.py, and the roads in layout.py. All figures are made up, at sizes that are usual in the trade.
"""

from typing import Annotated

import quaysim as qs

from . import landside, layout, seaside, vehicles, yard
from .cargo import Cargo


@qs.scenario(time_unit="min", until="17d", warmup="3d")
def container_terminal(
    sim: qs.Simulator,
    vehicles_per_crane: Annotated[int, qs.Parameter("Vehicles for each quay crane, in one shared fleet")] = 4,
    cranes: Annotated[int, qs.Parameter("Quay cranes")] = 8,
    quay_metres: Annotated[float, qs.Parameter("Length of the quay", unit="m")] = 1000,
    boxes_per_month: Annotated[float, qs.Parameter("Boxes lifted on and off ships", unit="moves")] = 100_000,
    gate_lanes: Annotated[int, qs.Parameter("Lanes at each gate by day, and half as many at other times")] = 9,
    dwell_days: Annotated[float, qs.Parameter("Mean time until an import is due for collection", unit="d")] = 2,
    tiers: Annotated[int, qs.Parameter("Stacking height. Lower stacks get longer blocks")] = 5,
    truck_quota: Annotated[int | None, qs.Parameter("Appointments an hour, or None", unit="trucks/h")] = 240,
    chargers: Annotated[int | None, qs.Parameter("Chargers for a fleet on batteries, or None for diesel")] = None,
    dual_cycling: Annotated[bool, qs.Parameter("Whether cranes load while they discharge")] = True,
    free_flow: Annotated[bool, qs.Parameter("Whether vehicles pass through each other, which runs faster")] = False,
    crane_rate: Annotated[float, qs.Parameter("What a quay crane does if it never waits", unit="moves/h")] = 38,
) -> None:
    for name, value in sim.parameters.items():
        if value is not None and not isinstance(value, bool) and value <= 0:
            raise qs.ModelError(f"{name} must be above zero, not {value!r}.")
    if quay_metres < seaside.LONGEST_SHIP:
        raise qs.ModelError(f"quay_metres must be at least {seaside.LONGEST_SHIP}, the length of the longest ships.")

    cargo = Cargo(sim, boxes_per_month / 30, dwell_days)
    at_the_start = cargo.at_the_start()
    stacks = yard.build(cargo, tiers, at_the_start)
    site = layout.Site(quay_metres, stacks.blocks)
    fleet = vehicles.build(sim, site, cranes * vehicles_per_crane, chargers, free_flow)
    network = sim.add_model(qs.Network())
    rail = qs.QuayCranes("Cranes", qs.Quay("Quay", quay_metres, margin=20), cranes, crane_rate, "h", speed="45 m/min")
    discharged = seaside.build(network, cargo, site, fleet, stacks, rail, dual_cycling)
    landside.build(network, cargo, stacks, discharged, at_the_start, gate_lanes, truck_quota)
    sim.draw(*site.areas())
    _declare_figures(sim, is_electric=chargers is not None)


def _declare_figures(sim: qs.Simulator, is_electric: bool) -> None:
    supply, unit = ("energy", "kWh") if is_electric else ("fuel", "l")

    def moves(result: qs.Result) -> float:
        return result["Cranes"].measures["moves"].value or 0

    def used_per_move(result: qs.Result) -> float | None:
        return (result["Vehicles"].measures[supply].value or 0) / moves(result) if moves(result) else None

    sim.measure("Crane moves", moves)
    sim.measure("Crane productivity", lambda result: result["Cranes"].measures["moves_per_crane_hour"].value, "moves/h")
    sim.measure(f"{supply.title()} per move", used_per_move, unit)

    sim.name_items("box")
    sim.name_items("ship", at=["Ships", "Quay", "Cranes", "Fairway", "Tide", "Services"])
    sim.name_items("box", at=["Off or on", "Box", "Yard"])
    sim.name_items("truck", at=["Gate queue", "Deliveries", "Collections"])
    sim.name_items("appointment", at="Hauliers")
    sim.key_figure("Ship's stay", "Sailed", unit="h")
    sim.key_figure("Truck turn time", "Trucks gone", at_most=30)
    sim.key_figure("Crane productivity", "Crane productivity", at_least=30)
    sim.key_figure("Quay occupancy", "Quay", "utilization")
    sim.key_figure("Yard occupancy", "Yard", "utilization")
    sim.key_figure("Rehandles per retrieval", "Yard", "rehandles_per_retrieval")
    sim.key_figure(f"{supply.title()} per move", f"{supply.title()} per move")
