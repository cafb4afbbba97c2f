"""A ship waits for its stretch of quay and for the tide. Its cranes hand each box straight to or from a vehicle."""

from itertools import chain, zip_longest
from operator import attrgetter, itemgetter

import quaysim as qs

from . import timetable
from .cargo import Box, Cargo
from .layout import PITCH, Site

Moves = qs.Flow[qs.CraneMove, qs.Push]

LONGEST_SHIP = max(ship["metres"] for ship in timetable.CLASSES.values())
# The part of a crane's cycle for which it needs the vehicle.
HANDOVER = qs.lognormal(mean="30 s", std="10 s")
# In the yard, ships' work goes before that of trucks, which has no priority.
URGENT = 0


def build(
    network: qs.Network, cargo: Cargo, site: Site, fleet: qs.Fleet, yard: qs.Yard, cranes: qs.QuayCranes, dual: bool
) -> Moves:
    """Returns the moves that have brought a box into the yard. With `dual` cycling, cranes load as they discharge."""
    fairway = qs.Fairway("Fairway", depth=15, tide=qs.Tide(range=4), clearance=0.5)
    by_sea_in_a_week = 7 * (cargo.per_day["import"] + cargo.per_day["transshipment"])

    def work_list(ship: qs.LinerCall) -> list[Box]:
        discharge = cargo.by_sea(round(by_sea_in_a_week * ship["size"] / timetable.SIZE_OF_A_WEEK), ship.window)
        # It also takes the boxes that have missed an earlier ship.
        own, gone, long_gone = (timetable.call_before(ship.window - days * timetable.DAY) for days in (0, 2, 30))
        load = [box for call in (own, *range(gone, long_gone, -1)) for box in yard.book(call)]
        for box in load:
            box.is_called_for = True
        # Loading can begin once the first holds are empty.
        alone = len(discharge) // 5 if dual else len(discharge)
        return discharge[:alone] + [box for box in chain(*zip_longest(discharge[alone:], load)) if box]

    def crane_stop(move: qs.CraneMove) -> str:
        return site.crane_stops[int(move.position // PITCH)]

    def block_stop(move: qs.CraneMove) -> str:
        return yard.block_for(move.box).name

    def carry(moves: qs.Flow[qs.CraneMove, qs.Pull]) -> Moves:
        off, on = moves.then_fork("Off or on", 2, by=attrgetter("box.is_called_for"))
        on.then_queue("To load").then_transport(
            "Load",
            fleet,
            origin=block_stop,
            load=yard.retrieval(attrgetter("box"), URGENT),
            destination=crane_stop,
            unload=HANDOVER,
            unload_needs=cranes.lift(),
        ).then_sink("On board")
        return off.then_queue("To discharge").then_transport(
            "Discharge",
            fleet,
            origin=crane_stop,
            load=HANDOVER,
            load_needs=cranes.lift(),
            destination=block_stop,
            unload=yard.stacking(attrgetter("box"), URGENT),
        )

    def call(ships: qs.Flow[qs.LinerCall, qs.Pull]) -> tuple[qs.Flow[qs.LinerCall, qs.Pull], Moves]:
        berthed = ships.then_queue("Wait to enter").then_sail("Sail in", fairway, "in", time="1h", draught=draught)
        worked, discharged = berthed.then_crane_work(
            "Work", cranes, moves=work_list, most=itemgetter("cranes"), under=carry, ahead=5, keep=True
        )
        return worked.then_queue("Wait to leave"), discharged

    draught = itemgetter("draught")
    anchorage = network.arrivals("Ships", source=timetable.services()).then_queue("Anchorage")
    ships, discharged = anchorage.then_subnetwork("Call", call, needs=cranes.quay.berth(length=itemgetter("metres")))
    ships.then_sail("Sail out", fairway, "out", time="45 min", draught=draught).then_sink("Sailed")
    return discharged
