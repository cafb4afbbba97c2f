"""The core of a yard: which box is where, which are expected, and which are still to be booked."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i32, i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import as_date
from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.cranes import BlockCranes
from quaysim.port.yard.engine.piles import BEFORE_THE_RUN, NO_BLOCK, NOT_BROUGHT, NOT_SET_DOWN, BoxGroup, StoredBox
from quaysim.port.yard.engine.zones import Membership, SlotLine, Zone
from quaysim.resources.engine.claims import Need, ResourceCore
from quaysim.stats.engine.meters import LevelMeter, TimeMeter


@final
class Readers:
    """The user's functions of a box."""

    def __init__(self) -> None:
        self.key: Callable[[Any], object] | None = None
        self.feet: Callable[[Any], object] | None = None
        self.leaves: Callable[[Any], object] | None = None
        self.group: Callable[[Any], object] | None = None
        self.kind: Callable[[Any], object] | None = None


@final
class MissingBoxes(ResourceCore):
    """The line of those who wait for a box that has not come. A need's `wish` is the key."""

    def __init__(self, calendar: Calendar, label: str, boxes: dict[object, StoredBox]) -> None:
        super().__init__(calendar, label, True)
        self.chooses = True
        self._boxes: Final = boxes
        self._by_key: Final[dict[object, list[Need]]] = {}

    def room(self) -> i64:
        # The line is never searched: `announce` finds the one whose box has come.
        return 0

    def fits(self, need: Need) -> bool:
        return is_to_be_had(self._boxes.get(need.wish))

    def state(self) -> i64:
        return self.line.version

    def line_changed(self, need: Need, has_joined: bool) -> None:
        needs = self._by_key.setdefault(need.wish, [])
        if has_joined:
            needs.append(need)
        elif len(needs) > 1:
            needs.remove(need)
        else:
            del self._by_key[need.wish]

    def announce(self, key: object) -> None:
        needs = self._by_key.get(key) if self.line.first is not None else None
        if needs is not None:
            needs[0].claimant().proceed()


def is_to_be_had(box: StoredBox | None) -> bool:
    return box is not None and box.since > NOT_SET_DOWN and not box.is_wanted


