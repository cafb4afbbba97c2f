"""The core of a bulk store. Between its events the amount changes at a steady rate, so it needs no ticks.

An amount with a rate flows. One without is a claim on the room or on the stock, and moves at once when it is granted.
"""

import math
from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.calendar import ENDING, Calendar
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.resources.engine.causes import Cause
from quaysim.resources.engine.claims import Claim, Need, ResourceCore
from quaysim.resources.engine.variables import Variable
from quaysim.stats.engine.meters import LevelMeter, ValueMeter

# As a share of the capacity: amounts that differ by less than this are equal.
_TOLERANCE: Final = 1e-11
# For the histogram, a change from empty to full is cut into so many steps.
_STEPS_METERED: Final = 64.0


class Movement:
    """An amount on its way into or out of a store. Its `rate`, if it has one, is per `per` microseconds."""

    def __init__(self, is_fill: bool, amount: float, rate: Variable | None, per: i64) -> None:
        self.is_fill: Final = is_fill
        self.amount: Final = amount
        self.rate: Final = rate
        self.per: Final = per
        self.left = amount
        self.is_done = False
        # What moves in a microsecond, and what would if the store let it.
        self.flow = 0.0
        self.limit = 0.0
        # The value of its rate that `limit` was worked out from.
        self.rate_read: object = math.nan
        # The microseconds that the store has cost it, and those for which its own rate has been 0.
        self.held_up = 0.0
        self.stopped = 0.0
        self.claim: Lump | None = None

    def finished(self) -> None:
        """It may be called in the middle of any event, so nothing may move."""

    def set_stalled(self, is_stalled: bool) -> None:
        """Nothing of it moves for now, or some does again."""


@final
class Lump(Claim):
    def __init__(self, side: "BulkSide", movement: Movement) -> None:
        need = Need(side, 1)
        need.wish = movement
        super().__init__(side.calendar, need)
        self._store: Final = side.store
        self._movement: Final = movement

    def proceed(self) -> None:
        self.take()
        self._store.finish_lump(self._movement)


@final
class BulkSide(ResourceCore):
    """The line for room, or the line for stock."""

    def __init__(self, store: "BulkCore", is_fill: bool) -> None:
        super().__init__(store.calendar, store.label, False)
        self.store: Final = store
        self.flowing: Final[list[Movement]] = []
        self.moved = 0.0
        self._is_fill: Final = is_fill

    def fits(self, need: Need) -> bool:
        return self.lack(need) <= self.store.tolerance

    def take(self, need: Need) -> None:
        self.store.move_lump(cast(Movement, need.wish))

    def lack(self, need: Need) -> float:
        stock = self.store.amount()
        return cast(Movement, need.wish).left - (self.store.capacity - stock if self._is_fill else stock)

    def wanted(self) -> float:
        return math.fsum([movement.limit for movement in self.flowing])

    def share_out(self, flow: float) -> float:
        """Give each its rate in the order in which they began, as far as the flow goes. Returns how much that is."""
        total = 0.0
        for movement in self.flowing:
            was_stalled = movement.flow == 0.0
            movement.flow = max(min(movement.limit, flow - total), 0.0)
            total += movement.flow
            if was_stalled != (movement.flow == 0.0):
                self.store.changed_pace.append(movement)
        return total


