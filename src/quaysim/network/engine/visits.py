"""Records the stays of a link's items straight from the packed columns."""

import math
from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import ORIGIN_BITS
from quaysim.network.engine.link import Link, Watcher
from quaysim.stats.stays import NO_STAY, UNKNOWN, Stays

_BEGIN: Final[i64] = 0
_LEAVE: Final[i64] = 1
_LOSE: Final[i64] = 2
_BLOCK: Final[i64] = 3
_END: Final[i64] = 4
_STEPS: Final = {"enter": _BEGIN, "emit": _BEGIN, "leave": _LEAVE, "lose": _LOSE, "block": _BLOCK, "end": _END}
# Up to here, a float holds a time in microseconds exactly.
_EXACT: Final[i64] = 2**53


@final
class VisitWatcher(Watcher):
    """`names` says what the link's events are called in a trace."""

    def __init__(self, link: Link, names: dict[str, str], stays: Stays) -> None:
        self._link: Final = link
        self._stays: Final = stays
        self._node: Final[i64] = stays.nodes.get(link.label, -1)
        self._steps: Final[dict[str, int]] = {event: _STEPS[name] for event, name in names.items() if name in _STEPS}
        self._unit: Final = float(link.calendar.scale.unit)

    def see(self, event: str, item: i64, other: i64) -> None:
        link, stays, node = self._link, self._stays, self._node
        found = self._steps.get(event) if stays.is_on and node >= 0 else None
        if found is None:
            return
        step: i64 = found
        identity = link.items.identity[item]
        serial = identity >> ORIGIN_BITS
        origin = identity - (serial << ORIGIN_BITS)
        if not stays.knows(origin):
            stays.name_origin(origin, link.link_at(origin).label)
        now = link.calendar.now
        time = float(now) / self._unit if now < _EXACT else link.calendar.scale.number(now)
        begun = stays.open
        if step == _BEGIN:
            stay = begun.begin(item, node, origin, serial, time)
            if stays.read_attributes is not None:
                begun.items[stay] = link.items.value(item)
            return
        stay = NO_STAY if step == _END else begun.find(item, node, origin, serial)
        if step == _BLOCK:
            if stay == NO_STAY:  # it entered before the recording began
                stay = begun.begin(item, node, origin, serial, UNKNOWN)
                begun.items[stay] = link.items.value(item)
            if math.isnan(begun.blocked_since[stay]):
                begun.blocked_since[stay] = time
            return
        entered, blocked_since = time if step == _END else UNKNOWN, UNKNOWN
        if stay != NO_STAY:
            entered, blocked_since = begun.entered[stay], begun.blocked_since[stay]
            begun.end(item, stay)
        if stays.read_attributes is not None:
            stays.keep_attributes(link.call(stays.read_attributes, link.items.value(item)))
        if stays.end_stay(node, stays.prefix(origin), serial, entered, blocked_since, time, step == _LOSE):
            link.call(Stays.flush, stays)
