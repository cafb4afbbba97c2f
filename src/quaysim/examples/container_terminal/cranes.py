"""Quay cranes hand each box straight to or from a vehicle, so a crane stands still while none is under it."""

from collections.abc import Callable
from typing import Any

import quaysim as qs

from . import layout
from .cargo import Box, Ship

CYCLE = qs.lognormal(mean="95 s", std="20 s")
AT_THE_BLOCK = qs.lognormal(mean="40 s", std="15 s")


class Cranes:
    def __init__(self, sim: qs.Simulator, fleet: qs.Fleet, count: int, vehicles_per_crane: int) -> None:
        self.count = count
        self.pool = qs.Pool("Cranes", count)
        self._fleet = fleet
        self._free = list(range(count))
        # A crane may borrow a few vehicles from idle ones, but not so many that they queue back onto the road.
        self._most_under_way = min(vehicles_per_crane + vehicles_per_crane // 4, 8)
        self._moves = sim.counter("Crane moves")

    def assign(self, ship: Ship) -> None:
        ship.cranes, self._free = self._free[: ship.cranes_wanted], self._free[ship.cranes_wanted :]

    def release(self, ship: Ship) -> None:
        self._free = sorted(self._free + ship.cranes)

    def discharge(self, boxes: qs.Flow[Box, qs.Pull]) -> qs.Flow[Box, qs.Push]:
        route = {"origin": _crane_of, "destination": _block_of, "load": CYCLE, "unload": AT_THE_BLOCK}
        return self._by_crane(boxes, lambda box: box.crane, lambda lane: lane, route)

    def load(self, slots: qs.Flow[int, qs.Pull], exports: qs.Flow[Box, qs.Pull]) -> qs.Flow[Box, qs.Push]:
        supplies = iter(exports.then_pull_fork("Fetch", self.count))
        route = {"origin": _block_of, "destination": _crane_of, "load": AT_THE_BLOCK, "unload": CYCLE}
        return self._by_crane(slots, int, lambda lane: lane.then_match("Pick", next(supplies), _for_crane), route)

    def productivity(self, result: qs.Result) -> float | None:
        """Moves per hour for which a crane was given to a ship."""
        minutes, moves = result["Cranes"].busy_time, result["Crane moves"].value.mean
        return 60 * moves / minutes if minutes and moves is not None else None

    def _by_crane(
        self, jobs: qs.Flow[Any, qs.Pull], crane_of: Callable[[Any], int], pick: Callable[[Any], Any], route: Any
    ) -> qs.Flow[Box, qs.Push]:
        def carry(lane: qs.Flow[Any, qs.Pull]) -> Any:
            return pick(lane).then_transport("Carry", self._fleet, **route)

        lanes = [
            lane.then_queue(f"Work list {number}").then_subnetwork(f"Crane {number}", carry, self._most_under_way)
            for number, lane in enumerate(jobs.then_fork("By crane", self.count, by=crane_of))
        ]
        done = qs.join("Moved", lanes)
        done.node.on_leave(lambda _: self._moves.add())
        return done


def _crane_of(box: Box) -> str:
    return layout.crane(box.crane)


def _block_of(box: Box) -> str:
    return layout.waterside(box.block)


def _for_crane(crane: int, box: Box) -> Box:
    return Box(box.number, box.block, crane)
