"""The base of the compiled half of every labelled part: a node, a resource, a fleet. Compiled."""

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar, Handler
from quaysim.kernel.errors import RunError

# A capacity or a count that has no limit.
UNLIMITED: Final[i64] = 2**61


class Core(Handler):
    """It calls users' functions, and words errors so that they name the part and the time."""

    def __init__(self, calendar: Calendar, label: str) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.label: Final = label
        # Whether anybody has ever watched it as a cause of waiting. Until then, it need not say when it changes.
        self.is_consulted = False

    def signalled(self) -> None:
        """A variable that it listens to has changed. That may be in the middle of an event, so nothing may move."""

    def state(self) -> i64:
        """A number that differs whenever it may hold up other work than before."""
        return 0

    def call(self, function: Callable[[Any], object], argument: object) -> object:
        try:
            return function(argument)
        except BaseException as error:
            self.blame(error)
            raise

    def call_with_two(self, function: Callable[[Any, Any], object], first: object, second: object) -> object:
        try:
            return function(first, second)
        except BaseException as error:
            self.blame(error)
            raise

    def blame(self, error: BaseException) -> None:
        """Add the part and the time to an error from a user's function, unless a part further in has done so."""
        if not self.calendar.broken:
            error.add_note(f"In {self.where()}.")
        self.calendar.broken = True

    def where(self) -> str:
        return f"{self.label!r} at {self.calendar.scale.describe(self.calendar.now)}"

    def failure(self, problem: str, kind: type[RunError] = RunError) -> RunError:
        self.calendar.broken = True
        return kind(f"{self.where()}: {problem}")

    def is_lower(self, first: Any, second: Any) -> bool:
        """Compare two priorities."""
        try:
            return bool(first < second)
        except (TypeError, ValueError):
            problem = f"the priorities {first!r} and {second!r} cannot be compared. Give numbers, or one type."
            raise self.failure(problem) from None
