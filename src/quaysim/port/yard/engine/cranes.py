"""The cranes of a block, which share a rail, and the cranes that move between blocks."""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING, Calendar
from quaysim.kernel.randomness.variates import BAD_TIME, Durations
from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.piles import Pile, StoredBox
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import Claim, Need, ResourceCore
from quaysim.resources.engine.operations import Operation, OperationClient
from quaysim.resources.engine.pools import PoolCore
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

# A free crane looks at so many of the waiting jobs for one that it can reach, and at so many bays on each side for a
# pile. So a long line or a long block makes no move dearer.
_MOST_JOBS_LOOKED_AT: Final[i64] = 16
_MOST_BAYS_LOOKED_AT: Final[i64] = 40


class CraneJob(Operation):
    """The `wish` of a need for a crane."""

    def __init__(self, client: OperationClient, token: i64, subject: object, is_stacking: bool) -> None:
        super().__init__(client, token, subject)
        self.is_stacking: Final = is_stacking
        self.box: StoredBox | None = None
        # Where it was last found to fit, and in which state of the block and its cranes.
        self.crane: YardCrane | None = None
        self.pile: Pile | None = None
        self.found_in: i64 = -1

    def lifted(self) -> None:
        raise NotImplementedError


@final
class YardCrane:
    def __init__(self, number: i64, block: i64, bay: i64) -> None:
        self.number: Final = number
        self.block: i64 = block
        # The bay at which it stands or for which it is bound. All go at one speed, so cranes whose bays are in order
        # along the rail are in order on their way too.
        self.bay: i64 = bay
        self.job: CraneJob | None = None
        self.from_bay: i64 = bay
        self.sets_off: i64 = 0
        self.arrives: i64 = 0


@final
class YardCraneWork:
    """What all cranes of a yard have in common: their times, and their figures."""

    def __init__(self, calendar: Calendar, lift: Durations, rehandle: Durations, per_bay: float) -> None:
        self.lift: Final = lift
        self.rehandle: Final = rehandle
        # Microseconds to go along one bay.
        self.per_bay: Final = per_bay
        self.busy: Final = LevelMeter(calendar)
        self.waits: Final = TimeMeter(calendar)
        self.times: Final = TimeMeter(calendar)
        # How many boxes were moved for each retrieval.
        self.digs: Final = TimeMeter(calendar)


@final
class RoamingCranes:
    """A block that has jobs claims one of these, and keeps it until it has none."""

    def __init__(self, pool: PoolCore, cranes: list[YardCrane], change: Durations) -> None:
        self.pool: Final = pool
        self.cranes: Final = cranes
        self.idle: Final = cranes.copy()
        self.change: Final = change
        self.changes: i64 = 0

    def nearest(self, block: i64) -> YardCrane:
        best = self.idle[0]
        for crane in self.idle:
            if abs(crane.block - block) < abs(best.block - block):
                best = crane
        self.idle.remove(best)
        return best


