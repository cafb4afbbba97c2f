"""Finding the nearest of many vehicles, or of many jobs, by driving time and without looking at all of them."""

import math
from typing import Final, cast, final

from mypy_extensions import i64, mypyc_attr

from quaysim.kernel.engine.core import Core
from quaysim.resources.engine.wait_list import Entry, WaitList
from quaysim.roads.motion.cells import CellGrid
from quaysim.roads.motion.legs import Place
from quaysim.roads.motion.points import Point
from quaysim.roads.motion.space import Space

_MOST_GROUPS_SCANNED: Final = 12
_FAR: Final = 1e150


@final
@mypyc_attr(free_list_len=1)
class Member(Entry):
    def __init__(self, subject: object, priority: object, ticket: i64) -> None:
        super().__init__()
        self.subject: Final = subject
        self.priority, self.ticket = priority, ticket
        self.group: Colocated | None = None

    def loosen(self) -> None:
        """Its place is about to change."""
        if self.group is not None:
            self.group.index.loosen(self)


@final
class Colocated:
    """The members at one place, in order. Only the first of them needs a route."""

    def __init__(self, index: "PlaceIndex", key: object, point: Point | None, slot: i64) -> None:
        self.index: Final = index
        self.key: Final = key
        self.point: Final = point
        self.slot: i64 = slot
        self.members: Final = WaitList(index.owner)


class PlaceIndex:
    """A member is loose until a search needs it filed, so a busy fleet, with nothing to choose, files nothing."""

    def __init__(self, owner: Core, space: Space) -> None:
        self.owner: Final = owner
        self._space: Final = space
        self._loose: Final = WaitList(owner)
        self._by_key: Final[dict[object, Colocated]] = {}
        self._groups: Final[list[Colocated]] = []
        self._cells: Final = CellGrid()
        # Of the search under way.
        self._best: Member | None = None
        self._least = 0.0

    # What a subclass says.

    def place_of(self, member: Member) -> Place | None:
        """None for one that has to be looked at on its own."""
        raise NotImplementedError

    def time_for(self, member: Member) -> float:
        raise NotImplementedError

    def first_in(self, members: WaitList) -> Member | None:
        """The first that may be chosen."""
        return cast(Member | None, members.first)

    # Members.

    def add(self, member: Member) -> None:
        self._loose.add(member)

    def remove(self, member: Member) -> None:
        group, member.group = member.group, None
        if group is None:
            self._loose.remove(member)
            return
        group.members.remove(member)
        if group.members.first is None:
            del self._by_key[group.key]
            last = self._groups.pop()
            self._cells.remove(last.slot)
            if last is not group:
                self._groups[group.slot], last.slot = last, group.slot
                self._locate(last)

    def loosen(self, member: Member) -> None:
        self.remove(member)
        self.add(member)

    def nearest(self, point: Point | None, speed: float) -> Member | None:
        """Of those with the least time, the first. Those that are filed are reached at no more than `speed`."""
        self._begin_search()
        # No route is quicker than this many microseconds for each unit of the straight line.
        pace = 0.0 if speed == 0.0 else self._space.directness() * (1.0 - 1e-9) / self._space.per_micro / speed
        if point is None or pace == 0.0:
            for group in self._groups:
                self._try(self.first_in(group.members))
        elif len(self._groups) <= _MOST_GROUPS_SCANNED or self._cells.count < len(self._groups):
            self._try_groups(self._groups, point, pace)
        else:
            self._search(point, pace)
        return self._best

    def _begin_search(self) -> None:
        """File the loose members that can be, and try the others."""
        self._best, self._least = None, math.inf
        entry = self._loose.first
        while entry is not None:
            member, entry = cast(Member, entry), entry.after
            place = self.place_of(member)
            if place is None:
                self._try(member)
                continue
            key = place if place.is_node else place.position
            group = self._by_key.get(key)
            if group is None:
                group = self._by_key[key] = Colocated(self, key, place.point, len(self._groups))
                self._groups.append(group)
                self._locate(group)
            self._loose.remove(member)
            group.members.add(member)
            member.group = group

    def _locate(self, group: Colocated) -> None:
        if group.point is None:
            self._cells.remove(group.slot)
        else:
            self._cells.place(group.slot, group.point.x, group.point.y)

    def _search(self, point: Point, pace: float) -> None:
        """Look in ever larger squares, until whatever lies outside would take longer than the best so far."""
        cells, radius = self._cells, self._cells.spacing()
        while True:
            if not 0.0 < radius < _FAR:
                radius = math.inf
            count = cells.search(point.x - radius, point.y - radius, point.x + radius, point.y + radius)
            cells.note_work(count, 1)
            self._try_groups([self._groups[cells.found[i]] for i in range(count)], point, pace)
            if count == cells.count or self._least < pace * radius:
                return
            radius = min(2.0 * radius, self._least / pace * 1.001)

    def _try_groups(self, groups: list[Colocated], point: Point, pace: float) -> None:
        """The closest in a straight line goes first, which spares most of the others a route."""
        closest: Colocated | None = None
        shortest = math.inf
        for group in groups:
            distance = _distance(group.point, point)
            if distance < shortest:
                closest, shortest = group, distance
        if closest is not None:
            self._try(self.first_in(closest.members))
        for group in groups:
            if group is not closest and pace * _distance(group.point, point) <= self._least:
                self._try(self.first_in(group.members))

    def _try(self, member: Member | None) -> None:
        best = self._best
        if member is not None and member is not best:
            time = self.time_for(member)
            if best is None or time < self._least or (time == self._least and member.ticket < best.ticket):
                self._best, self._least = member, time


def _distance(a: Point | None, b: Point) -> float:
    return 0.0 if a is None else math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))
