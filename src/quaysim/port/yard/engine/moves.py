"""Stacking and retrieving. Each waits for a slot or for its box, then for a crane, and then for the crane's work."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.cranes import BlockCranes, CraneJob
from quaysim.port.yard.engine.piles import NO_BLOCK, StoredBox
from quaysim.port.yard.engine.yard import YardCore, is_to_be_had
from quaysim.port.yard.engine.zones import Zone
from quaysim.resources.engine.causes import Cause, CauseTotals
from quaysim.resources.engine.claims import Claim, Need, ResourceCore
from quaysim.resources.engine.operations import Operation, OperationClient, Operator


class YardMove(CraneJob):
    def __init__(
        self, yard: YardCore, client: OperationClient, token: i64, subject: object, key: object, is_stacking: bool
    ) -> None:
        super().__init__(client, token, subject, is_stacking)
        self.yard: Final = yard
        self.key: Final = key
        self.priority: object = None
        # It has one from the moment at which it asks for a crane.
        self.rail: BlockCranes | None = None
        self._crane_claim: Claim | None = None
        self._first_cause: Cause | None = None
        self._first_wait: i64 = 0
        self._crane_wait: i64 = 0

    def ready(self) -> None:
        """It has waited for its slot or its box, and can have it now."""
        raise NotImplementedError

    def undo(self) -> None:
        """It is called off before its crane has come."""
        raise NotImplementedError

    def complete(self, box: StoredBox, block: BlockCore) -> None:
        raise NotImplementedError

    def wait_for(self, resource: ResourceCore, wish: object) -> None:
        need = Need(resource, 1)
        need.wish = wish
        claim = self.waiting = MoveClaim(self, need)
        claim.set_turn(self.priority, claim.calendar.new_ticket())
        claim.since = claim.calendar.now
        claim.enrol()

    def ask_for_crane(self, block: i64) -> None:
        rail = self.rail = self.yard.rails[block]
        need = Need(rail, 1)
        need.wish = self
        claim = self._crane_claim = MoveClaim(self, need)
        if not claim.request(self.priority):
            self.waiting = claim
            rail.see_to_loan()

    def granted(self, claim: Claim) -> None:
        self.waiting = None
        self._note_wait(claim)
        if claim is not self._crane_claim:
            claim.release()
            self.ready()
        self.advance()

    def lifted(self) -> None:
        rail, box, claim = self.rail, self.box, self._crane_claim
        assert rail is not None
        assert box is not None
        assert claim is not None
        claim.release()
        self._crane_claim, self.result = None, box.value
        rail.block.moves -= 1
        self.complete(box, rail.block)
        rail.see_to_loan()
        self.finish()

    def cancel(self) -> None:
        self.client = None
        claim = self.waiting
        if claim is not None:
            self._note_wait(claim)
            claim.release()
            self.undo()
            self.waiting = self._crane_claim = None
            if self.rail is not None:
                self.rail.see_to_loan()

    def add_waits(self, totals: CauseTotals) -> None:
        if self.waiting is not None:
            self._note_wait(self.waiting)
        if self._first_cause is not None and self._first_wait > 0:
            totals.add(self._first_cause, float(self._first_wait))
        if self.rail is not None and self._crane_wait > 0:
            totals.add(self.rail.cause, float(self._crane_wait))

    def _note_wait(self, claim: Claim) -> None:
        waited = claim.calendar.now - claim.since
        if claim is self._crane_claim:
            self._crane_wait = waited
        elif claim.first is not None:
            self._first_cause, self._first_wait = claim.first.resource.cause, waited


@final
class MoveClaim(Claim):
    def __init__(self, move: YardMove, need: Need) -> None:
        super().__init__(move.yard.calendar, need)
        self._move: Final = move

    def subject(self) -> object:
        return self._move.subject

    def proceed(self) -> None:
        self.take()
        self._move.granted(self)


@final
class Stacking(YardMove):
    def __init__(self, yard: YardCore, client: OperationClient, token: i64, subject: object, key: object) -> None:
        super().__init__(yard, client, token, subject, key, True)
        self._zone: Zone | None = None
        self._since: Final = yard.calendar.now

    def begin(self, value: object) -> None:
        yard = self.yard
        box = self.box = yard.receive(self.key, value)
        block = None if box.block == NO_BLOCK else yard.rails[i64(box.block)].block
        if block is not None and block.room(box.is_long) > 0 and not yard.is_awaited(block, box.is_long):
            self._go_to(block)
            return
        zone = self._zone = yard.zone_for(box) if block is None else yard.zone_of(block, box.is_long)
        if block is None and zone.has_room() and (zone.slots is None or zone.slots.line.first is None):
            self.ready()
        else:
            self.wait_for(yard.slots_of(zone), None)

    def ready(self) -> None:
        assert self._zone is not None
        assert self.box is not None
        self._go_to(self._zone.choose(self.box))

    def undo(self) -> None:
        assert self.box is not None
        self.yard.send_away(self.key, self.box, None if self.rail is None else self.rail.block)

    def complete(self, box: StoredBox, block: BlockCore) -> None:
        self.yard.set_down(self.key, box, block)

    def _go_to(self, block: BlockCore) -> None:
        assert self.box is not None
        self.yard.slot_waits.record(self.yard.calendar.now - self._since)
        self.yard.promise(self.box, block)
        self.ask_for_crane(block.number)


@final
class Retrieval(YardMove):
    def begin(self) -> None:
        box = self.yard.find(self.key)
        if box is not None and is_to_be_had(box):
            self._go_for(box)
        else:
            self.wait_for(self.yard.missing, self.key)

    def ready(self) -> None:
        self._go_for(self.yard.boxes[self.key])

    def undo(self) -> None:
        box, rail = self.box, self.rail
        if box is None or rail is None:
            return
        box.is_wanted = False
        if box.group is not None:
            box.group.offer(box)
        rail.block.moves -= 1
        self.yard.rerank(rail.block)
        self.yard.missing.announce(self.key)

    def complete(self, box: StoredBox, block: BlockCore) -> None:
        self.yard.take_away(self.key, box, block)

    def _go_for(self, box: StoredBox) -> None:
        self.box, box.is_wanted = box, True
        if box.is_bookable and box.group is not None:
            box.group.withdraw(box)
        block = self.yard.rails[i64(box.block)].block
        block.moves += 1
        self.yard.rerank(block)
        self.ask_for_crane(block.number)


class YardOperator(Operator):
    """`read` gives the box or its key for a subject. The priority may be a function of the subject too."""

    def __init__(self, yard: YardCore, read: Callable[[Any], object] | None, priority: Any) -> None:
        self.yard: Final = yard
        self.read: Final = read
        self._priority: Final = priority
        self._is_function: Final = callable(priority)

    def priority_of(self, subject: object) -> object:
        priority: object = self._priority
        return self.yard.call(self._priority, subject) if self._is_function else priority


@final
class Stacker(YardOperator):
    def start(self, client: OperationClient, token: i64, subject: object) -> Operation:
        yard = self.yard
        value = subject if self.read is None else yard.call(self.read, subject)
        move = Stacking(yard, client, token, subject, yard.key_of(value))
        move.priority = self.priority_of(subject)
        move.begin(value)
        return move


@final
class Retriever(YardOperator):
    def start(self, client: OperationClient, token: i64, subject: object) -> Operation:
        yard = self.yard
        key = yard.key_of(subject) if self.read is None else yard.call(self.read, subject)
        move = Retrieval(yard, client, token, subject, key, False)
        move.priority = self.priority_of(subject)
        move.begin()
        return move
