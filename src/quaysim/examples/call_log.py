"""From a port's call log to a berth study: clean the log, fit it, and try more traffic.

The log is made up, unless you give one with the same columns: --set calls=my_calls.csv
"""

from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np

import quaysim as qs


def write_made_up_log(path: Path) -> None:
    """Two years as a port might publish them: a title, no order, split dates, and some calls listed twice."""
    rng = np.random.default_rng(7)
    rows = []
    for call in range(3600):
        day = datetime(2024, 1, 1) + timedelta(weeks=int(rng.integers(104)), days=int(rng.choice([*range(7), 0, 3, 4])))
        arrival = day + timedelta(hours=rng.uniform(0, 24))
        departure = arrival + timedelta(hours=rng.gamma(shape=4, scale=4))
        kind = "Container" if rng.random() < 0.55 else "Tanker"
        row = f"C{call};{kind};{arrival:%d.%m.%Y;%H:%M};{departure:%d.%m.%Y;%H:%M}"
        rows += [row] * (2 if rng.random() < 0.05 else 1)
    header = ["Port calls", "", "Call;Type;ETA date;ETA time;ETD date;ETD time"]
    path.write_text("\n".join(header + rows), encoding="utf-8")


def container_calls(path: Path) -> qs.Log:
    log = qs.read_log(path, time=("ETA date", "ETA time"), combine={"departure": ("ETD date", "ETD time")})
    return log.filter(type="Container").unique("call")


def made_up_calls() -> qs.Log:
    with TemporaryDirectory() as folder:
        write_made_up_log(path := Path(folder, "calls.csv"))
        return container_calls(path)


def stay(ship: Any) -> Any:
    return ship["departure"] - ship["arrival"]


@qs.scenario(time_unit="h", until="104w")
def call_log(
    sim: qs.Simulator,
    calls: Annotated[Path | None, qs.Parameter("A call log, or None for a made-up one")] = None,
    berths: Annotated[int, qs.Parameter("Berths, each for any one ship")] = 3,
    traffic: Annotated[float, qs.Parameter("Factor on the log's rate of arrivals")] = 1.0,
    replay: Annotated[bool, qs.Parameter("Whether to replay the log, and not to fit it")] = False,
) -> None:
    log = container_calls(calls) if calls else made_up_calls()
    network = sim.add_model(qs.Network())
    ships: qs.Flow[Any, qs.Push]
    if replay:
        if traffic != 1:
            raise qs.ModelError("A replay has the traffic of the log. Leave out traffic, or replay.")
        ships = network.arrivals("Ships", log=log)
    else:
        ships = network.arrivals("Ships", rate=qs.profile(log, slot="1d") * traffic)
    time = stay if replay else qs.fit(map(stay, log)).best
    ships.then_queue("Anchorage").then_service("Berth", time, servers=berths).then_sink("Sailed")

    sim.name_items("ship")
    sim.key_figure("Wait for a berth", "Anchorage")
    sim.key_figure("Berth occupancy", "Berth", "utilization")
