"""A value that changes during a run, by a schedule or by the model's hand, and tells the links that depend on it."""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.calendar import CHANGE
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.network.engine.holder import UNLIMITED
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.routine import Routine


@final
class Signal:
    def __init__(self, name: str, value: object) -> None:
        self.name: Final = name
        self.value: Any = value
        # Its schedule has made its last change.
        self.is_final = False
        self._listeners: Final[list[Link]] = []

    def listen(self, link: Link) -> None:
        self._listeners.append(link)

    def set(self, value: object) -> None:
        self.value = value
        for link in self._listeners:
            link.signalled()

    def count(self, link: Link, setting: str, most: i64) -> i64:
        """The value as a number of servers or places."""
        if most == UNLIMITED and (self.value is None or self.value == math.inf):
            return UNLIMITED
        try:
            return whole_number(f"{setting}, which follows {self.name},", self.value, 0, most)
        except ModelError as error:
            raise link.failure(str(error)) from None


@final
class Timekeeper(Routine):
    """Sets all signals that follow schedules. Those due at one instant change together, before anything else."""

    def __init__(self, items: Items) -> None:
        super().__init__(items, CHANGE)
        # For each signal: the time of its next change, its number, the value, itself, and its later changes.
        self._due: Final[list[Any]] = []
        self._signals = 0

    def follow(self, name: str, changes: Iterator[Any]) -> Signal:
        signal = Signal(name, next(changes)[1])
        self._signals += 1
        self._await_next(self._signals, signal, changes)
        return signal

    def act(self) -> None:
        while self._due and self._due[0][0] == self.calendar.now:
            _, number, value, signal, changes = heappop(self._due)
            self._await_next(number, signal, changes)
            signal.set(value)

    def _await_next(self, number: int, signal: Signal, changes: Iterator[Any]) -> None:
        try:
            change = next(changes, None)
        except BaseException:
            self.calendar.broken = True
            raise
        signal.is_final = change is None
        if change is not None:
            heappush(self._due, (change[0], number, change[1], signal, changes))
            self.plan(change[0])
