"""Which of its resources a process's claim on several has lacked, and for how long."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar, Handler
from quaysim.resources.engine.causes import Inquiry
from quaysim.resources.engine.claims import Claim


@final
class Shortfall:
    """Resources that lack at once share the time equally, as they do for an item in a queue."""

    def __init__(self, now: i64) -> None:
        self.lacking: list[str] = []
        self._since: i64 = now
        self._micros: Final[dict[str, float]] = {}

    def micros_by_label(self, now: i64) -> dict[str, float]:
        for label in self.lacking:
            self._micros[label] = self._micros.get(label, 0.0) + float(now - self._since) / float(len(self.lacking))
        self._since = now
        return self._micros.copy()

    def switch(self, lacking: list[str], now: i64) -> None:
        self.micros_by_label(now)
        self.lacking = lacking


@final
class ShortfallWatch(Handler):
    """Asks its waiting claims what they lack, whenever one of their resources has changed."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self._waiting: Final[dict[Claim, Shortfall]] = {}
        calendar.add(self)

    def follow(self, claim: Claim) -> Shortfall:
        shortfall = self._waiting[claim] = Shortfall(self._calendar.now)
        self._calendar.postpone(self)
        return shortfall

    def catch_up(self) -> None:
        for claim, shortfall in list(self._waiting.items()):
            inquiry = Inquiry(self, True)
            if claim.is_waiting():
                claim.explain(inquiry)
            else:
                del self._waiting[claim]
            shortfall.switch(list({cause.label: None for cause in inquiry.lacking}), self._calendar.now)
