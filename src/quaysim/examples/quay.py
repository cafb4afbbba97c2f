"""A quay with positions, tugs that all ships share, and a bar that deep ships cross only near high water."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated

import quaysim as qs

TIDE_HOURS = 12.42


@dataclass(frozen=True)
class Ship:
    kind: str
    metres: float
    draught: float
    tugs: int
    hours: float


FLEET = {
    Ship("feeder", metres=170, draught=9.5, tugs=1, hours=12): 6,
    Ship("panamax", metres=300, draught=13.0, tugs=2, hours=22): 3,
    Ship("ultra large", metres=420, draught=15.5, tugs=3, hours=36): 1,
}


@qs.scenario(time_unit="h", until="730d")
def quay(
    sim: qs.Simulator,
    metres: Annotated[float, qs.Parameter("Length of the quay", unit="m")] = 1200,
    tugs: Annotated[int, qs.Parameter("Tugs, for ships that come and ships that go")] = 4,
    depth: Annotated[float, qs.Parameter("Mean water over the bar", unit="m")] = 14.5,
    ships_per_week: Annotated[float, qs.Parameter("Ships that arrive", unit="ships/week")] = 24,
    overtake: Annotated[bool, qs.Parameter("Whether a ship that fits passes those that do not")] = False,
) -> None:
    kind, draught = attrgetter("kind"), attrgetter("draught")
    berth = qs.Quay("Quay", metres, overtake=overtake).berth(attrgetter("metres"), name=kind)
    bar = qs.Fairway("Bar", depth, qs.Tide(range=4, period=TIDE_HOURS))
    towage = {qs.Pool("Tugs", tugs): attrgetter("tugs")}

    def call(ships: qs.Flow[Ship, qs.Pull]) -> qs.Flow[Ship, qs.Pull]:
        return (
            ships.then_queue("Wait to enter")
            .then_sail("Tow in", bar, "in", time=1.5, draught=draught, needs=towage, name=kind)
            .then_delay("Work", lambda ship: qs.gamma(mean=ship.hours, std=ship.hours / 3))
            .then_queue("Wait to sail")
        )

    ships = sim.add_model(qs.Network()).arrivals("Ships", rate=ships_per_week, per="7d", item=qs.choice(FLEET))
    anchorage = ships.then_queue("Anchorage")
    anchorage.node.split_by(kind)
    ready = anchorage.then_subnetwork("Call", call, needs=berth)
    ready.then_sail("Tow out", bar, "out", time=1, draught=draught, needs=towage, name=kind).then_sink("Sailed")

    sim.name_items("ship")
    sim.key_figure("Wait for a berth", "Anchorage")
    sim.key_figure("Time in port", "Sailed")
    sim.key_figure("Quay occupancy", "Quay", "utilization")
