"""The table of the events that may be called off. Compiled.

Such an event is on the calendar only as the number of its slot here. Calling it off marks the slot, and the calendar
drops the event when it comes to it.
"""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros

# No timer has this handle, and cancelling it does nothing.
NO_TIMER: Final[i64] = 0
NOT_DUE: Final[i64] = -1

# A handle is the number of a slot, with a count of its uses in front. So an old handle never touches a new timer.
_SLOT_BITS: Final[i64] = 30
_SLOT_MASK: Final[i64] = 2**30 - 1
_HANDLE_MASK: Final[i64] = 2**62 - 1
# Where the fields of a slot lie. While it is free, its entry is the next free slot.
_HANDLE: Final[i64] = 0
_TIME: Final[i64] = 1
_ENTRY: Final[i64] = 2
_IN_BACKGROUND: Final[i64] = 3
_WIDTH: Final[i64] = 4
_NO_SLOT: Final[i64] = -1


@final
class TimerTable:
    def __init__(self) -> None:
        # How many of the events on the calendar are cancelled, and how many others are in the background.
        self.cancelled: i64 = 0
        self.in_background: i64 = 0
        self._cells = vec[i64]()
        self._free: i64 = _NO_SLOT

    def add(self, time: i64, entry: i64, in_background: bool) -> i64:
        """Returns the handle."""
        if self._free == _NO_SLOT:
            self._grow()
        cells, slot = self._cells, self._free
        self._free = cells[slot + _ENTRY]
        handle = (cells[slot + _HANDLE] + (1 << _SLOT_BITS)) & _HANDLE_MASK
        cells[slot + _HANDLE] = handle
        cells[slot + _TIME] = time
        cells[slot + _ENTRY] = entry
        cells[slot + _IN_BACKGROUND] = i64(in_background)
        self.in_background += i64(in_background)
        return handle

    def due(self, handle: i64) -> i64:
        slot = slot_of(handle)
        return self._cells[slot + _TIME] if handle != NO_TIMER and self._cells[slot + _HANDLE] == handle else NOT_DUE

    def cancel(self, handle: i64) -> i64:
        """Returns when it was due."""
        time, slot = self.due(handle), slot_of(handle)
        if time != NOT_DUE:
            self.cancelled += 1
            self.in_background -= self._cells[slot + _IN_BACKGROUND]
            self._cells[slot + _TIME] = NOT_DUE
        return time

    def is_in_background(self, slot: i64) -> bool:
        return self._cells[slot + _IN_BACKGROUND] != 0

    def drop_if_cancelled(self, slot: i64) -> bool:
        if self._cells[slot + _TIME] != NOT_DUE:
            return False
        self.cancelled -= 1
        self._cells[slot + _ENTRY], self._free = self._free, slot
        return True

    def take(self, slot: i64) -> i64:
        """Free the slot of a timer that fires, and return its entry."""
        cells = self._cells
        entry = cells[slot + _ENTRY]
        self.in_background -= cells[slot + _IN_BACKGROUND]
        cells[slot + _TIME] = NOT_DUE
        cells[slot + _ENTRY], self._free = self._free, slot
        return entry

    def _grow(self) -> None:
        size: i64 = len(self._cells)
        self._cells = extend(self._cells, zeros(_WIDTH * max(size // 16, 16)))
        for number in range(size // _WIDTH, len(self._cells) // _WIDTH):
            slot = number * _WIDTH
            self._cells[slot + _HANDLE] = slot
            self._cells[slot + _ENTRY], self._free = self._free, slot


def slot_of(handle: i64) -> i64:
    return handle & _SLOT_MASK
