"""Waiting until a level or a schedule passes a test."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import CHANGE, Calendar
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER, NOT_DUE
from quaysim.resources.engine.variables import Variable, first_time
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
                self.finish(watch.value())
            else:
                self._place = _Place(watch, self)
                watch.line.add(self._place)
                watch.look_ahead(self)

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
        self._timer: i64 = NO_TIMER
        calendar.add(self)
        calendar.dependants.append(self)
        variable.listen(self)

    def passes(self, until: Until) -> bool:
        return bool(self.call(until.test, self.value()))

    def value(self) -> object:
        return self.variable.at(self.calendar.now)

    def look_ahead(self, until: Until) -> None:
        """Set the timer to when a sliding value comes to pass this test, unless it is set to fire before."""
        calendar, variable = self.calendar, self.variable
        if variable.is_sliding:
            due = calendar.timers.due(self._timer)
            end = variable.slides_until if due == NOT_DUE else due
            time = first_time(lambda time: bool(self.call(until.test, variable.at(time))), calendar.now, end)
            if time != NEVER:
                calendar.cancel(self._timer)
                self._timer = calendar.set_timer(time, CHANGE, self.address, 0)

    def fire(self, token: i64) -> None:
        self.signalled()

    def remove(self, place: Entry) -> None:
        if self._next is place:
            self._next = place.after
        self.line.remove(place)

    def signalled(self) -> None:
        self.calendar.cancel(self._timer)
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
                until.finish(self.value())
                self.calendar.postpone(self)
                return
            self.look_ahead(until)

    def awaits_background(self) -> bool:
        return self.line.first is not None and self.variable.is_scheduled

    def progress(self) -> i64:
        return self._passed
