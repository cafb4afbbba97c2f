"""Replay a year of ship calls against a chosen number of berths.

The calls are made up, unless you give a log with the columns `arrival` and `departure`: --set calls=my_calls.csv
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from numpy.random import Generator

import quaysim as qs


def made_up_calls(rng: Generator) -> Iterator[dict[str, Any]]:
    """A ship every 8 hours on average, which stays for about 18."""
    arrival = datetime(2025, 1, 1)
    while arrival.year == 2025:
        yield {"arrival": arrival, "departure": arrival + timedelta(hours=rng.gamma(shape=3, scale=6))}
        arrival += timedelta(hours=rng.exponential(8))


@qs.scenario(time_unit="h")
def berths(
    sim: qs.Simulator,
    calls: Annotated[Path | None, qs.Parameter("A log with the columns arrival and departure")] = None,
    berths: Annotated[int, qs.Parameter("Berths, each for any one ship")] = 3,
) -> None:
    log = qs.read_log(calls, time="arrival") if calls else list(made_up_calls(sim.random("calls")))
    network = sim.add_model(qs.Network())
    (
        network.arrivals("Ships", log=log, time="arrival")
        .then_queue("Anchorage")
        .then_service("Berth", lambda ship: ship["departure"] - ship["arrival"], servers=berths)
        .then_sink("Sailed")
    )

    sim.name_items("ship")
    sim.key_figure("Wait for a berth", "Anchorage")
    sim.key_figure("Berth occupancy", "Berth", "utilization")
