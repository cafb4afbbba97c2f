"""Python functions on the calendar. Compiled."""

from collections.abc import Callable
from types import GeneratorType
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.checks import never_run
from quaysim.kernel.engine.calendar import MOST_AT_ONE_INSTANT, Calendar, Handler, InstantCounter
from quaysim.kernel.errors import RunError

_GENERATOR: Final[Any] = GeneratorType


@final
class Callbacks(Handler):
    """Python functions that wait for their time."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self._waiting: dict[int, tuple[Callable[[], object], int]] = {}
        self._issued: i64 = 0
        self.is_firing = False
        self._chained: Final = InstantCounter()

    def call_at(self, time: i64, priority: i64, function: Callable[[], object]) -> i64:
        """Returns a number for `cancel`."""
        calendar = self._calendar
        if self.is_firing and time == calendar.now and self._chained.add(time) > MOST_AT_ONE_INSTANT:
            raise RunError(
                f"At {calendar.scale.describe(time)}, {_name(function)} was scheduled with no delay over and over,"
                " so time cannot move on. Give it a delay above zero."
            )
        self._issued += 1
        self._waiting[self._issued] = function, calendar.set_timer(time, priority, self.address, self._issued)
        return self._issued

    def cancel(self, number: i64) -> None:
        if number in self._waiting:
            self._calendar.cancel(self._waiting.pop(number)[1])

    def fire(self, token: i64) -> None:
        function = self._waiting.pop(token)[0]
        self.is_firing = True
        try:
            if type(answer := function()) is _GENERATOR:
                raise never_run(f"{_name(answer)}()")
        except Exception as error:
            error.add_note(f"In {_name(function)}, called at {self._calendar.scale.describe(self._calendar.now)}.")
            raise
        finally:
            self.is_firing = False


def _name(function: object) -> str:
    return str(getattr(function, "__qualname__", "a function"))
