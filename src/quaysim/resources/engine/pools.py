"""The core of a pool: an amount that may follow a schedule. Shifts and pre-emption, for all kinds of pool, are here."""

from typing import Final, cast

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CALLBACK, ENDING, Calendar, Handler
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.resources.engine.amounts import NO_AMOUNT, UNIT, Duty, in_units, size_in_millionths
from quaysim.resources.engine.claims import PREEMPTION, SHIFT_END, Need, ResourceCore
from quaysim.resources.engine.variables import Variable


class PoolCore(ResourceCore):
    """All amounts are in millionths. Call `follow` before it is used."""

    def __init__(self, calendar: Calendar, label: str, largest: i64, overtake: bool) -> None:
        super().__init__(calendar, label, overtake)
        self.size: i64 = 0
        # The most that it ever has, and the most that it may still come to have.
        self.peak: Final = largest
        self.largest: i64 = largest
        # The most that it has had so far.
        self.highest: i64 = 0
        self.used: i64 = 0
        self.duty: Final = Duty(calendar)
        # Whether its holders count as at work only while they say so. Otherwise they do for as long as they hold.
        self.counts_work = False
        # For a pool of whole things: the name of the setting that gives their number, and the most that it may give.
        self.counted_as = ""
        self.most_counted: i64 = UNLIMITED
        # Somebody who keeps no claim in the line, and catches up whenever there may be more to be had.
        self.client: Handler | None = None
        self._size = Variable(label, 0)
        self._owes_preemption = False

    def follow(self, size: Variable) -> None:
        self._size = size
        size.listen(self)
        self.calendar.dependants.append(self)
        self.signalled()

    def signalled(self) -> None:
        variable = self._size
        if self.counted_as:
            count = variable.count(self, self.counted_as, self.most_counted)
            size = UNLIMITED if count == UNLIMITED else count * UNIT
        else:
            size = size_in_millionths(variable.value)
        if size == NO_AMOUNT:
            raise self.failure(f"its size follows {variable.name}, and cannot be {variable.value!r}.")
        if variable.is_final:
            self.largest = size
        self.resize(size)

    def resize(self, size: i64) -> None:
        self.size, self.highest = size, max(size, self.highest)
        self.duty.schedule(size)
        if self.used > size:  # work that ends at this very instant is done first
            self.calendar.schedule(self.calendar.now, ENDING, self.address, SHIFT_END)
        self.eased()

    def eased(self) -> None:
        self.changed()
        if self.client is not None:
            self.calendar.defer(self.client)

    def room(self) -> i64:
        return self.size - self.used

    def fits(self, need: Need) -> bool:
        lack = need.amount - need.credit - self.room()
        return lack <= 0 or (need.preempts and len(self.victims(need, lack)) > 0)

    def take(self, need: Need) -> None:
        if need.preempts and need.amount > self.room():
            self.preempt(need, need.amount - self.room())
        self.used += need.amount
        self.duty.work(need.amount)

    def give_back(self, need: Need) -> None:
        self.used -= need.amount
        if need.is_working or not self.counts_work:
            self.duty.work(-need.amount)

    def lend_units(self, amount: i64, waited: i64) -> None:
        """For a holder that can neither pause nor be asked about, and so needs no claim once it is its turn."""
        self.used += amount
        self.duty.work(amount)
        self.count_grant(waited)
        if self.is_consulted:
            self.cause.changed()

    def take_units_back(self, amount: i64, granted_at: i64, lost: bool) -> None:
        self.used -= amount
        self.duty.work(-amount)
        self.count_return(granted_at, lost)
        self.changed()

    def set_working(self, need: Need, is_working: bool) -> None:
        if self.counts_work:
            self.duty.work(need.amount if is_working else -need.amount)

    def never_fits(self, need: Need) -> str:
        if need.amount <= self.peak:
            return ""
        return (
            f"needs {in_units(need.amount):g} of {self.label!r}, which never has more than {in_units(self.peak):g}."
            " Make the pool larger, or ask for less."
        )

    def state(self) -> i64:
        first = self.line.first
        return self.room() ^ i64(self.size == 0) << 61 ^ (i64(0) if first is None else first.ticket << 20)

    def may_ease(self) -> bool:
        return self.size < self.largest

    def awaits_background(self) -> bool:
        return self.line.first is not None and self.expects_more()

    def expects_more(self) -> bool:
        """Whether a background event may give it more to lend."""
        return self._size.is_scheduled and self.size < self.largest

    def fire(self, token: i64) -> None:
        if token == SHIFT_END:
            self._end_shift()
        else:
            self._owes_preemption = False
            self.eased()

    def _end_shift(self) -> None:
        """Displace the least urgent work, and of that the latest, until no more is in hand than is scheduled."""
        holders = [cast(Need, entry) for entry in self.holders.listed()] if self.used > self.size else []
        finished: i64 = sum([need.amount for need in holders if need.claimant().is_finished()])
        excess = self.used - finished - self.size
        for need in reversed(holders):
            if excess > 0 and need.claim is not None and need.claim.gives_way(SHIFT_END):
                excess -= need.amount
                need.claim.displace(need, SHIFT_END)

    def preempt(self, need: Need, lack: i64) -> None:
        for victim in self._least_urgent(need, lack):
            victim.claimant().displace(victim, PREEMPTION)

    def victims(self, need: Need, lack: i64) -> list[Need]:
        """Those that the need would displace now. There are none until all work that ends at this instant has."""
        victims = self._least_urgent(need, lack)
        if not (victims and self.calendar.has_more_at_this_instant(ENDING)):
            return victims
        if not self._owes_preemption:
            self._owes_preemption = True
            self.calendar.schedule(self.calendar.now, CALLBACK, self.address, PREEMPTION)
        return []

    def yield_of(self, holder: Need, need: Need) -> i64:
        """How much of what this holder has would be of use to the need."""
        return holder.amount

    def _least_urgent(self, need: Need, lack: i64) -> list[Need]:
        """As few less urgent holders as make up for the lack, the latest first; or none, if all would not."""
        found: list[Need] = []
        entry = self.holders.last if self.used <= self.size else None
        while lack > 0 and entry is not None and self.holders.is_more_urgent(need, entry):
            holder = cast(Need, entry)
            if holder.claimant().gives_way(PREEMPTION):
                found.append(holder)
                lack -= self.yield_of(holder, need)
            entry = entry.before
        victims: list[Need] = []
        while lack <= 0 and found:
            holder = found.pop()
            amount = self.yield_of(holder, need)
            if lack + amount <= 0:  # the others are enough
                lack += amount
            else:
                victims.append(holder)
        victims.reverse()
        return victims
