"""What work waits for: the causes, an inquiry into them, and the sums of the time that each has cost."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar, Handler
from quaysim.kernel.engine.core import Core

NOBODY: Final[i64] = -1
_MOST_SEARCHED: Final[i64] = 16


@final
class Cause(Handler):
    """Something that can hold work up. Its owner calls `changed`, and those who watch it hear of that, once."""

    def __init__(self, owner: Core, label: str) -> None:
        super().__init__()
        self.owner: Final = owner
        self.label: Final = label
        self.is_watched = False
        # The identity of the item that last stopped waiting for it, and the length of that wait.
        self.waiter: i64 = NOBODY
        self.waited: i64 = 0
        self._watchers: Final[list[Handler]] = []
        # The same, once there are too many to search.
        self._many_watchers: set[Handler] | None = None
        self._state: i64 = 0

    def watch(self, watcher: Handler) -> None:
        if self.address < 0:
            self.owner.calendar.add(self)
        self.catch_up()
        self.is_watched = self.owner.is_consulted = True
        if len(self._watchers) < _MOST_SEARCHED:
            if watcher not in self._watchers:
                self._watchers.append(watcher)
            return
        if self._many_watchers is None:
            self._many_watchers = set(self._watchers)
        if watcher not in self._many_watchers:
            self._many_watchers.add(watcher)
            self._watchers.append(watcher)

    def use_up_wait(self, waiter: i64) -> i64:
        """For how long this one has waited for it, since that was last asked."""
        waited = self.waited if self.waiter == waiter else i64(0)
        self.waiter = NOBODY
        return waited

    def changed(self) -> None:
        # Looking later spares the watchers a server that is freed and taken again at once.
        if self.is_watched:
            self.owner.calendar.postpone(self)

    def catch_up(self) -> None:
        state = self.owner.state()
        if state != self._state:
            self._state, self.is_watched = state, False
            for watcher in self._watchers:
                self.owner.calendar.postpone(watcher)
            self._many_watchers = None
            self._watchers.clear()


@final
class Inquiry:
    """Collects what something lacks. The `watcher` catches up when anything that was looked at changes."""

    def __init__(self, watcher: Handler | None, counts_turns: bool) -> None:
        self.watcher: Final = watcher
        # Whether a claim that fits, but has to wait its turn, lacks anything.
        self.counts_turns: Final = counts_turns
        # A cause may come more than once.
        self.lacking: Final[list[Cause]] = []
        # A cause that only a call of the user's code could confirm, such as `admits`. It gets the blame if nothing else
        # is lacking.
        self.suspect: Cause | None = None

    def note(self, cause: Cause, is_lacking: bool) -> None:
        if self.watcher is not None:
            cause.watch(self.watcher)
        if is_lacking:
            self.lacking.append(cause)


@final
class CauseTotals:
    """The microseconds for which finished work has waited, by cause. It starts afresh when a warm-up ends."""

    def __init__(self, calendar: Calendar) -> None:
        self.totals: Final[dict[str, float]] = {}
        self._calendar: Final = calendar
        calendar.meters.append(self)

    def add(self, cause: Cause, micros: float) -> None:
        self.add_to(cause.label, micros)

    def add_to(self, label: str, micros: float) -> None:
        self.totals[label] = self.totals.get(label, 0.0) + micros

    def restart(self) -> None:
        self.totals.clear()

    def means(self, count: i64) -> dict[str, float]:
        """For each of so many items, in the time unit. The greatest comes first."""
        per = float(max(count, 1)) * float(self._calendar.scale.unit)
        ranked = sorted([(-total, label) for label, total in self.totals.items() if total > 0.0])
        return {label: -total / per for total, label in ranked}
