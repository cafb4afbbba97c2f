"""Claims, and the base of all that can be claimed.

A claim has one need for each resource, and takes all of them or none. A need that cannot be met at once waits in its
resource's line, which is reviewed whenever something has changed that it depends on. A kind of resource says only
whether a need fits and what it grants. A client, such as a node or a process, subclasses `Claim`.
"""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.engine.core import UNLIMITED, Core
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.resources.engine.wait_list import Entry, WaitList
from quaysim.resources.engine.waits import Wait
from quaysim.stats.engine.meters import TimeMeter

# The states of a need.
IDLE: Final[i64] = 0
WAITING: Final[i64] = 1
HELD: Final[i64] = 2

# Why a need is taken from its holder.
PREEMPTION: Final[i64] = 0
SHIFT_END: Final[i64] = 1

# How many of the claims ahead of another are looked at, to learn whether it waits for a holder by way of them.
_MOST_LOOKED_AT: Final[i64] = 16


@final
class Need(Entry):
    """What a claim wants of one resource. It stands in that one's line and, once granted, among its holders."""

    def __init__(self, resource: "ResourceCore", amount: i64) -> None:
        super().__init__()
        self.resource: Final = resource
        # In millionths. A need of 0 is passed over.
        self.amount: i64 = amount
        # What else the resource must know, such as a ship's draught; and what it has granted, such as a position.
        self.wish: object = None
        self.grant: object = None
        self.preempts = False
        # The amount of this resource that the claimant gives back before it takes this need, less any that it takes
        # first; and the needs that it gives back.
        self.credit: i64 = 0
        self.returning: list[Need] | None = None
        # The earlier needs that it may pass, provided that it leaves them what they could use.
        self.passed: list[Need] | None = None
        self.sibling: Need | None = None
        # Only set while it is in a list, so that a finished claim leaves no cycle for the garbage collector.
        self.claim: Claim | None = None
        self.state: i64 = IDLE
        self.granted_at: i64 = 0
        self.is_working = False
        # It has been taken from its holder, and waits to be granted again.
        self.is_suspended = False

    def claimant(self) -> "Claim":
        assert self.claim is not None
        return self.claim


class ResourceCore(Core):
    def __init__(self, calendar: Calendar, label: str, overtake: bool) -> None:
        super().__init__(calendar, label)
        self.overtake: Final = overtake
        # Whether a waiting need may have no use for what a later one wants, such as another stretch of quay. `is_rival`
        # then decides whether the later one must wait.
        self.is_selective = False
        # Whatever it does not rule out fits, and so waits for no other need.
        self.has_room_for_all = False
        # Whether it offers itself to the needs of its own choice. It then hears of each one in `line_changed`.
        self.chooses = False
        self.line: Final = WaitList(self)
        self.holders: Final = WaitList(self)
        self.cause: Final = Cause(self, label)
        # Needs that processes are done with, linked by `after`. Using one again is quicker than making one.
        self.spare: Entry | None = None
        # The figures of the needs that it has granted. A step measures its own servers' jobs, and needs none.
        self.is_measured = True
        self.inside: i64 = 0
        self.lost: i64 = 0
        self.times: Final = TimeMeter(calendar)
        self.waits: Final = TimeMeter(calendar)
        calendar.add(self)

    # What a kind of resource says. Only `take` and `give_back` may change it.

    def prepare(self, need: Need) -> None:
        """Complete a need that has just been given its `wish`."""

    def fits(self, need: Need) -> bool:
        """Whether it could be granted now, if nobody were ahead of it."""
        raise NotImplementedError

    def take(self, need: Need) -> None:
        """Grant a need that has just been found to fit."""

    def give_back(self, need: Need) -> None:
        pass

    def room(self) -> i64:
        """No need above this amount fits, unless it has credit or pre-empts."""
        return UNLIMITED

    def rules_out(self, need: Need) -> bool:
        """Whether it lacks something that no turn in the line could give it, such as water. It then holds up nobody."""
        return False

    def is_rival(self, earlier: Need, need: Need) -> bool:
        """Whether a need that fits would stand in the way of an earlier one."""
        return True

    def can_pass(self, need: Need, rival: Need) -> bool:
        """Whether it also fits in another way, which leaves the rival all that it could use."""
        return False

    def never_fits(self, need: Need) -> str:
        """Why waiting is of no use, if so, as it reads after the name of the claimant."""
        return ""

    def set_working(self, need: Need, is_working: bool) -> None:
        """Its holder has stopped work, or gone on with it. A need starts at work."""

    def line_changed(self, need: Need, has_joined: bool) -> None:
        pass

    def may_ease(self) -> bool:
        """Whether more may come to fit although no holder gives anything back, as when a schedule rises."""
        return False

    def count_grant(self, waited: i64) -> None:
        self.inside += 1
        self.waits.record(waited)

    def count_return(self, granted_at: i64, lost: bool) -> None:
        self.inside -= 1
        if lost:
            self.lost += 1
        else:
            self.times.record(self.calendar.now - granted_at)

    # The line.

    def changed(self) -> None:
        """Have the line reviewed, later in this instant."""
        if self.is_consulted:
            self.cause.changed()
        if self.line.first is not None and (self.line.sizeless > 0 or self.room() > 0):
            self.calendar.postpone(self)

    def catch_up(self) -> None:
        """Review the line: let each claim proceed whose turn it is."""
        line, review = self.line, self.calendar.new_ticket()
        entry: Entry | None = None
        is_blocked = False
        while True:
            room: i64 = 0
            if not is_blocked:
                room = max(self.room(), 0)
            entry = line.next_within(entry, room if self.overtake or room == 0 else UNLIMITED)
            if entry is None:
                return
            need = cast(Need, entry)
            claim, version = need.claimant(), line.version
            if claim.is_shut_out():
                continue
            if not claim.is_grantable():
                is_blocked = is_blocked or self._holds_up_all(need, claim)
            elif claim.reviewed != review:
                claim.offer(review)
                if line.version != version:
                    entry, is_blocked = None, False

    def progress(self) -> i64:
        return self.times.count

    def _holds_up_all(self, need: Need, claim: "Claim") -> bool:
        """Then only the needs of size 0 may pass it."""
        if self.overtake or self.is_selective or need.after is None or need.size == 0:
            return False
        return claim.first is need and need.sibling is None and not self.fits(need) and claim.stands(self)


