"""The core of a match. Whichever of the two items comes last draws the other from where it waits."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import NEXT, Link
from quaysim.network.engine.routing.puller import Puller
from quaysim.resources.engine.causes import Cause, Inquiry


class MatchCore(Link):
    def __init__(self, items: Items, label: str, combine: Callable[[Any, Any], object] | None) -> None:
        super().__init__(items, label)
        self._combine: Final = combine
        # The `MatchSide`, set when it has been made.
        self.side: Puller = Puller(items, label)
        # Set while a side item that was pushed here looks for a main item, which must then pair with `offered`.
        self.is_offered = False
        self.offered: i64 = NO_ITEM
        self.offered_value: object = None
        self.is_starved = False
        self._is_taking = False
        self._owes_main = False
        self._owes_side = False
        self.cause: Final = Cause(self, label)
        self.conditions.append(self.cause)
        # The holders in which side items wait.
        self.supplies: list[Holder] = []
        # A split before it may close its way on, by sending its own main item to the same pool.
        self.follows_split = False

    def accepts(self, item: i64, value: object) -> bool:
        if self._is_taking:
            self.wake_main()
            return False
        partner = self.offered
        if not self.is_offered:
            partner = self.find_partner(item, value, False)
            if partner == NO_ITEM:
                self.is_starved = True
                self.cause.changed()
                return False
        elif not self.fits_offered(item, value):
            return False
        if not self.next.selects or self._combine is None:
            return self.next.accepts(item, value)
        return self.next.accepts(item, self._combined(item, value, partner, self.side.seen, False))

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        has_partner = False
        for supply in self.supplies:
            inquiry.note(supply.cause, False)
            has_partner = has_partner or supply.has_blocked()
        inquiry.note(self.cause, self.is_starved or not has_partner)

    def state(self) -> i64:
        return i64(self.is_starved)

    def put(self, item: i64) -> None:
        partner = self.offered
        if self.is_offered:
            self.is_offered = False
        else:
            self._is_taking = True
            partner = self.find_partner(item, self.items.values[item], True)
            self._is_taking = False
            if partner == NO_ITEM:
                raise self.failure(
                    "the side item was gone when the main item came. The two inputs cannot draw on one queue."
                )
        self.passed += 1
        self.unite(item, partner)
        self.next.put(item)

    def find_partner(self, item: i64, value: object, take: bool) -> i64:
        note = self.items.recall(item, value, self.address) if self.next.selects else None
        if note is not None and self.items.identity[note.partner] == note.partner_identity:
            partner = self.fetch(note.partner, take)
            if partner != NO_ITEM:
                return partner
        return self.fetch(NEXT, take)

    def fetch(self, chosen: i64, take: bool) -> i64:
        return self.side.take(chosen) if take else self.side.look(chosen)

    def fits_offered(self, item: i64, value: object) -> bool:
        return True

    def choose_main(self, partner: i64) -> i64:
        """What to ask the main input for."""
        return NEXT

    def unite(self, item: i64, partner: i64) -> None:
        if self.watched:
            self.notify("enter", item)
            self.notify("match", item, partner)
        if self._combine is not None:
            items = self.items
            items.set_value(item, self._combined(item, items.values[item], partner, items.value(partner), True))
        self.end(partner, False)
        if self.watched:
            self.notify("leave", item)

    def draw_main(self, partner: i64, value: object, send: bool) -> bool:
        """Look for a main item that can pass with this side item, or pass it."""
        if self._is_taking or self.is_offered:
            self._wake_side()
            return False
        self.is_offered, self.offered, self.offered_value = True, partner, value
        if self.side.depends_on_item:
            self.side.seen = self.items.shown(partner, value)
        found = self.prev.offer(self.choose_main(partner), send)
        was_taken = not self.is_offered
        self.is_offered = False
        return was_taken if send else found != NO_ITEM

    def waiting(self, item: i64, value: object) -> None:
        self._wake_side()
        if self.next.wants_waiting:
            self.next.waiting(NO_ITEM, None)

    def side_waiting(self, item: i64, value: object) -> None:
        if self.is_starved or self.next.depends_on_item:
            self.wake_main()

    def opened(self) -> None:
        self.prev.opened()
        self._wake_side()

    def wake_main(self) -> None:
        self.is_starved = False
        self.cause.changed()
        self._owes_main = True
        self.calendar.defer(self)

    def catch_up(self) -> None:
        if self._owes_side:
            self._owes_side = False
            self.side.prev.opened()
        if self._owes_main:
            self._owes_main = False
            self.prev.opened()
            if self.next.wants_waiting:
                self.next.waiting(NO_ITEM, None)

    def combines(self) -> bool:
        return self._combine is not None

    def is_keyed(self) -> bool:
        return False

    def ways_in(self) -> list[Link]:
        return [self.prev, self.side]

    def survey(self) -> None:
        way = self.next
        self.depends_on_item, self.selects, self.dead_end = way.depends_on_item, way.selects, way.dead_end
        self.wants_waiting = way.wants_waiting or self.side.listens
        self.overtakes = way.overtakes and not way.indexes
        self.single_file = way.single_file or (way.selects and self._combine is not None)

    def _wake_side(self) -> None:
        if self.side.listens:
            self._owes_side = True
            self.calendar.defer(self)

    def _combined(self, item: i64, value: object, partner: i64, side_value: object, leaving: bool) -> object:
        items = self.items
        note = items.recall(item, value, self.address) if self.next.selects else None
        if note is not None:
            is_current = note.partner_identity == items.identity[partner]
            if leaving or not is_current:
                note.owner = NOWHERE
            if is_current:
                return note.answer
        assert self._combine is not None
        combined = self.call_with_two(self._combine, items.shown(item, value), side_value)
        if combined is None:
            combined = value
        if not leaving:
            fresh = items.remember(item, value, self.address, combined)
            fresh.partner, fresh.partner_identity = partner, items.identity[partner]
        return combined


@final
class MatchSide(Puller):
    def __init__(self, match: MatchCore) -> None:
        super().__init__(match.items, match.label)
        self.match: Final = match
        self.next = match

    def wants_unasked(self, item: i64, value: object) -> bool:
        return not (self.match.follows_split and self.match.next.depends_on_item) and self.match.draw_main(
            item, value, False
        )

    def take_unasked(self, item: i64) -> None:
        if not self.match.draw_main(item, self.items.values[item], True):
            raise self.failure("the main item was gone when the side item came. The inputs cannot draw on one queue.")

    def waiting(self, item: i64, value: object) -> None:
        self.match.side_waiting(item, value)

    def survey(self) -> None:
        self.wants_waiting = True
        self.depends_on_item, self.selects = self.match.depends_on_item, self.match.selects
        self.overtakes = self.indexes = self.match.is_keyed()
