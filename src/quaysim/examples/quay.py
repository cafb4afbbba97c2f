"""A quay measured in metres, with tugs that all ships share and a bar that deep ships cross only near high water."""

import math
from dataclasses import dataclass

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


def water_over_bar(depth: float, tidal_range: float) -> qs.Schedule[float]:
    """A tide in 48 steps, round a mean depth in metres."""
    heights = {TIDE_HOURS * step / 48: depth + tidal_range / 2 * math.cos(math.tau * step / 48) for step in range(48)}
    return qs.steps(heights, repeat=TIDE_HOURS)


@qs.scenario(time_unit="h", until="730d")
def quay(
    sim: qs.Simulator,
    metres: float = 1200,
    tugs: int = 4,
    depth: float = 14.5,
    ships_per_week: float = 24,
    overtake: bool = False,
) -> None:
    network = sim.add_model(qs.Network())
    berth = {network.add(qs.Pool("Quay", metres, overtake=overtake, unit="m")): lambda ship: ship.metres}
    towage = {network.add(qs.Pool("Tugs", tugs)): lambda ship: ship.tugs}
    tide = water_over_bar(depth, tidal_range=4)

    def floats(ship: Ship, water: float) -> bool:
        return ship.draught <= water

    def call(ships: qs.Flow[Ship, qs.Pull]) -> qs.Flow[Ship, qs.Push]:
        return (
            ships.then_gate("Wait to enter", tide, floats)
            .then_delay("Tow in", 1.5, needs=towage)
            .then_delay("Work", lambda ship: qs.gamma(mean=ship.hours, std=ship.hours / 3))
            .then_gate("Wait to sail", tide, floats)
            .then_delay("Tow out", 1, needs=towage)
        )

    anchorage = network.arrivals("Ships", rate=ships_per_week, per="7d", item=qs.choice(FLEET)).then_queue("Anchorage")
    anchorage.node.split_by(lambda ship: ship.kind)
    anchorage.then_subnetwork("Call", call, needs=berth).then_sink("Sailed")

    sim.name_items("ship")
    sim.key_figure("Wait for a berth", "Anchorage")
    sim.key_figure("Time in port", "Sailed")
    sim.key_figure("Quay occupancy", "Quay", "utilization")