@final
class YardCore(Core):
    def __init__(
        self, calendar: Calendar, label: str, missing_label: str, rails: list[BlockCranes], readers: Readers
    ) -> None:
        super().__init__(calendar, label)
        calendar.add(self)
        self.rails: Final = rails
        self.readers: Final = readers
        # From the moment at which a box is told its block, or is brought, until it has been taken away.
        self.boxes: Final[dict[object, StoredBox]] = {}
        self.missing: Final = MissingBoxes(calendar, missing_label, self.boxes)
        self.teu: Final = LevelMeter(calendar)
        self.dwell: Final = TimeMeter(calendar)
        self.slot_waits: Final = TimeMeter(calendar)
        self.inside: i64 = 0
        self.left: i64 = 0
        self._groups: Final[dict[object, BoxGroup]] = {}
        # For each kind of box, its zones for 20 and for 40 feet. None stands for all kinds that have no blocks.
        self._zones: Final[dict[object, list[Zone]]] = {}
        self._single_zones: Final[dict[tuple[int, bool], Zone]] = {}
        self._memberships: Final[list[list[Membership]]] = [[] for _ in rails]

    def add_zones(self, kinds: list[object], zones: list[Zone]) -> None:
        for kind in kinds:
            self._zones[kind] = zones
        for zone in zones:
            self._follow(zone)

    # What users ask.

    def block_for(self, value: object) -> i64:
        key = self.key_of(value)
        box = self.find(key)
        if box is None:
            box = self.boxes[key] = self._read(value)
        if box.block == NO_BLOCK:
            self._expect(box, self.zone_for(box).choose(box))
        return i64(box.block)

    def block_of(self, key: object) -> i64:
        """Below 0 for a box that has no block."""
        box = self.find(key)
        return -1 if box is None else i64(box.block)

    def book(self, name: object, most: i64) -> list[object]:
        group = self._groups.get(name)
        booked: list[object] = []
        while group is not None and group.latest is not None and len(booked) < most:
            booked.append(group.latest.value)
            group.withdraw(group.latest)
        return booked

    def fill(self, value: object) -> None:
        """Put a box in place before the run, with no crane."""
        key = self.key_of(value)
        box = self.receive(key, value)
        zone = self.zone_for(box)
        if not zone.has_room():
            raise ModelError(
                f"there is no room for the initial box {value!r:.200}, after {self.inside:,} others. Give the yard more"
                " blocks, bays, rows or tiers."
            )
        block = zone.choose(box)
        block.promise(box)
        box.block = i32(block.number)
        block.put(box, block.best_pile(box))
        self.set_down(key, box, block)
        box.since = BEFORE_THE_RUN

    # The steps of a move.

    def key_of(self, value: object) -> object:
        return value if self.readers.key is None else self.call(self.readers.key, value)

    def find(self, key: object) -> StoredBox | None:
        try:
            return self.boxes.get(key)
        except TypeError:
            raise self.failure(
                f"{key!r:.200} cannot identify a box. Give key=, a function that returns its number or its name."
            ) from None

    def receive(self, key: object, value: object) -> StoredBox:
        """A box has been brought."""
        box = expected = self.find(key)
        if expected is not None and expected.since != NOT_BROUGHT:
            raise self.failure(
                f"it has a box {key!r:.200} already. Give key=, a function that tells each box from all others."
            )
        if box is None or box.value is not value:
            box = self.boxes[key] = self._read(value)
            if expected is not None:
                self._count_expected(expected, -1)
                self._expect(box, self.rails[i64(expected.block)].block)
        box.since = NOT_SET_DOWN
        if self.readers.group is not None:
            self._join_group(box, self.call(self.readers.group, value))
        return box

    def promise(self, box: StoredBox, block: BlockCore) -> None:
        """Keep a slot for a box. A block that has expected it does so no longer."""
        if box.block != NO_BLOCK:
            expecting = self._count_expected(box, -1)
            if expecting is not block:
                self.rerank(expecting)
        box.block = i32(block.number)
        block.promise(box)
        block.moves += 1
        self.rerank(block)

    def send_away(self, key: object, box: StoredBox, promised_by: BlockCore | None) -> None:
        """A box that was brought is not stacked after all."""
        self._drop(key, box)
        if promised_by is not None:
            promised_by.forget(box)
            promised_by.moves -= 1
            self.rerank(promised_by)
        elif box.block != NO_BLOCK:
            self.rerank(self._count_expected(box, -1))

    def set_down(self, key: object, box: StoredBox, block: BlockCore) -> None:
        box.since = self.calendar.now
        if box.group is not None:
            box.group.offer(box)
        self._count(box, block, 1)
        self.missing.announce(key)

    def take_away(self, key: object, box: StoredBox, block: BlockCore) -> None:
        block.take(box)
        self._drop(key, box)
        self._count(box, block, -1)
        self.left += 1
        if box.since != BEFORE_THE_RUN:
            self.dwell.record(self.calendar.now - box.since)

    def zone_for(self, box: StoredBox) -> Zone:
        kind = None if self.readers.kind is None else self.call(self.readers.kind, box.value)
        try:
            zones = self._zones.get(kind)
        except TypeError:
            raise self.failure(f"the kind of {box.value!r:.200} is {kind!r:.200}. Give a word or a number.") from None
        if zones is None:
            zones = self._zones.get(None)
        if zones is None:
            raise self.failure(
                f"no block takes {box.value!r:.200}, whose kind is {kind!r:.200}. Add that to a block's takes=, or"
                " leave takes= out for some."
            )
        return zones[i64(box.is_long)]

    def zone_of(self, block: BlockCore, is_long: bool) -> Zone:
        """The zone of just this block, for a box that has to wait there."""
        zone = self._single_zones.get((block.number, is_long))
        if zone is None:
            zone = self._single_zones[block.number, is_long] = Zone([block], is_long, False)
            self._follow(zone)
        return zone

    def is_awaited(self, block: BlockCore, is_long: bool) -> bool:
        """Whether boxes wait that could have a slot here."""
        for membership in self._memberships[block.number]:
            slots = membership.zone.slots
            if slots is not None and slots.line.first is not None and membership.zone.is_long == is_long:
                return True
        return False

    def slots_of(self, zone: Zone) -> SlotLine:
        if zone.slots is None:
            zone.slots = SlotLine(self.calendar, self.label, zone)
        return zone.slots

    def rerank(self, block: BlockCore) -> None:
        for membership in self._memberships[block.number]:
            membership.zone.rank(membership.place)

    def _follow(self, zone: Zone) -> None:
        for place in range(len(zone.blocks)):
            self._memberships[zone.blocks[place].number].append(Membership(zone, place))

    def _count(self, box: StoredBox, block: BlockCore, change: i64) -> None:
        self.inside += change
        block.boxes += change
        block.left += i64(change < 0)
        self.teu.change(self.calendar.now, change * box.teu())
        block.teu.change(self.calendar.now, change * box.teu())
        self.rerank(block)

    def _expect(self, box: StoredBox, block: BlockCore) -> None:
        box.block = i32(block.number)
        self.rerank(self._count_expected(box, 1))

    def _count_expected(self, box: StoredBox, change: i64) -> BlockCore:
        block = self.rails[i64(box.block)].block
        block.section(box.is_long).expected += change
        block.committed += change * box.teu()
        block.moves += change
        return block

    def _drop(self, key: object, box: StoredBox) -> None:
        del self.boxes[key]
        group = box.group
        if group is not None:
            group.members -= 1
            if group.members == 0:
                del self._groups[group.name]

    def _join_group(self, box: StoredBox, name: object) -> None:
        if name is None:
            return
        try:
            group = self._groups.get(name)
        except TypeError:
            problem = f"the group of {box.value!r:.200} is {name!r:.200}. Give a word, a number or a tuple of those."
            raise self.failure(problem) from None
        if group is None:
            group = self._groups[name] = BoxGroup(name)
        group.members += 1
        box.group = group

    def _read(self, value: object) -> StoredBox:
        readers = self.readers
        is_long = readers.feet is not None and self._is_long(value, self.call(readers.feet, value))
        return StoredBox(
            value, is_long, 0.0 if readers.leaves is None else self._time(value, self.call(readers.leaves, value))
        )

    def _is_long(self, value: object, feet: Any) -> bool:
        if feet == 40:
            return True
        if feet == 20:
            return False
        raise self.failure(f"feet= gave {feet!r:.200} for {value!r:.200}. It must give 20 or 40.")

    def _time(self, value: object, leaves: Any) -> float:
        if (isinstance(leaves, (float, int)) or is_number(leaves)) and not math.isnan(leaves):
            return float(leaves)
        date = as_date(leaves)
        if date is None:
            raise self.failure(f"leaves= gave {leaves!r:.200} for {value!r:.200}. It must give a number or a date.")
        try:
            return self.calendar.scale.number(self.calendar.scale.moment(date))
        except ModelError:  # it is overdue since before the run
            return 0.0