class Claim:
    def __init__(self, calendar: Calendar, first: Need | None) -> None:
        self.calendar: Final = calendar
        self.first: Final = first
        # When it began to wait, and how many of the units that it holds have broken down.
        self.since: i64 = 0
        self.down: i64 = 0
        # The last review of a line that called `proceed`, and the last time at which the client then took nothing.
        self.reviewed: i64 = 0
        self._declined_at: i64 = -1
        self._search: i64 = 0

    # What a client says.

    def subject(self) -> object:
        """Who makes the claim, such as a ship."""
        return None

    def identity(self) -> object:
        """The same in all the claims of one claimant, and in no other's."""
        return id(self.subject())

    def asked_at(self) -> i64:
        """When its claimant began to wait."""
        return self.since

    def followers(self, most: i64) -> list[tuple[object, object, int]]:
        """Some who wait behind its claimant and have made no claim yet: who, its identity, and since when."""
        return []

    def is_at_hand(self) -> bool:
        """Whether it is its subject's turn in the user's code, which tells it from an equal one."""
        return False

    def proceed(self) -> None:
        """It has waited, and can be granted now. A client that does not `take` it loses no place in the line."""
        self.take()

    def is_ready(self, resource: ResourceCore) -> bool:
        """Whether its claimant would go on if it were granted. If so, the resource must catch up when that changes."""
        return True

    def is_shut_out(self) -> bool:
        """A quick test: if true, it is not ready, and its client will ask again when it is."""
        return False

    def is_holder(self) -> bool:
        """False only if its claimant holds nothing."""
        return False

    def holds(self, resource: ResourceCore) -> bool:
        """Whether its claimant holds some of this resource, which comes back only after this claim is granted."""
        return False

    def holds_own(self, resource: ResourceCore) -> bool:
        """As `holds`, for a resource of this very claim, which a client can often rule out more quickly."""
        return self.holds(resource)

    def yields_to(self, need: Need, earlier: Need) -> bool:
        """Whether the line decides between these two. A client may settle that itself."""
        return True

    def waited_for(self, resource: ResourceCore) -> i64:
        return self.calendar.now - self.since

    def wait(self) -> Wait:
        """What a process that yields it waits for."""
        raise NotImplementedError

    def pause(self) -> None:
        """A unit that it holds has broken down, and all were up."""

    def resume(self) -> None:
        """All of its units are up again."""

    def is_finished(self) -> bool:
        """Whether its claimant holds on only because it cannot leave."""
        return False

    def gives_way(self, reason: i64) -> bool:
        """Whether it may be displaced now, for this reason."""
        return False

    def displace(self, need: Need, reason: i64) -> None:
        """Let go of this need at once, with `suspend` or `release`."""
        raise NotImplementedError

    # What a client calls.

    def request(self, priority: object) -> bool:
        """Take it at once, and say so, or else wait for `proceed`."""
        self.set_turn(priority, self.calendar.new_ticket())
        self.since = self.calendar.now
        if self.is_grantable():
            self.take()
            return True
        self.enrol()
        return False

    def set_turn(self, priority: object, ticket: i64) -> None:
        need = self.first
        while need is not None:
            need.priority, need.ticket = priority, ticket
            need = need.sibling

    def is_grantable(self, search: i64 = 0) -> bool:
        need = self.first
        while need is not None:
            if need.state != HELD and need.amount > 0:
                if not need.resource.fits(need):
                    return False
                first = need.resource.line.first
                if first is not None and first is not need and self.blocker(need, search) is not None:
                    return False
            need = need.sibling
        return True

    def fits(self) -> bool:
        need = self.first
        while need is not None:
            if need.state != HELD and need.amount > 0 and not need.resource.fits(need):
                return False
            need = need.sibling
        return True

    def enrol(self) -> None:
        """Put the needs that it does not hold into their lines."""
        self.reviewed, self._declined_at = 0, -1
        need = self.first
        while need is not None:
            if need.state == IDLE and need.amount > 0:
                resource = need.resource
                problem = "" if need.is_suspended else resource.never_fits(need)
                if problem:
                    raise self.refusal(resource, problem)
                self.join_line(need)
                resource.changed()
            need = need.sibling

    def join_line(self, need: Need) -> None:
        may_pass = need.preempts or need.credit > 0 or self.holds_own(need.resource)
        need.claim, need.state, need.size = self, WAITING, need.amount
        if may_pass:
            need.size = 0
        need.resource.line.add(need)
        if need.resource.chooses:
            need.resource.line_changed(need, True)

    def leave_line(self, need: Need) -> None:
        need.state = IDLE
        need.resource.line.remove(need)
        if need.resource.chooses:
            need.resource.line_changed(need, False)

    def refusal(self, resource: ResourceCore, problem: str) -> Exception:
        return resource.failure(f"{self.subject()!r:.200} {problem}")

    def take(self) -> None:
        """Take all that it does not hold yet. It has just been found grantable."""
        if self.calendar.before_change is not None:
            self.calendar.before_change()
        need = self.first
        while need is not None:
            if need.state != HELD and need.amount > 0:
                resource = need.resource
                if need.state == WAITING:
                    self.leave_line(need)
                need.claim, need.state, need.is_working = self, HELD, True
                resource.take(need)
                resource.holders.add(need)
                if need.is_suspended:
                    need.is_suspended = False
                elif resource.is_measured:
                    need.granted_at = self.calendar.now
                    resource.count_grant(self.waited_for(resource))
                resource.changed()
            need = need.sibling

    def release(self, lost: bool = False) -> None:
        """Give back what it holds, and withdraw the rest from the lines. It may then be made again."""
        if self.calendar.before_change is not None:
            self.calendar.before_change()
        need = self.first
        while need is not None:
            if need.state != IDLE:
                resource = need.resource
                if resource.is_measured and (need.state == HELD or need.is_suspended):
                    resource.count_return(need.granted_at, lost)
                self._leave(need)
                need.claim, need.is_suspended = None, False
            need = need.sibling

    def suspend(self, need: Need) -> None:
        """Give a need back for now. It keeps its turn, and the claim proceeds once it can be had again."""
        self._leave(need)
        need.is_suspended, need.preempts, need.credit, need.returning = True, False, 0, None
        self.enrol()

    def is_waiting(self) -> bool:
        need = self.first
        while need is not None and need.state != WAITING:
            need = need.sibling
        return need is not None

    def set_working(self, is_working: bool) -> None:
        """Say that its claimant has stopped work although it holds on, or goes on. Units wear only at work."""
        need = self.first
        while need is not None:
            if need.state == HELD and need.is_working != is_working:
                need.is_working = is_working
                need.resource.set_working(need, is_working)
            need = need.sibling

    def need_of(self, resource: ResourceCore) -> Need | None:
        need = self.first
        while need is not None and need.resource is not resource:
            need = need.sibling
        return need

    def explain(self, inquiry: Inquiry) -> None:
        """Note what it lacks. One that fits lacks what the claim lacks that holds it up."""
        fits = True
        need = self.first
        while need is not None:
            if need.state != HELD and need.amount > 0:
                is_lacking = not need.resource.fits(need)
                inquiry.note(need.resource.cause, is_lacking)
                fits = fits and not is_lacking
            need = need.sibling
        need = self.first if fits and inquiry.counts_turns else None
        while need is not None:
            blocker = self.blocker(need) if need.state == WAITING else None
            if blocker is not None:
                blocker.claimant().explain(inquiry)
                return
            need = need.sibling

    # Whose turn it is.

    def offer(self, review: i64) -> None:
        self.reviewed = review
        self.proceed()
        if self.reviewed == review and self._declined_at != self.calendar.now and self.is_waiting():
            # Its claimant cannot come, for a reason that `is_ready` does not know. So those behind it may go.
            self._declined_at = self.calendar.now
            need = self.first
            while need is not None:
                need.resource.changed()
                need = need.sibling

    def blocker(self, need: Need, search: i64 = 0) -> Need | None:
        """The first need ahead of this one, which fits, that it has to wait for."""
        resource, line = need.resource, need.resource.line
        limit = max(resource.room(), 0) if resource.overtake else UNLIMITED
        need.passed, search = None, search or self.calendar.new_ticket()
        entry = None if resource.chooses or resource.has_room_for_all else line.next_within(None, limit)
        while entry is not None and entry is not need and line.precedes(entry, need):
            earlier = cast(Need, entry)
            if self._must_wait_for(earlier, need, search) and not resource.can_pass(need, earlier):
                if earlier.claimant()._was_grantable(search):  # it must go now, or show that it cannot
                    resource.changed()
                return earlier
            entry = line.next_within(entry, limit)
        return None

    def stands(self, resource: ResourceCore) -> bool:
        """Whether it holds up later claims on this resource. If so, the resource hears when that may have changed."""
        if self._declined_at == self.calendar.now:
            return False
        need = self.first
        while need is not None:
            if need.state == WAITING and need.resource.rules_out(need):
                return False
            if need.resource is not resource:
                need.resource.cause.watch(resource)
            need = need.sibling
        return self.is_ready(resource)

    def _was_grantable(self, search: i64) -> bool:
        """Each claim in a line asks about those ahead, so one search for a blocker asks each only once."""
        if abs(self._search) != search:
            self._search = search if self.is_grantable(search) else -search
        return self._search > 0

    def _must_wait_for(self, earlier: Need, need: Need, search: i64) -> bool:
        rival, resource = earlier.claimant(), need.resource
        if rival.is_shut_out() or not (self.yields_to(need, earlier) and resource.is_rival(earlier, need)):
            return False
        if resource.overtake or need.preempts:
            return rival.fits() and rival.stands(resource) and rival._was_grantable(search)
        return not (self.is_holder() and rival.waits_for(self, [])) and rival.stands(resource)

    def waits_for(self, holder: "Claim", seen: list["Claim"]) -> bool:
        """Whether it cannot be granted until the other's claimant has moved on, as it lacks what that one holds."""
        if self.lacks_what_is_held_by(holder):
            return True
        seen.append(self)
        need = self.first
        while need is not None:
            entry = need.resource.line.first if need.state == WAITING and not need.resource.overtake else None
            while entry is not None and entry is not need and len(seen) <= _MOST_LOOKED_AT:
                ahead = cast(Need, entry).claimant()
                is_behind = ahead is not holder and ahead not in seen and not ahead.lacks_what_is_held_by(self)
                if is_behind and ahead.waits_for(holder, seen):
                    return True
                entry = entry.after
            need = need.sibling
        return False

    def lacks_what_is_held_by(self, holder: "Claim") -> bool:
        need = self.first
        while need is not None:
            if need.state == WAITING and holder.holds(need.resource) and not need.resource.fits(need):
                return True
            need = need.sibling
        return False

    def _leave(self, need: Need) -> None:
        resource, was_held = need.resource, need.state == HELD
        need.state = IDLE
        if was_held:
            resource.holders.remove(need)
            resource.give_back(need)
        else:
            self.leave_line(need)
        resource.changed()
