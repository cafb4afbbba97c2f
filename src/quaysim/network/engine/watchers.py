"""What can be attached to a link to follow its items."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.model import TraceRow
from quaysim.network.engine.items import NO_ITEM, ORIGIN_BITS
from quaysim.network.engine.link import Link, Watcher
from quaysim.network.engine.routing.lanes import RankedLanes

# A named tuple's own constructor is written in Python, and takes several times as long.
_new_tuple: Final[Any] = tuple.__new__


@final
class Hook(Watcher):
    """Calls a user's function on one kind of event."""

    def __init__(self, link: Link, event: str, function: Callable[..., Any]) -> None:
        self._link: Final = link
        self._event: Final = event
        self._function: Final = function

    def see(self, event: str, item: i64, other: i64) -> None:
        if event != self._event:
            return
        link = self._link
        if other == NO_ITEM:
            link.call(self._function, link.items.value(item))
        else:
            link.call_with_two(self._function, link.items.value(item), link.items.value(other))


@final
class Relay(Watcher):
    """Passes on to a watcher only that items leave, or else all other events."""

    def __init__(self, watcher: Watcher, is_for_leaving: bool) -> None:
        self._watcher: Final = watcher
        self._is_for_leaving: Final = is_for_leaving

    def see(self, event: str, item: i64, other: i64) -> None:
        if (event == "leave") == self._is_for_leaving:
            self._watcher.see(event, item, other)


@final
class Tracer(Watcher):
    """Writes rows of the event log, for the events that `names` has a name for."""

    def __init__(self, link: Link, names: dict[str, str], write: Callable[[Any], object]) -> None:
        self._link: Final = link
        self._names: Final = names
        self._write: Final = write

    def see(self, event: str, item: i64, other: i64) -> None:
        name = self._names.get(event)
        if name is None:
            return
        link = self._link
        identity = link.items.identity[item]
        serial = identity >> ORIGIN_BITS
        origin = link.link_at(identity - (serial << ORIGIN_BITS))
        time = link.calendar.scale.number(link.calendar.now)
        cells = time, link.label, name, f"{origin.label}#{serial}", link.items.value(item)
        link.call(self._write, _new_tuple(TraceRow, cells))


@final
class LoadCounter(Watcher):
    """Moves a lane's rank by `step` for each item that one of the lane's nodes holds."""

    def __init__(self, lanes: RankedLanes, lane: i64, step: i64) -> None:
        self._lanes: Final = lanes
        self._lane: Final = lane
        self._step: Final = step

    def see(self, event: str, item: i64, other: i64) -> None:
        if event == "enter" or event == "emit":
            self.add(1)
        elif event == "leave" or event == "lose":
            self.add(-1)

    def add(self, count: i64) -> None:
        self._lanes.set_rank(self._lane, self._lanes.ranks[self._lane] + count * self._step)
