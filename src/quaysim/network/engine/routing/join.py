"""The core of a join."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import NEXT, Link
from quaysim.network.engine.routing.junction import Junction
from quaysim.network.engine.routing.lanes import NO_LANE, Lanes, TicketLanes

_UNKNOWN_TURN: Final[i64] = -1


@final
class JoinCore(Junction):
    """Its set of lanes holds the inputs at which an item may be waiting."""

    def __init__(self, items: Items, label: str, lanes: Lanes) -> None:
        super().__init__(items, label, lanes)
        self.inlets = vec[JoinInlet]()
        self._tickets: Final = lanes if isinstance(lanes, TicketLanes) else None
        self._owed: list[JoinInlet] = []
        self._was_refused = False
        # A look and the pull that follows it must find the same lane.
        self._shown: i64 = NO_LANE
        self._shown_at: i64 = 0
        self._heard: i64 = 0

    def add_inlet(self, inlet: "JoinInlet") -> None:
        self.inlets = append(self.inlets, inlet)

    def admits(self, inlet: "JoinInlet", item: i64, value: object) -> bool:
        if self.only == inlet.lane:
            accepted = self.next.accepts(item, value)
            self._was_refused = not accepted
        else:
            accepted = self.next.accepts(item, value)
            if accepted and self.lanes.size > 0 and self.only == NO_LANE and not self.items.is_comparing:
                self.items.is_comparing = True
                accepted = not self._must_give_way(inlet.lane)
                self.items.is_comparing = False
        if not accepted and inlet.listens and not inlet.is_owed:
            inlet.is_owed = True
            self._owed.append(inlet)
        return accepted

    def pass_from(self, lane: i64, item: i64) -> None:
        if not self.always_open:
            self.only = NO_LANE
            self._shown = NO_LANE
            self.lanes.used(lane)
        self.count(item)
        self.next.put(item)

    def note_waiting(self, lane: i64, item: i64, value: object) -> None:
        if self._tickets is not None:
            self._tickets.set_rank(lane, _UNKNOWN_TURN)
        if not self.lanes.has(lane):
            self._shown = NO_LANE
            self.lanes.add(lane)
        broadcast = self.items.broadcast
        if self.next.wants_waiting and (broadcast == 0 or broadcast != self._heard or self.indexes):
            self._heard = broadcast
            self.next.waiting(item, value)

    def opened(self) -> None:
        while self.offer(NEXT, True) != NO_ITEM:
            pass
        if self._owed:
            owed, self._owed = self._owed, []
            for inlet in owed:
                inlet.is_owed = False
            for inlet in owed:
                inlet.prev.opened()

    def catch_up(self) -> None:
        self.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        if self.lanes.size == 0 or not (self.depends_on_item or self.next.accepts(NO_ITEM, None)):
            return NO_ITEM
        if self._shown != NO_LANE and self._shown_at == self.calendar.now:
            item = self._draw(self._shown, chosen, send)
            if item != NO_ITEM:
                return item
            self._shown = NO_LANE
        lane = self.choose(chosen)
        if lane == NO_LANE:
            return NO_ITEM
        self._shown, self._shown_at = lane, self.calendar.now
        return self._draw(lane, chosen, send)

    def examine(self, lane: i64, subject: i64) -> bool:
        self._was_refused = False
        if self._draw(lane, subject, False) == NO_ITEM:
            if self.depends_on_item and (self._was_refused or subject >= 0):
                self.set_aside(lane)
            else:
                self.lanes.remove(lane)
            return False
        if self._tickets is None or self._tickets.ranks[lane] == self.items.offered_ticket:
            return True
        self._tickets.set_rank(lane, self.items.offered_ticket)
        return False

    def call_policy(self, function: Any, available: list[int], subject: i64) -> object:
        return self.call(function, available)

    def ways_in(self) -> list[Link]:
        return [inlet for inlet in self.inlets]  # noqa: C416 - a comprehension widens the type

    def survey(self) -> None:
        super().survey()
        self.wants_waiting = not self.always_open
        # Each item may be bound elsewhere, so a lane's rank holds for one choice only.
        self.examines_all = self.examines_all or (self.depends_on_item and self._tickets is not None)

    def _draw(self, lane: i64, chosen: i64, send: bool) -> i64:
        outer, self.only = self.only, lane
        item = self.inlets[lane].prev.offer(chosen, send)
        self.only = outer
        return item

    def _must_give_way(self, lane: i64) -> bool:
        """Whether an item at another input could pass too. Then the policy decides, later in this instant."""
        lanes = self.lanes
        for position in range(lanes.size - 1, -1, -1):
            other = lanes.members[position]
            if other == lane or position >= lanes.size:  # asking may have dropped lanes
                continue
            self._was_refused = False
            if self._draw(other, NEXT, False) != NO_ITEM:
                self.calendar.defer(self)
                return True
            if not self._was_refused:
                lanes.remove(other)
        return False


@final
class JoinInlet(Link):
    """Tells the join which input a call down the chain comes from."""

    def __init__(self, join: JoinCore, lane: i64) -> None:
        super().__init__(join.items, join.label)
        self.join: Final = join
        self.lane: Final = lane
        self.is_owed = False
        self.next = join

    def accepts(self, item: i64, value: object) -> bool:
        return self.join.admits(self, item, value)

    def put(self, item: i64) -> None:
        self.join.pass_from(self.lane, item)

    def waiting(self, item: i64, value: object) -> None:
        self.join.note_waiting(self.lane, item, value)
