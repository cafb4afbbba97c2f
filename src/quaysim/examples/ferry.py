"""A ferry port: vehicles check in, one in twenty is inspected, and each sailing takes what fits its lane metres."""

from typing import Annotated

import quaysim as qs

LANE_METRES = {"car": 5, "lorry": 18}


@qs.scenario(time_unit="min", until="56d")
def ferry(
    sim: qs.Simulator,
    per_hour: Annotated[float, qs.Parameter("Vehicles that arrive, before the daily pattern", unit="vehicles/h")] = 130,
    booths: Annotated[int, qs.Parameter("Check-in booths")] = 5,
    bays: Annotated[int, qs.Parameter("Inspection bays")] = 3,
    deck_metres: Annotated[float, qs.Parameter("Length of all lanes on a ferry", unit="m")] = 2600,
    hours_between_sailings: Annotated[float, qs.Parameter("Time between two sailings", unit="h")] = 2,
) -> None:
    network = sim.add_model(qs.Network())
    demand = qs.steps({0: 0.4, "6h": 1.3, "12h": 1.2, "20h": 0.75}, repeat="1d") * per_hour
    cleared, picked = (
        network.arrivals("Vehicles", rate=demand, per="h", item=qs.choice({"car": 7, "lorry": 3}))
        .then_queue("Approach")
        .then_service("Check-in", qs.lognormal(mean=1.3, std=0.6), servers=booths)
        .then_fork("Selection", shares=[0.95, 0.05])
    )
    inspected = picked.then_queue("Inspection queue").then_service("Inspection", qs.gamma(mean=14, std=7), bays)
    lanes = qs.join("To the lanes", [cleared, inspected]).then_queue("Lanes")

    ferries, vehicles = (
        network.arrivals("Ferries", every=60 * hours_between_sailings)
        .then_load("Loading", lanes, room=deck_metres, size=LANE_METRES.__getitem__, until=40)
        .then_delay("Crossing", 90)
        .then_unload("Landing")
    )
    ferries.then_sink("Sailings")
    vehicles.then_service("Ramp", "8 s", servers=2).then_sink("Ashore").split_by(str)

    sim.name_items("vehicle")
    sim.name_items("ferry", at="Ferries")
    sim.name_items("vehicle", at="Ramp")
    sim.key_figure("Time from arrival to ashore", "Ashore")
    sim.key_figure("Wait of 95% before check-in", "Approach", "time.p95", at_most=5)
    sim.key_figure("Deck space taken", "Loading", "utilization")
