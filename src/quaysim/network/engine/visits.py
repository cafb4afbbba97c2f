"""Records the stays of a link's items straight from the packed columns."""

import math
from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.link import Link, Watcher
from quaysim.stats.engine.stays import Stays

_NOTHING: Final[i64] = -1
_BEGIN: Final[i64] = 0
_LEAVE: Final[i64] = 1
_LOSE: Final[i64] = 2
_BLOCK: Final[i64] = 3
_END: Final[i64] = 4
_STEPS: Final = {"enter": _BEGIN, "emit": _BEGIN, "leave": _LEAVE, "lose": _LOSE, "block": _BLOCK, "end": _END}
_ON_ENTER: Final = "enter"
_ON_LEAVE: Final = "leave"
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
        self._on_enter: Final[i64] = self._steps.get(_ON_ENTER, _NOTHING)
        self._on_leave: Final[i64] = self._steps.get(_ON_LEAVE, _NOTHING)

    def see(self, event: str, item: i64, other: i64) -> None:
        link, stays, node = self._link, self._stays, self._node
        # The commonest events are spared the look-up, as Python has only one copy of each of these texts.
        step = self._on_enter if event is _ON_ENTER else self._on_leave if event is _ON_LEAVE else self._step(event)
        if step == _NOTHING or node < 0 or not stays.is_on:
            return
        identity, now, begun = link.items.identity[item], link.calendar.now, stays.of_row(item)
        time = float(now) / self._unit if now < _EXACT else link.calendar.scale.number(now)
        if step == _BEGIN:
            new = begun.begin(node, identity, time)
            if stays.read_attributes is not None:
                new.item = link.items.value(item)
            return
        stay = None if step == _END else begun.find(node, identity)
        if step == _BLOCK:
            if stay is None:  # it entered before the recording began
                stay = begun.begin(node, identity, math.nan)
                stay.item = link.items.value(item)
            if math.isnan(stay.blocked_since):
                stay.blocked_since = time
            return
        entered, blocked_since = time if step == _END else math.nan, math.nan
        if stay is not None:
            entered, blocked_since = stay.entered, stay.blocked_since
            begun.end(stay)
        if stays.read_attributes is not None:
            stays.keep_attributes(link.call(stays.read_attributes, link.items.value(item)))
        if stays.end_stay(node, stays.name(begun, identity), entered, blocked_since, time, step == _LOSE):
            link.call(Stays.flush, stays)

    def _step(self, event: str) -> i64:
        return self._steps.get(event, _NOTHING)
