"""Waiting until a level or a schedule passes a test."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.calendar import Calendar
from quaysim.kernel.core import Core
from quaysim.resources.engine.variables import Variable
from quaysim.resources.engine.wait_list import Entry, WaitList
from quaysim.resources.engine.waits import Actor, Wait


@final
class Until(Wait):
    """It finds its run when it is yielded, as a schedule belongs to none."""

    def __init__(self, setting: object, cause: str, test: Callable[[Any], object]) -> None:
        super().__init__(cause)
        self.is_prompt = True
        self.test: Final = test
        self._setting: Final = setting
        self._place: _Place | None = None

    def begin(self, actor: Actor) -> None:
        if self._place is None:
            watch = cast(Watch, actor.watch(self._setting))
            if watch.passes(self):
                self.finish(watch.variable.value)
            else:
                self._place = _Place(watch, self)
                watch.line.add(self._place)

    def abandon(self) -> None:
        place, self._place = self._place, None
        if place is not None:
            place.watch.remove(place)


@final
class _Place(Entry):
    def __init__(self, watch: "Watch", until: Until) -> None:
        super().__init__()
        self.watch: Final = watch
        self.until: Final = until
        self.ticket = watch.calendar.new_ticket()


@final
class Watch(Core):
    """Those who wait on one variable. They go on one by one, so that a test still holds when its process does."""

    def __init__(self, calendar: Calendar, label: str, variable: Variable) -> None:
        super().__init__(calendar, label)
        self.variable: Final = variable
        self.line: Final = WaitList(self)
        self._next: Entry | None = None
        self._passed: i64 = 0
        calendar.add(self)
        calendar.dependants.append(self)
        variable.listen(self)

    def passes(self, until: Until) -> bool:
        return bool(self.call(until.test, self.variable.value))

    def remove(self, place: Entry) -> None:
        if self._next is place:
            self._next = place.after
        self.line.remove(place)

    def signalled(self) -> None:
        self._next = self.line.first
        if self._next is not None:
            self.calendar.postpone(self)

    def catch_up(self) -> None:
        while self._next is not None:
            until = cast(_Place, self._next).until
            self._next = self._next.after
            if self.passes(until):
                self._passed += 1
                until.abandon()
                until.finish(self.variable.value)
                self.calendar.postpone(self)
                return

    def awaits_background(self) -> bool:
        return self.line.first is not None and self.variable.is_scheduled

    def progress(self) -> i64:
        return self._passed
