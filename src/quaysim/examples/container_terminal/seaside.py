"""Ships wait for their metres of quay and for the tide, and stay until their boxes have been worked."""

import itertools
import math

import quaysim as qs

from .cargo import Box, Ship
from .cranes import Cranes
from .layout import BLOCKS
from .yard import Yard

# Metres, draught, cranes and mean imports of each class of ship, with its share of the calls.
CLASSES = {(200, 10.0, 2, 400): 0.5, (310, 13.0, 3, 1000): 0.35, (410, 15.0, 4, 1700): 0.15}
MEAN_IMPORTS = sum(share * imports for (*_, imports), share in CLASSES.items())
LONGEST_SHIP = max(metres for metres, *_ in CLASSES)
WATER = qs.steps({f"{31 * step}min": 14.5 + 2 * math.cos(math.tau * step / 24) for step in range(24)}, repeat="744min")


def floats(ship: Ship, water: float) -> bool:
    return ship.draught <= water


def build(
    sim: qs.Simulator, network: qs.Network, cranes: Cranes, yard: Yard, metres: float, boxes_per_day: float
) -> qs.Flow[Box, qs.Push]:
    """Returns the import boxes as they reach the yard."""
    rng, numbers, classes = sim.random("ships"), itertools.count(), qs.choice(CLASSES)

    def new_ship() -> Ship:
        length, draught, wanted, imports = classes.sample(rng)
        return Ship(
            f"S{next(numbers)}", length, draught, min(wanted, cranes.count), round(imports * rng.uniform(0.7, 1.3))
        )

    def imports_of(ship: Ship) -> list[Box]:
        blocks = sim.random("import blocks").integers(BLOCKS, size=ship.imports).tolist()
        turns = itertools.cycle(ship.cranes)
        return [Box(f"{ship.name}-{row}", block, next(turns)) for row, block in enumerate(blocks)]

    def slots_of(ship: Ship) -> list[int]:
        """For each export that it takes, the crane that will load it."""
        return list(itertools.islice(itertools.cycle(ship.cranes), yard.book_exports(round(1.2 * ship.imports))))

    def work(ships: qs.Flow[Ship, qs.Pull]) -> tuple[qs.Flow[Ship, qs.Push], qs.Flow[Box, qs.Push]]:
        emptied, boxes = ships.then_each("Discharge", imports_of, cranes.discharge, keep=True)
        return emptied.then_each("Load", slots_of, lambda slots: cranes.load(slots, yard.exports)), boxes

    def call(ships: qs.Flow[Ship, qs.Pull]) -> tuple[qs.Flow[Ship, qs.Push], qs.Flow[Box, qs.Push]]:
        berthed = ships.then_gate("Tide in", WATER, floats).then_delay("Berthing", 60).then_queue("Wait for cranes")
        worked, boxes = berthed.then_subnetwork("Work", work, needs={cranes.pool: lambda ship: ship.cranes_wanted})
        worked.node.on_enter(cranes.assign)
        worked.node.on_leave(cranes.release)
        return worked.then_gate("Tide out", WATER, floats).then_delay("Unberthing", 45), boxes

    gaps = qs.erlang(mean=1440 * MEAN_IMPORTS / boxes_per_day, k=4)
    anchorage = network.arrivals("Ships", every=gaps, item=new_ship).then_queue("Anchorage")
    quay = qs.Pool("Quay", metres, unit="m")
    ships, boxes = anchorage.then_subnetwork("Call", call, needs={quay: lambda ship: ship.metres})
    ships.then_sink("Sailed")
    return boxes
