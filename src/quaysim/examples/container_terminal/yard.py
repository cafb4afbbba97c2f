"""Imports dwell until their owners book a truck. Exports wait for a ship with room for them."""

from collections import deque

import quaysim as qs

from .cargo import Box, Truck


class Yard:
    def __init__(self, network: qs.Network, dwell_days: float) -> None:
        self.delivered: qs.Connection[Box] = network.connection()
        self.exports = self.delivered.then_queue("Export stacks")
        self.exports.node.on_enter(self._offer_export)
        self._dwell = qs.gamma(mean=1440 * dwell_days, std=720 * dwell_days)
        self._unbooked_exports = 0
        self._unbooked_imports: deque[Box] = deque()

    def store_imports(self, boxes: qs.Flow[Box, qs.Push]) -> qs.Flow[Box, qs.Pull]:
        """Returns the boxes that are ready to be collected."""
        ready = boxes.then_delay("Import dwell", self._dwell).then_queue("Import stacks")
        ready.node.on_enter(self._unbooked_imports.append)
        return ready

    def book_import(self) -> Truck | None:
        """A truck for the box that has been ready longest, if there is one."""
        if not self._unbooked_imports:
            return None
        box = self._unbooked_imports.popleft()
        return Truck(box.number, box.block, is_collecting=True)

    def book_exports(self, room: int) -> int:
        """How many boxes a ship with this much room gets."""
        count = min(room, self._unbooked_exports)
        self._unbooked_exports -= count
        return count

    def _offer_export(self, _: Box) -> None:
        self._unbooked_exports += 1