@final
class BlockCranes(ResourceCore):
    """Jobs go in order of priority and of waiting, but one that no free crane can reach is passed."""

    def __init__(
        self,
        calendar: Calendar,
        label: str,
        block: BlockCore,
        count: i64,
        work: YardCraneWork,
        roaming: RoamingCranes | None,
    ) -> None:
        super().__init__(calendar, label, True)
        self.block: Final = block
        self.cranes: Final = [
            YardCrane(number, block.number, (2 * number + 1) * block.bays // (2 * count)) for number in range(count)
        ]
        self.busy: Final = LevelMeter(calendar)
        self.lifts: i64 = 0
        self.bays_travelled: i64 = 0
        self._work: Final = work
        self._roaming: Final = roaming
        self._loan: Final = None if roaming is None else CraneLoan(self, roaming)
        self._version: i64 = 0

    def room(self) -> i64:
        return len(self.cranes) - self.busy.value

    def state(self) -> i64:
        return self._version + self.line.version

    def fits(self, need: Need) -> bool:
        if self.room() == 0:
            return False
        job, state = cast(CraneJob, need.wish), self._version + self.block.version
        if job.found_in != state:
            job.found_in = state
            self._find(job)
        return job.crane is not None

    def take(self, need: Need) -> None:
        job, work, now = cast(CraneJob, need.wish), self._work, self.calendar.now
        crane, pile, box = job.crane, job.pile, job.box
        assert crane is not None
        assert pile is not None
        assert box is not None
        end = self._send(crane, pile.bay) + self._draw(work.lift)
        if job.is_stacking:
            self.block.put(box, pile)
        else:
            rehandles = self.block.uncover(box)
            work.digs.record(rehandles)
            for _ in range(rehandles):
                end += self._draw(work.rehandle)
        crane.job = job
        self._meter(1)
        work.waits.record(now - need.claimant().since)
        self.calendar.schedule(end, ENDING, self.address, crane.number if self._roaming is None else 0)

    def fire(self, token: i64) -> None:
        job = self.cranes[token].job
        assert job is not None
        job.lifted()

    def give_back(self, need: Need) -> None:
        crane = cast(CraneJob, need.wish).crane
        assert crane is not None
        crane.job = None
        self.lifts += 1
        self._meter(-1)
        self._work.times.record(self.calendar.now - need.granted_at)

    def catch_up(self) -> None:
        entry = self.line.first
        passed: i64 = 0
        while entry is not None and self.room() > 0 and passed < _MOST_JOBS_LOOKED_AT:
            need, entry = cast(Need, entry), entry.after
            if self.fits(need):
                need.claimant().proceed()
            else:
                passed += 1

    def see_to_loan(self) -> None:
        """Its jobs have changed, so it may need a roaming crane, or no longer."""
        loan, first = self._loan, self.line.first
        if loan is None:
            return
        if first is None and self.busy.value == 0:
            loan.end()
        elif first is not None and not self.cranes and not loan.is_waiting() and loan.request(first.priority):
            loan.begin()

    def host(self, crane: YardCrane) -> None:
        self.cranes.append(crane)
        self._version += 1
        self.changed()

    def _find(self, job: CraneJob) -> None:
        box = job.box
        assert box is not None
        pile = self.block.best_pile(box) if job.is_stacking else box.pile
        assert pile is not None
        job.pile, job.crane = pile, self._crane_for(pile.bay)
        if job.crane is not None or not job.is_stacking:
            return
        # The best pile is behind a crane at work. Rather than wait, a free one takes the best that it can reach.
        cranes, last = self.cranes, len(self.cranes) - 1
        for number in range(len(cranes)):
            crane = cranes[number]
            if crane.job is None and job.crane is None:
                low = max(cranes[number - 1].bay + 1 if number > 0 else 0, crane.bay - _MOST_BAYS_LOOKED_AT)
                high = cranes[number + 1].bay - 1 if number < last else self.block.bays - 1
                job.pile = self.block.best_pile_within(box, low, min(high, crane.bay + _MOST_BAYS_LOOKED_AT))
                job.crane = None if job.pile is None else crane

    def _crane_for(self, bay: i64) -> YardCrane | None:
        """The nearer of the free ones among the cranes next to this bay."""
        left: YardCrane | None = None
        for crane in self.cranes:
            if crane.bay == bay:
                return crane if crane.job is None else None
            if crane.bay < bay:
                left = crane if crane.job is None else None
            else:
                is_nearer = left is None or crane.bay - bay < bay - left.bay
                return crane if crane.job is None and is_nearer else left
        return left

    def _send(self, crane: YardCrane, bay: i64) -> i64:
        """Returns when it is there."""
        crane.sets_off = self.calendar.now
        if crane.block != self.block.number:
            assert self._roaming is not None
            crane.block, crane.bay = self.block.number, 0
            crane.sets_off += self._draw(self._roaming.change)
            self._roaming.changes += 1
        bays = abs(bay - crane.bay)
        self.bays_travelled += bays
        crane.from_bay, crane.bay = crane.bay, bay
        crane.arrives = crane.sets_off + i64(float(bays) * self._work.per_bay + 0.5)
        return crane.arrives

    def _meter(self, change: i64) -> None:
        self._version += 1
        self.busy.change(self.calendar.now, change)
        self._work.busy.change(self.calendar.now, change)

    def _draw(self, times: Durations) -> i64:
        time = times.next()
        if time == BAD_TIME:
            raise self.failure(times.complaint())
        return time


@final
class CraneLoan(Claim):
    """A block's claim on a roaming crane."""

    def __init__(self, rail: BlockCranes, roaming: RoamingCranes) -> None:
        super().__init__(rail.calendar, Need(roaming.pool, UNIT))
        self._rail: Final = rail
        self._roaming: Final = roaming

    def proceed(self) -> None:
        self.take()
        self.begin()

    def begin(self) -> None:
        self._rail.host(self._roaming.nearest(self._rail.block.number))

    def end(self) -> None:
        if self._rail.cranes:
            self._roaming.idle.append(self._rail.cranes.pop())
        self.release()