@final
class BulkCore(Core):
    def __init__(self, calendar: Calendar, label: str, capacity: float, variable: Variable) -> None:
        super().__init__(calendar, label)
        self.capacity: Final = capacity
        self.tolerance: Final = capacity * _TOLERANCE
        self.variable: Final = variable
        self.cause: Final = Cause(self, label)
        self.intake: Final = BulkSide(self, True)
        self.outlet: Final = BulkSide(self, False)
        self.changed_pace: Final[list[Movement]] = []
        # It comes before its meters, so that they are up to date when a warm-up ends.
        calendar.meters.append(self)
        self.full: Final = LevelMeter(calendar)
        self.empty: Final = LevelMeter(calendar)
        self._meter: Final = ValueMeter(calendar, True)
        # The amount as it stood at `_since`, and what it has gained in each microsecond from then.
        self._amount: float = float(variable.value)
        self._since: i64 = calendar.now
        self._net = 0.0
        self._timer: i64 = NO_TIMER
        self._rates: Final[set[Variable]] = set()
        self._finished: i64 = 0
        self._meter.level = self._amount
        calendar.add(self)
        calendar.dependants.append(self)
        self._plan()

    def amount(self) -> float:
        return self._within(self._amount + self._net * float(self.calendar.now - self._since))

    def moved(self, side: BulkSide) -> float:
        passed = float(self.calendar.now - self._since)
        return side.moved + math.fsum([min(movement.flow * passed, movement.left) for movement in side.flowing])

    def meter(self) -> ValueMeter:
        """A copy to read, up to now."""
        meter = self._meter.copy()
        self._slide(meter, self.amount())
        return meter

    def begin(self, movement: Movement) -> None:
        """Set it going, or going again."""
        side, rate = self.intake if movement.is_fill else self.outlet, movement.rate
        if rate is None:
            movement.claim = Lump(side, movement)
            if movement.claim.request(None):
                self.finish_lump(movement)
            else:
                self._replan()
                movement.set_stalled(True)
            return
        if not rate.is_final and rate not in self._rates:
            self._rates.add(rate)
            rate.listen(self)
        self._advance()
        side.flowing.append(movement)
        self.changed_pace.append(movement)
        self._plan()

    def halt(self, movement: Movement) -> None:
        """What has moved stays moved. It loses its turn."""
        side = self.intake if movement.is_fill else self.outlet
        if movement.claim is not None:
            self._drop_claim(movement)
        elif movement in side.flowing:
            self._advance()
            side.flowing.remove(movement)
            movement.flow = 0.0
        self._replan()

    def move_lump(self, movement: Movement) -> None:
        self._advance()
        (self.intake if movement.is_fill else self.outlet).moved += movement.left
        self._amount = self._within(self._amount + (movement.left if movement.is_fill else -movement.left))
        self._meter.record(self._amount)
        movement.left = 0.0

    def finish_lump(self, movement: Movement) -> None:
        self._drop_claim(movement)
        self._finish(movement)
        self._replan()

    def signalled(self) -> None:
        self._replan()

    def fire(self, token: i64) -> None:
        self._replan()

    def restart(self) -> None:
        self._advance()

    def awaits_background(self) -> bool:
        flowing = self.intake.flowing + self.outlet.flowing
        return any(movement.rate is not None and movement.rate.is_scheduled for movement in flowing)

    def progress(self) -> i64:
        return self._finished

    def _drop_claim(self, movement: Movement) -> None:
        claim, movement.claim = movement.claim, None
        if claim is not None:
            movement.held_up += float(self.calendar.now - claim.since)
            claim.release()

    def _finish(self, movement: Movement) -> None:
        movement.is_done = True
        self._finished += 1
        movement.finished()

    def _replan(self) -> None:
        self._advance()
        self._plan()

    def _advance(self) -> None:
        """Book what has flowed. Events fall on whole microseconds, so the last of them may have less to carry."""
        passed = float(self.calendar.now - self._since)
        if passed == 0.0:
            return
        self._since = self.calendar.now
        amount = self._amount + self._book(self.intake, passed) - self._book(self.outlet, passed)
        self._amount = self._within(amount)
        excess = abs(amount - self._amount)
        side = self.intake if amount > self._amount else self.outlet
        for movement in reversed(side.flowing if excess > self.tolerance else []):
            back = min(excess, movement.flow * passed)
            movement.left += back
            side.moved -= back
            excess -= back
        self._slide(self._meter, self._amount)

    def _book(self, side: BulkSide, passed: float) -> float:
        total = 0.0
        for movement in side.flowing:
            moved = min(movement.flow * passed, movement.left)
            movement.left -= moved
            total += moved
            if movement.limit == 0.0:
                movement.stopped += passed
            else:
                movement.held_up += passed * (1.0 - movement.flow / movement.limit)
        side.moved += total
        return total

    def _within(self, amount: float) -> float:
        return 0.0 if amount < self.tolerance else self.capacity if amount > self.capacity - self.tolerance else amount

    def _slide(self, meter: ValueMeter, amount: float) -> None:
        meter.slide(amount, 1 + i64(_STEPS_METERED * abs(amount - meter.level) / self.capacity))

    def _plan(self) -> None:
        """Share out the flows, and set the timer to when they next change."""
        intake, outlet, now = self.intake, self.outlet, self.calendar.now
        self._take_stock(intake)
        self._take_stock(outlet)
        is_full, is_empty = self._amount == self.capacity, self._amount == 0.0
        inflow = intake.share_out(outlet.wanted() if is_full else math.inf)
        outflow = outlet.share_out(inflow if is_empty else math.inf)
        net = inflow - outflow
        self._net = net = 0.0 if abs(net) < 1e-12 * inflow else net
        self.full.change(now, i64(is_full and net == 0.0) - self.full.value)
        self.empty.change(now, i64(is_empty and net == 0.0) - self.empty.value)
        self.calendar.cancel(self._timer)
        span = self._time_to_next_change()
        due = now + max(i64(math.ceil(span - 1e-3)), 1) if span < float(END_OF_TIME - now) else now
        if due > now:
            self._timer = self.calendar.set_timer(due, ENDING, self.address, 0)
        self.variable.slide(self._amount, now, self._within(self._amount + net * float(due - now)), due)
        intake.changed()
        outlet.changed()
        while self.changed_pace:
            movement = self.changed_pace.pop()
            movement.set_stalled(movement.flow == 0.0)

    def _take_stock(self, side: BulkSide) -> None:
        """Finish the movements that are through, and read the rates of the others."""
        for movement in list(side.flowing):
            if movement.left <= self.tolerance + 1e-3 * movement.flow:
                side.flowing.remove(movement)
                self._finish(movement)
            elif movement.rate is not None and movement.rate.value is not movement.rate_read:
                rate = movement.rate_read = movement.rate.value
                if not (is_number(rate) and 0 <= rate < 1e100):
                    raise self.failure(
                        f"a rate follows {movement.rate.name}, which is {rate!r}. Keep it at 0 or above."
                    )
                movement.limit = float(rate) / float(movement.per)

    def _time_to_next_change(self) -> float:
        net, span = self._net, math.inf
        for movement in self.intake.flowing + self.outlet.flowing:
            if movement.flow > 0.0:
                span = min(span, movement.left / movement.flow)
        if net != 0.0:
            span = min(span, (self.capacity - self._amount if net > 0.0 else self._amount) / abs(net))
            side = self.outlet if net > 0.0 else self.intake
            lack = 0.0 if side.line.first is None else side.lack(cast(Need, side.line.first))
            if lack > self.tolerance:
                span = min(span, lack / abs(net))
        return span
