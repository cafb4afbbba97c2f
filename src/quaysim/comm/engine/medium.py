"""The registered devices, and who hears what."""

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from quaysim.comm.engine.device import Device, MediumBase
from quaysim.comm.engine.message import Message
from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.randomness.variates import Stream
from quaysim.roads.motion.bodies import NOWHERE
from quaysim.roads.motion.cells import CellGrid

_UNLIMITED: Final = math.inf


@final
class Medium(MediumBase):
    def __init__(self, make_generator: Callable[[], object]) -> None:
        super().__init__()
        self.count: i64 = 0
        self.sent: i64 = 0
        self.delivered: i64 = 0
        self.lost: i64 = 0
        # While it is a list, what happens is noted in it: the event, the device concerned, and the message.
        self.log: list[tuple[str, Device, Message]] | None = None
        # By slot. One that leaves makes a gap, so that the slots stay in the order of registration.
        self._devices: list[Device | None] = []
        self._luck: Final = Stream(make_generator)
        self._cells = CellGrid()
        self._delivery: i64 = 0
        self._indexed_in: i64 = -1
        # The slots that the message in hand reaches. There is room for all.
        self._audience = zeros(0)

    def add(self, device: Device) -> None:
        if len(self._devices) > 2 * self.count + 16:
            self._close_gaps()
        device.slot = len(self._devices)
        self._devices.append(device)
        self.count += 1
        self.inboxes.reserve(len(self._devices))
        if len(self._audience) < len(self._devices):
            self._audience = append(self._audience, 0)
        if len(device.pending) > 0:
            device.list_as_sender()

    def remove(self, device: Device) -> None:
        device.empty_inbox()
        self._cells.remove(device.slot)
        self._devices[device.slot] = None
        device.slot = NOWHERE
        self.count -= 1

    def deliver(self) -> None:
        if not self.senders:
            return
        self._empty_inboxes()
        self._delivery += 1
        senders, self.senders = self.senders, []
        if not _are_in_order(senders):
            senders.sort(key=_slot_of)
        for sender in senders:
            sender.is_listed = False
            if sender.slot != NOWHERE:
                self._send_outbox(sender)
        self.inboxes.sort()
        self.delivered += self.inboxes.copies

    def _send_outbox(self, sender: Device) -> None:
        pending = sender.pending
        held: i64 = 0
        for message in pending:
            if message.range == _UNLIMITED or sender.locate(self._delivery):
                self._transmit(sender, message)
            else:
                pending[held] = message
                held += 1
        while len(sender.pending) > held:  # this keeps the room for the next tick's
            sender.pending, _ = pop(sender.pending)
        if held > 0:
            sender.list_as_sender()

    def _transmit(self, sender: Device, message: Message) -> None:
        sender.sent += 1
        self.sent += 1
        self._note("send", sender, message)
        if message.to is not None:
            count = self._find_addressee(sender, message)
        elif message.range == _UNLIMITED:
            count = self._find_everyone(sender)
        else:
            count = self._find_neighbours(sender, message.range)
        if self.is_lossy or self.log is not None:
            count = self._try_each(sender, message, count)
        if count > 0:
            self.inboxes.add(message, self._audience, count)

    # Each of these three fills `_audience`, and returns its size.

    def _find_addressee(self, sender: Device, message: Message) -> i64:
        device = self.device_of(message.to)
        if device is None or device.slot == NOWHERE or not self._is_in_range(sender, device, message.range):
            self._lose(sender if device is None else device, message)
            return 0
        self._audience[0] = device.slot
        return 1

    def _find_everyone(self, sender: Device) -> i64:
        count: i64 = 0
        for device in self._devices:
            if device is not None and device is not sender:
                self._audience[count] = device.slot
                count += 1
        return count

    def _find_neighbours(self, sender: Device, reach: float) -> i64:
        if self._indexed_in != self._delivery:
            self._index()
        return self._cells.search_disc(sender.x, sender.y, reach, sender.slot, self._audience)

    def _try_each(self, sender: Device, message: Message, count: i64) -> i64:
        """Keep those of the audience who get the message. They draw in slot order, not in that of the index."""
        audience = self._audience
        _sort(audience, count)
        kept: i64 = 0
        for i in range(count):
            device = self._devices[audience[i]]
            assert device is not None
            chance = sender.chance * device.chance
            if chance == 1.0 or self._luck.uniform() < chance:
                self._note("receive", device, message)
                audience[kept] = device.slot
                kept += 1
            else:
                self._lose(device, message)
        return kept

    def _is_in_range(self, sender: Device, device: Device, reach: float) -> bool:
        if reach == _UNLIMITED:
            return True
        if not device.locate(self._delivery):
            return False
        across, up = device.x - sender.x, device.y - sender.y
        return math.sqrt(across * across + up * up) <= reach

    def _lose(self, device: Device, message: Message) -> None:
        self.lost += 1
        self._note("lose", device, message)

    def _note(self, event: str, device: Device, message: Message) -> None:
        if self.log is not None:
            self.log.append((event, device, message))

    def _index(self) -> None:
        self._indexed_in = self._delivery
        cells = self._cells
        for device in self._devices:
            if device is not None:
                if device.locate(self._delivery):
                    cells.place(device.slot, device.x, device.y)
                else:
                    cells.remove(device.slot)

    def _empty_inboxes(self) -> None:
        inboxes = self.inboxes
        for i in range(inboxes.reached_count):
            if inboxes.count(inboxes.reached[i]) > 0:
                device = self._devices[inboxes.reached[i]]
                assert device is not None
                device.empty_inbox()
        inboxes.clear()

    def _close_gaps(self) -> None:
        self._empty_inboxes()
        devices, self._devices = self._devices, []
        for device in devices:
            if device is not None:
                device.slot = len(self._devices)
                self._devices.append(device)
        self._cells = CellGrid()


def _slot_of(device: Device) -> int:
    return device.slot


def _are_in_order(devices: list[Device]) -> bool:
    previous: i64 = NOWHERE
    for device in devices:
        if device.slot < previous:
            return False
        previous = device.slot
    return True


def _sort(values: vec[i64], count: i64) -> None:
    """Shell's sort of the first `count` values, in place."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 16 else 1
        for i in range(gap, count):
            value, place = values[i], i
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
