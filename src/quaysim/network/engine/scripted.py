"""The cores of nodes that users write in Python. They call back into the node's channels."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import MOST_AT_ONE_INSTANT, InstantCounter
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.routing.puller import Puller
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.stats.engine.meters import TimeMeter


@final
class Script(Holder):
    """Measures the items that a user's node holds. It is on no channel itself."""

    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label, UNLIMITED)
        self.blocked_times: Final = TimeMeter(items.calendar)
        self.made: i64 = 0
        self._made_at_once: Final = InstantCounter()
        self._calls_at_once: Final = InstantCounter()

    def create(self, value: object) -> i64:
        if self._made_at_once.add(self.calendar.now) > MOST_AT_ONE_INSTANT:
            raise self.failure("it has made over a million items at this one instant. Let time pass between them.")
        item = self.items.create(self.address, self.made)
        self.made += 1
        self.items.set_value(item, value)
        self.hold(item)
        return item

    def hold(self, item: i64) -> None:
        self.items.since[item] = self.calendar.now
        self.admit(item)

    def discard(self, item: i64, lost: bool) -> None:
        if lost:
            self.lose(item)
        else:
            self.depart(item)
            self.end(item, False)

    def wake(self, function: Callable[[Any], object], argument: object) -> None:
        """Tell the node that a channel has changed."""
        if self._calls_at_once.add(self.calendar.now) > MOST_AT_ONE_INSTANT + 4 * self.times.count:
            raise self.failure("its channels keep changing while no time passes. Let it wait between changes.")
        self.call(function, argument)


@final
class ScriptInlet(Link):
    def __init__(self, script: Script, receive: Callable[[Any], object], admits: Any) -> None:
        super().__init__(script.items, script.label)
        self.script: Final = script
        self.is_open = True
        self.outboxes: list[Link] = []
        self._receive: Final = receive
        self._admits: Final[Callable[[Any], object] | None] = admits
        self._pending: i64 = NO_ITEM
        self._owes_opening = False
        self.conditions.append(Cause(self, script.label))

    def accepts(self, item: i64, value: object) -> bool:
        if not self.is_open or self._pending != NO_ITEM:
            return False
        return self._admits is None or bool(self.call(self._admits, self.items.shown(item, value)))

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        inquiry.note(self.conditions[0], not self.is_open)
        inquiry.suspect = self.conditions[0]

    def state(self) -> i64:
        return i64(self.is_open)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.conditions[0].changed()

    def put(self, item: i64) -> None:
        self.script.hold(item)
        if self.pauses:
            self._pending = item
            self.reopen()
        else:
            self.call(self._receive, item)

    def reopen(self) -> None:
        self._owes_opening = True
        self.calendar.defer(self)

    def catch_up(self) -> None:
        if self._pending != NO_ITEM:
            item, self._pending = self._pending, NO_ITEM
            self.call(self._receive, item)
        if self._owes_opening:
            self._owes_opening = False
            self.script.wake(_tell_opened, self.prev)

    def ways_on(self) -> list[Link]:
        return self.outboxes

    def is_stop(self) -> bool:
        return True

    def can_pause(self) -> bool:
        return True

    def survey(self) -> None:
        self.depends_on_item = self.selects = self._admits is not None


def _tell_opened(sender: Link) -> None:
    sender.opened()


@final
class ScriptPuller(Puller):
    def __init__(self, script: Script, on_ready: Callable[[Any], object]) -> None:
        super().__init__(script.items, script.label)
        self.script: Final = script
        self.wanted: Callable[[Any], object] | None = None
        self._on_ready: Final = on_ready

    def suits(self, value: object) -> bool:
        return self.wanted is None or bool(self.call(self.wanted, value))

    def waiting(self, item: i64, value: object) -> None:
        self.calendar.defer(self)

    def catch_up(self) -> None:
        self.script.wake(self._on_ready, None)

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        self.depends_on_item = self.selects = self.wants_waiting = self.overtakes = True


@final
class ScriptOutlet(Link):
    """Follows the outbox of an output. Items leave the node here."""

    def __init__(self, script: Script, on_gone: Callable[[Any], object], on_open: Callable[[Any], object]) -> None:
        super().__init__(script.items, script.label)
        self.script: Final = script
        self._on_gone: Final = on_gone
        self._on_open: Final = on_open

    def put(self, item: i64) -> None:
        self.script.blocked_times.record(self.calendar.now - self.items.finished[item])
        self.items.place[item] = NOWHERE
        self.items.doubt_claims(item)
        self.call(self._on_gone, item)
        self.script.depart(item)
        self.next.put(item)

    def opened(self) -> None:
        self.prev.opened()
        self.calendar.defer(self)

    def catch_up(self) -> None:
        if self.depends_on_item or self.next.accepts(NO_ITEM, None):
            self.script.wake(self._on_open, None)

    def survey_senders(self) -> None:
        self.listens = True


@final
class ScriptPass(Link):
    """The main channel of a user's passthrough node."""

    def __init__(self, script: Script, allows: Callable[[Any], object], transform: Callable[[Any], object]) -> None:
        super().__init__(script.items, script.label)
        self.script: Final = script
        self._allows: Final = allows
        self._transform: Final = transform
        self.conditions.append(Cause(self, script.label))

    def accepts(self, item: i64, value: object) -> bool:
        return self.next.accepts(NO_ITEM, None) and bool(self.call(self._allows, self.items.shown(item, value)))

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        inquiry.suspect = self.conditions[0]

    def put(self, item: i64) -> None:
        self.passed += 1
        if self.watched:
            self.notify("enter", item)
        value = self.call(self._transform, self.items.value(item))
        if value is not None:
            self.items.set_value(item, value)
        if self.watched:
            self.notify("leave", item)
        self.next.put(item)

    def waiting(self, item: i64, value: object) -> None:
        self.next.waiting(NO_ITEM, None)

    def catch_up(self) -> None:
        self.script.wake(_tell_opened, self.prev)
        if self.wants_waiting:
            self.waiting(NO_ITEM, None)

    def survey(self) -> None:
        self.depends_on_item = self.selects = True
        self.wants_waiting, self.dead_end = self.next.wants_waiting, self.next.dead_end


@final
class Errand(Link):
    """Calls a function of a user's node once the current event is over, or after every event."""

    def __init__(self, script: Script, function: Callable[[Any], object], is_polled: bool) -> None:
        super().__init__(script.items, script.label)
        self._script: Final = script
        self._function: Final = function
        self._is_polled: Final = is_polled

    def catch_up(self) -> None:
        if self._is_polled:
            self.call(self._function, None)
        else:
            self._script.wake(self._function, None)
