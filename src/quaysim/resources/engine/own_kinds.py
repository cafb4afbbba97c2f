"""The core of a `Claimable`, which passes the questions of the line on to its Python methods."""

from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CHANGE, Calendar
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.resources.engine.amounts import NO_AMOUNT, UNIT, Duty, millionths
from quaysim.resources.engine.claims import Need, ResourceCore

# A picture has no room for more.
_MOST_QUEUES: Final = 8
_MOST_QUEUED: Final = 500


class TimedWish:
    """A wish on which `allows` notes its next window. That then answers for it, until it has closed."""

    def __init__(self) -> None:
        self.opens: i64 = -1
        self.closes: i64 = -1
        # Whether the wish may be refused once the window has closed.
        self.may_close = True


@final
class HoldingRecord:
    """A claim that a `Claimable` has granted."""

    def __init__(self, need: Need, grant: object, asked: float, since: float, waited: float) -> None:
        self.wish: Final[Any] = need.wish
        self.grant: Final[Any] = grant
        self.claimant: Final[Any] = need.claimant().subject()
        self.id: Final[Any] = need.claimant().identity()
        self.asked: Final = asked
        self.since: Final = since
        self.waited: Final = waited


@final
class ClaimableCore(ResourceCore):
    """The `grant` of a need that is held is its `Holding`."""

    def __init__(self, calendar: Calendar, label: str, overtake: bool, kind: Any) -> None:
        super().__init__(calendar, label, overtake)
        self.duty: Final = Duty(calendar)
        self.held: Final[list[HoldingRecord]] = []
        self._kind: Final = kind
        # Questions that the kind leaves to the base class need not be asked.
        self.has_amounts = True
        self.may_rule_out = True
        self.hears_of_returns = True
        self._version: i64 = 0
        self._timer: i64 = NO_TIMER
        calendar.dependants.append(self)
        calendar.meters.append(self)

    def restart(self) -> None:
        self._kind.warmed_up()

    def prepare(self, need: Need) -> None:
        if not self.has_amounts:
            need.amount = UNIT
            return
        answer = self.call(self._kind.amount, need.wish)
        need.amount = millionths(answer)
        if need.amount == NO_AMOUNT or need.amount == 0:
            raise self.failure(f"the amount of {need.wish!r:.200} is {answer!r:.200}. It must be a number above 0.")

    def fits(self, need: Need) -> bool:
        if self.rules_out(need):
            return False
        if self.has_room_for_all:
            need.grant = True
            return True
        held = self.held
        if need.returning is not None:
            returning = [other.grant for other in need.returning]
            held = [holding for holding in held if holding not in returning]
        need.grant = self.call_with_two(self._kind.fit, need.wish, held)
        return need.grant is not None and need.grant is not False

    def rules_out(self, need: Need) -> bool:
        if not self.may_rule_out:
            return False
        wish, now = need.wish, self.calendar.now
        if not isinstance(wish, TimedWish):
            return not self.call(self._kind.allows, wish)
        if now > wish.closes:
            self.call(self._kind.allows, wish)
            if now > wish.closes:
                return True
        if now < wish.opens or wish.may_close:
            self.touch_at(wish.opens if now < wish.opens else wish.closes + 1)
        return now < wish.opens

    def is_rival(self, earlier: Need, need: Need) -> bool:
        if self.has_room_for_all:
            return False
        return not self.is_selective or bool(self.call_with_two(self._kind.rivals, earlier.wish, need.wish))

    def never_fits(self, need: Need) -> str:
        return str(self.call(self._kind.objection, need.wish) or "")

    def take(self, need: Need) -> None:
        scale = self.calendar.scale
        claim, now = need.claimant(), scale.number(self.calendar.now)
        asked, waited = scale.number(claim.asked_at()), scale.number(claim.waited_for(self))
        holding = need.grant = HoldingRecord(need, need.grant, asked, now, waited)
        self.held.append(holding)
        self.duty.work(need.amount)
        self._version += 1
        self.call(self._kind.taken, holding)

    def give_back(self, need: Need) -> None:
        holding = cast(HoldingRecord, need.grant)
        self.held.remove(holding)
        self.duty.work(-need.amount)
        self._version += 1
        if self.hears_of_returns:
            self.call(self._kind.returned, holding)

    def now(self) -> float:
        return self.calendar.scale.number(self.calendar.now)

    def waiting(self) -> list[Any]:
        """For each need in the line: the fields of a `Waiting`."""
        found: list[Any] = []
        for entry in self.line.listed():
            need = cast(Need, entry)
            claim = need.claimant()
            found.append((need.wish, claim.subject(), claim.identity(), self.calendar.scale.number(claim.asked_at())))
        return found

    def queued(self) -> list[Any]:
        """The same for those who wait behind the first few, and have made no claim yet."""
        found: dict[object, Any] = {}
        for entry in self.line.listed()[:_MOST_QUEUES]:
            for subject, identity, since in cast(Need, entry).claimant().followers(_MOST_QUEUED):
                found[identity] = None, subject, identity, self.calendar.scale.number(since)
        return list(found.values())

    def touch(self) -> None:
        self._version += 1
        self.changed()

    def touch_at(self, time: i64) -> None:
        """Of several such times, the earliest counts. Those who still wait then are asked about again."""
        due = self.calendar.timers.due(self._timer)
        if due < 0 or time < due:
            self.calendar.cancel(self._timer)
            self._timer = self.calendar.set_timer(time, CHANGE, self.address, 0, True)

    def fire(self, token: i64) -> None:
        self.touch()

    def state(self) -> i64:
        return self._version + self.line.version

    def may_ease(self) -> bool:
        return self.calendar.timers.due(self._timer) >= 0 or bool(self._kind._changes_by_hand)

    def awaits_background(self) -> bool:
        return self.line.first is not None and self.calendar.timers.due(self._timer) >= 0
