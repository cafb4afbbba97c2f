"""Stopping at a decision in the middle of an event, as when a fork's policy asks for one.

While decisions are put to the caller, events run on a stack of their own, which can be left and taken up again.
"""

import threading
from typing import Any

from greenlet import getcurrent, greenlet

from quaysim.kernel.engine.calendar import Handler
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.scheduler import Scheduler

# Making a stack takes longer than most decisions do, so each thread keeps one that is idle.
_spare = threading.local()


class Suspender:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._calendar = scheduler, scheduler.calendar
        self._stack: Any = None
        self._is_suspended = False

    def run(self, until: int, priority: int, budget: int) -> bool:
        """As `Calendar.run`. It first finishes the event that was left."""
        calendar = self._calendar
        if self._is_suspended:
            calendar.halted_by, calendar.budget = None, 0
            self._switch()
            if calendar.halted_by is not None:
                return False
        if not self._scheduler.is_asking:
            return calendar.run(until, priority, budget)
        self._stack = _spare.__dict__.pop("stack", None) or greenlet(_serve)
        return self._switch(calendar.run, until, priority, budget)

    def put_to_caller(self, decision: Decision) -> None:
        """It returns when the run goes on."""
        if getcurrent() is not self._stack:
            return
        calendar, actor = self._calendar, self._calendar.actor
        calendar.halt(Handler())
        self._scheduler.decision, self._is_suspended, calendar.actor = decision, True, None
        self._stack.parent.switch(False)
        self._scheduler.decision, calendar.actor = None, actor

    def close(self) -> None:
        """Give up the event that was left, or Python could never clear the simulator away."""
        if self._is_suspended:
            stack, self._stack, self._is_suspended, self._calendar.broken = self._stack, None, False, True
            stack.parent = getcurrent()
            stack.throw()

    def _switch(self, *call: Any) -> bool:
        self._stack.parent, self._is_suspended = getcurrent(), False
        is_done: bool = self._stack.switch(list(call))
        if not self._is_suspended:
            _spare.stack, self._stack = self._stack, None
        return is_done


def _serve(call: list[Any]) -> None:
    """Make one call after another. While it is idle, it keeps nothing of them alive."""
    while True:
        outcome = call[0](*call[1:])
        call.clear()
        call = getcurrent().parent.switch(outcome)
