"""The cores of forks."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ClosedChannelError
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.routing.junction import Junction
from quaysim.network.engine.routing.lanes import NO_LANE, Lanes, TicketLanes
from quaysim.network.engine.stores import checked_index
from quaysim.resources.engine.causes import Inquiry


class ForkCore(Junction):
    """Sends each item down one of the open lanes."""

    def __init__(self, items: Items, label: str, lanes: Lanes) -> None:
        super().__init__(items, label, lanes)
        self.outlets: Final[list[Link]] = []
        self.targets = vec[Link]()
        self.all_open = False
        self._wanting_waiting: list[Link] = []
        self._tickets: Final = lanes if isinstance(lanes, TicketLanes) else None
        self._found_open: i64 = NO_LANE
        # Where all lanes begin with the same claim, their admissions. If one lacks the units, all do.
        self.like_admissions: list[Admission] = []

    def accepts(self, item: i64, value: object) -> bool:
        if self.only != NO_LANE:
            return self.targets[self.only].accepts(item, value)
        lanes = self.lanes
        position = lanes.size
        while position > 0:
            position -= 1
            lane = lanes.members[position]
            target = self.targets[lane]
            if target.accepts(item, value):
                # A join that compares its inputs asks about items other than the one that is about to come.
                if not self.items.is_comparing:
                    self._found_open = lane
                return True
            if not target.depends_on_item:
                lanes.remove(lane)
            elif self.like_admissions and self.like_admissions[lane].lacks_only_units():
                break
        return False

    def explain(self, item: i64, inquiry: Inquiry) -> None:
        """The item waits for the lanes that lack the fewest things."""
        lacking, start, fewest = inquiry.lacking, len(inquiry.lacking), UNLIMITED
        for lane in range(self.lanes.count - 1, -1, -1):
            target = self.targets[lane]
            if self.lanes.is_usable(lane) and not target.dead_end:
                before = len(lacking)
                target.explain(item, inquiry)
                count = len(lacking) - before
                if count > fewest:
                    del lacking[before:]
                elif count < fewest:
                    del lacking[start:before]
                    fewest = count
                if self.like_admissions and self.like_admissions[lane].lacks_only_units():
                    return

    def put(self, item: i64) -> None:
        self.passed += 1
        if self.watched:
            self.notify("enter", item)
        lane = self.route(item)
        self.only = NO_LANE
        if self.depends_on_item:
            self.items.doubt_claims(item)
        if self.watched:
            self.notify("leave", item)
        self.targets[lane].put(item)
        if self._tickets is not None:
            self.lanes.remove(lane)
            self.reopen(lane)

    def route(self, item: i64) -> i64:
        lane = self.only
        if lane == NO_LANE:
            lane = self.lanes.pick() if self.all_open else self.choose(item)
        if lane == NO_LANE:
            # A join down the lane has accepted this item, but may refuse when asked again, as the item's leaving has
            # brought a rival to the head of its queue. The first answer holds.
            lane = self._found_open
        if lane == NO_LANE:
            raise self.failure("all lanes closed while an item was on its way in.", ClosedChannelError)
        self.lanes.used(lane)
        return lane

    def examine(self, lane: i64, subject: i64) -> bool:
        target = self.targets[lane]
        if target.accepts(subject, self.items.values[subject] if target.depends_on_item else None):
            return True
        if target.depends_on_item:
            self.set_aside(lane)
        else:
            self.lanes.remove(lane)
        return False

    def call_policy(self, function: Any, available: list[int], subject: i64) -> object:
        return self.call_with_two(function, self.items.value(subject), available)

    def reopen(self, lane: i64) -> None:
        if self._tickets is not None:
            # The order of waiting matters here, so a closed lane must not keep a place in it.
            target = self.targets[lane]
            if not target.depends_on_item and (self.lanes.has(lane) or not target.accepts(NO_ITEM, None)):
                return
            self._tickets.set_rank(lane, self.calendar.new_ticket())
        self.lanes.add(lane)

    def waiting(self, item: i64, value: object) -> None:
        outer = self.items.broadcast
        self.items.broadcast = outer or self.calendar.new_ticket()
        for target in self._wanting_waiting:
            target.waiting(item, value)
        self.items.broadcast = outer

    def start(self) -> None:
        for lane in range(self.lanes.count):
            self.reopen(lane)

    def ways_on(self) -> list[Link]:
        return self.outlets

    def survey_senders(self) -> None:
        self.listens = True

    def survey(self) -> None:
        self.targets = vec[Link]([outlet.next for outlet in self.outlets])
        usable = [outlet for lane, outlet in enumerate(self.outlets) if self.lanes.is_usable(lane)]
        self._wanting_waiting = [way.next for way in usable if way.wants_waiting]
        self.always_open = any(way.always_open for way in usable)
        self.all_open = all(way.always_open for way in usable) and not self.examines_all
        self.depends_on_item = any(way.depends_on_item for way in usable)
        self.selects = any(way.selects for way in usable)
        self.wants_waiting = len(self._wanting_waiting) > 0
        self.overtakes = any(way.overtakes for way in usable)
        self.indexes = any(way.indexes for way in usable)
        self.single_file = any(way.single_file for way in usable)
        self.dead_end = usable[0].dead_end if all(way.dead_end for way in usable) else ""


@final
class FixedFork(ForkCore):
    """Each item has its lane, open or not: from a user's function, or else drawn from all lanes."""

    def __init__(self, items: Items, label: str, lanes: Lanes, by: Callable[[Any], object] | None) -> None:
        super().__init__(items, label, lanes)
        self._by: Final = by

    def accepts(self, item: i64, value: object) -> bool:
        if not self.depends_on_item:
            return True
        lane = self._lane_of(item, value)
        return (self.only == NO_LANE or self.only == lane) and self.targets[lane].accepts(item, value)

    def route(self, item: i64) -> i64:
        return (
            cast(int, self.last_answer(item)) if self.depends_on_item else self._decide(item, self.items.values[item])
        )

    def explain(self, item: i64, inquiry: Inquiry) -> None:
        note = self.items.noted(item, self.address)
        if note is not None:
            self.targets[cast(int, note.answer)].explain(item, inquiry)

    def _lane_of(self, item: i64, value: object) -> i64:
        return cast(int, self.answer(item, value))

    def compute(self, item: i64, value: object) -> object:
        lane = self._decide(item, value)
        if self.targets[lane].dead_end:
            raise self.failure(
                f"{self.items.shown(item, value)!r:.200} is bound for lane {lane}, which leads only to the dead end"
                f" {self.targets[lane].dead_end!r}. Send no items there, or let a policy choose among the open lanes."
            )
        return lane

    def waiting(self, item: i64, value: object) -> None:
        if item == NO_ITEM or not (self.indexes or self.items.recall(item, value, self.address)):
            super().waiting(item, value)
            return
        target = self.targets[self._lane_of(item, value)]
        if target.wants_waiting:
            target.waiting(item, value)

    def survey_senders(self) -> None:
        self.listens = self.prev.listens

    def survey(self) -> None:
        super().survey()
        self.always_open = self.all_open
        self.depends_on_item = self.selects = not self.all_open
        self.start()

    def _decide(self, item: i64, value: object) -> i64:
        if self._by is None:
            return self.lanes.pick()
        lane = self.call(self._by, self.items.shown(item, value))
        return checked_index(self, lane, self.lanes.count, "by=", "lane")


@final
class ForkOutlet(Link):
    """Tells the fork which lane a call up the chain comes from. Items go past it."""

    def __init__(self, fork: ForkCore, lane: i64) -> None:
        super().__init__(fork.items, fork.label)
        self.fork: Final = fork
        self.lane: Final = lane
        self.prev = fork

    def opened(self) -> None:
        self.fork.reopen(self.lane)
        self.fork.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        fork = self.fork
        if not fork.lanes.is_usable(self.lane):
            return NO_ITEM
        outer, fork.only = fork.only, self.lane
        item = fork.prev.offer(chosen, send)
        fork.only = outer
        return item
