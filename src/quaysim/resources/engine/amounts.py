"""Amounts of a resource, and the meters for them."""

import math
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.stats.engine.meters import EXACT_LEVELS, LevelMeter, ValueMeter

# Amounts are counted in millionths, so that giving back what was taken leaves no rounding error.
UNIT: Final[i64] = 1_000_000
LARGEST_AMOUNT: Final = 1e12
NO_AMOUNT: Final[i64] = -1


def millionths(amount: Any) -> i64:
    """An amount as it is counted, or `NO_AMOUNT`. It is rounded down, so that six sixths fit in 1."""
    if not ((isinstance(amount, (int, float)) or is_number(amount)) and 0 <= amount <= LARGEST_AMOUNT):
        return NO_AMOUNT
    number = float(amount)
    whole = i64(number)
    # In floating point, 0.29 is a hair under 290,000 millionths.
    return whole * UNIT + i64((number - float(whole)) * 1e6 + min(1e-6 + number * 1e-9, 0.5))


def size_in_millionths(size: Any) -> i64:
    return UNLIMITED if size is None or (isinstance(size, float) and size == math.inf) else millionths(size)


def in_units(amount: i64) -> float:
    return math.inf if amount == UNLIMITED else float(amount) / 1e6


@final
class AmountMeter:
    """An amount over time. While that is a small whole number, it is timed in the cheaper way."""

    def __init__(self, calendar: Calendar) -> None:
        self.value: i64 = 0
        self._calendar: Final = calendar
        self._whole: Final = LevelMeter(calendar)
        self._fine: ValueMeter | None = None

    def set(self, value: i64) -> None:
        self.value = value
        units = value // UNIT
        if self._fine is None and units * UNIT == value and units < EXACT_LEVELS:
            self._whole.change(self._calendar.now, units - self._whole.value)
            return
        if self._fine is None:
            self._fine = self._whole.as_values()
        self._fine.record(float(value) / 1e6)

    def meter(self) -> LevelMeter | ValueMeter:
        """In units."""
        return self._whole if self._fine is None else self._fine


@final
class Duty:
    """How much of something is scheduled, and how much is at work. Work beyond the schedule is overtime."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar: Final = calendar
        self.scheduled: Final = AmountMeter(calendar)
        self.at_work: Final = AmountMeter(calendar)
        # The larger of the two.
        self.on_duty: Final = AmountMeter(calendar)
        self.has_had_limit = True
        # What is scheduled and not at work, which is below 0 during overtime.
        self._idle: i64 = 0

    def schedule(self, size: i64) -> None:
        """While there is no limit, just what is at work counts as on duty."""
        self.has_had_limit = self.has_had_limit and size != UNLIMITED
        self.scheduled.set(0 if size == UNLIMITED else size)
        self._follow()

    def work(self, change: i64) -> None:
        self.at_work.set(self.at_work.value + change)
        if self._idle < 0 or self._idle < change:
            self._follow()
        else:
            self._idle -= change

    def _follow(self) -> None:
        self._idle = self.scheduled.value - self.at_work.value
        on_duty = max(self.scheduled.value, self.at_work.value)
        if on_duty != self.on_duty.value:
            self.on_duty.set(on_duty)
