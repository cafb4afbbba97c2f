"""The core of a step whose work can pause: at the end of a shift, for a breakdown or for a more urgent item.

Its servers are a pool of its own, on which each job makes a claim. The job runs while it has a server and all that the
item has claimed for this step, and none of that is down.
"""

from collections.abc import Callable
from typing import Any, Final, cast, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.ledger import Ledger, Record
from quaysim.network.engine.link import has_waiting_before
from quaysim.network.engine.regions.item_claims import ItemClaim, Work
from quaysim.network.engine.stores import priority_of
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.resources.engine.claims import HELD, IDLE, PREEMPTION, WAITING, Need
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.units import Unit

# What becomes of a job that is interrupted. With the first, it is not.
FINISH: Final[i64] = 0
RESUME: Final[i64] = 1
RESTART: Final[i64] = 2


@final
class Job(Work):
    """It is used again for one item after another."""

    def __init__(self, station: "Station", number: i64) -> None:
        self.server: Final = Need(station.servers, UNIT)
        super().__init__(station.calendar, self.server)
        self.station: Final = station
        self.number: Final = number
        self.item: i64 = 0
        # In microseconds, or for a subclass's work in its own measure.
        self.length: i64 = 0
        self.left: i64 = 0
        self.timer: i64 = NO_TIMER
        self.is_running = False
        self.is_done = False
        # What it has waited for since it came in, if anything.
        self.pauses: Record | None = None

    def subject(self) -> object:
        return self.station.items.value(self.item)

    def proceed(self) -> None:
        self.take()
        self.advance()
        if self.station.preempts_servers:  # an item outside may be more urgent than the next job in line
            self.station.invite()
        self.calendar.defer(self.station)

    def advance(self) -> None:
        self.station.advance(self)

    def pause(self) -> None:
        self.advance()

    def resume(self) -> None:
        self.advance()

    def is_finished(self) -> bool:
        return self.is_done

    def gives_way(self, reason: i64) -> bool:
        return self.station.fate(reason) != FINISH and self.lets_loan_go(reason)

    def lets_loan_go(self, reason: i64) -> bool:
        if reason == PREEMPTION:
            return not self.is_done and self.down == 0 and (self.loan is None or self.loan.down == 0)
        return not self.is_done and self.station.on_shift_end != FINISH

    def displace(self, need: Need, reason: i64) -> None:
        self.suspend(need)
        self.station.interrupt(self, reason)

    def lose_loan(self, reason: i64) -> None:
        """It could be long without, so its server is free for others."""
        self.release()
        self.station.interrupt(self, reason)
        self.calendar.defer(self.station)


class Station(Worker):
    def __init__(self, items: Items, label: str, servers: PoolCore, has_servers: bool, times: Times | None) -> None:
        super().__init__(items, label, UNLIMITED, has_servers)
        self.is_elastic = True
        self.servers: Final = servers
        servers.counts_work, servers.is_measured, servers.client = True, False, self
        self.on_shift_end: i64 = FINISH
        self.on_preemption: i64 = FINISH
        self.priority: Callable[[Any], object] | None = None
        # Whether each item's innermost token is for what it has claimed for this step.
        self.has_loans = False
        self.has_shifts = False
        self.preempts_servers = False
        self.interruptions: i64 = 0
        self.off_duty: Final = Cause(self, f"{label} (off duty)")
        self.pause_ledger: Final = Ledger(self, [])
        self._times: Final = times
        self.jobs: Final[list[Job]] = []
        self._spare = vec[Job]()
        self._blocking: Final[dict[int, Job]] = {}
        # Stands for an item that asks whether it could displace another.
        self._probe: Final = Job(self, -1)
        self._has_refused = False
        self._is_off_duty = False

    def accepts(self, item: i64, value: object) -> bool:
        accepted = self._admits(self.answer(item, value)) if self.depends_on_item else self._has_server()
        if not accepted:
            self._has_refused = True
        return accepted

    def compute(self, item: i64, value: object) -> object:
        assert self.priority is not None
        return priority_of(self, self.priority, self.items.shown(item, value))

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        note = self.items.noted(item, self.address) if self.depends_on_item else None
        is_lacking = not (self._has_server() if note is None else self._admits(note.answer))
        inquiry.note(self.servers.cause, is_lacking and self.servers.size > 0)
        if is_lacking and self.servers.size == 0:
            inquiry.lacking.append(self.off_duty)

    def put(self, item: i64) -> None:
        job = self._job_for(item)
        job.left = job.length = self.measure(job)
        self._set_off(job)

    def put_begun(self, item: i64, since: i64, left: i64) -> None:
        job = self._job_for(item)
        self.items.since[item] = since
        assert self._times is not None
        job.left = self._times.left_of(self, item, left)
        job.length = job.left - since
        self._set_off(job)

    def redraw(self) -> None:
        if self._times is None or not self._times.is_drawn:
            return
        for job in self.jobs:
            is_in_hand = not job.is_done and job.length > 0
            if is_in_hand and self.items.identity[job.item] not in self.known_ends:
                if job.is_running:
                    self.halt(job)
                passed = job.length - job.left
                job.left = self._times.rest_after(passed, job.left)
                job.length = passed + job.left
                if job.is_running:
                    self.run(job)

    def _job_for(self, item: i64) -> Job:
        key = None if self.priority is None else self.last_answer(item)
        self.begin(item)
        if len(self._spare) == 0:
            job = Job(self, len(self.jobs))
            self.jobs.append(job)
        else:
            self._spare, job = pop(self._spare)
        job.item, job.is_done, job.server.preempts = item, False, self.depends_on_item
        if self.has_loans:
            job.loan = cast(ItemClaim, self.items.values[self.items.token[item]])
            job.loan.work = job
        job.server.priority = key
        return job

    def _set_off(self, job: Job) -> None:
        # It has to wait only if a hook has taken the server since the item was accepted.
        job.request(job.server.priority)
        job.server.preempts = False
        self.advance(job)

    def fire(self, token: i64) -> None:
        job = self.jobs[token]
        item, job.is_done, job.is_running = job.item, True, False
        if job.pauses is not None:
            self.pause_ledger.charge(job.pauses, NO_ITEM)
            job.pauses = None
        if self.way_is_clear or self.may_leave(item):
            self._dismiss(job)
            self.depart(item)
            self.next.put(item)
        else:
            self.set_working(job, False)
            self._blocking[item] = job
            self.block(item)
        self.invite()

    def release(self, item: i64) -> None:
        super().release(item)
        self._dismiss(self._blocking.pop(item))
        self.calendar.defer(self)

    def catch_up(self) -> None:
        super().catch_up()
        self._note_size()
        self.invite()

    def add_waits(self, totals: dict[str, float]) -> None:
        super().add_waits(totals)
        self.pause_ledger.add_waits(totals)

    def awaits_background(self) -> bool:
        return self.servers.expects_more() and not self._has_server() and has_waiting_before(self)

    def progress(self) -> i64:
        return super().progress() + self.times.count

    def is_closed(self) -> bool:
        return not self._has_server()

    def survey(self) -> None:
        self.depends_on_item = self.selects = self.preempts_servers
        self.conditions.append(self.servers.cause)
        if self.has_shifts:
            self.conditions.append(self.off_duty)

    def start(self) -> None:
        super().start()
        self.meters_work = False
        self._note_size()

    # The work itself, which a subclass may do otherwise. It ends when `fire` gets the job's number.

    def measure(self, job: Job) -> i64:
        assert self._times is not None
        return self._times.draw(self, job.item)

    def run(self, job: Job) -> None:
        job.timer = self.calendar.set_timer(self.calendar.now + job.left, ENDING, self.address, job.number)

    def halt(self, job: Job) -> None:
        job.left = self.calendar.cancel(job.timer) - self.calendar.now

    # Jobs.

    def fate(self, reason: i64) -> i64:
        return self.on_preemption if reason == PREEMPTION else self.on_shift_end

    def advance(self, job: Job) -> None:
        """Run the job or pause it, as what it has allows."""
        if job.is_done:
            return
        has_loan = job.has_loan()
        if has_loan and job.server.state == IDLE:
            if job.is_grantable():
                job.take()
            else:
                job.enrol()
        if not (has_loan and job.server.state == HELD and job.down == 0):
            self._pause(job)
        elif not job.is_running:
            job.is_running = True
            self.set_working(job, True)
            self.run(job)
            if job.pauses is not None:
                job.pauses.switch(None, self.calendar.now)
                if self.watched:
                    self.notify("resume", job.item)

    def interrupt(self, job: Job, reason: i64) -> None:
        self.interruptions += 1
        self._pause(job)
        if self.fate(reason) == RESTART:
            job.left = job.length

    def _pause(self, job: Job) -> None:
        if job.is_running:
            job.is_running = False
            self.halt(job)
            if self.watched:
                self.notify("interrupt", job.item)
        self.set_working(job, False)
        job.pauses = job.pauses or Record(self.calendar.now)
        job.pauses.switch(self.pause_ledger.spells_of(self._causes_of_pause(job)), self.calendar.now)

    def _causes_of_pause(self, job: Job) -> list[Cause]:
        causes: list[Cause] = []
        if job.down > 0 or job.server.state == WAITING:
            causes.append(self.off_duty if job.down == 0 and self.servers.size == 0 else self.servers.cause)
        need = None if job.loan is None else job.loan.first
        while need is not None:
            if need.state == WAITING or (
                need.state == HELD and isinstance(need.grant, Unit) and need.grant.is_any_down()
            ):
                causes.append(need.resource.cause)
            need = need.sibling
        return causes

    def set_working(self, job: Job, is_working: bool) -> None:
        job.set_working(is_working)
        if job.loan is not None:
            job.loan.set_working(is_working)

    def _dismiss(self, job: Job) -> None:
        job.release()
        if job.loan is not None:
            job.loan.work = None
            job.loan = None
        self._spare = append(self._spare, job)

    def _note_size(self) -> None:
        servers = self.servers
        self.most = UNLIMITED if servers.largest == UNLIMITED else servers.largest // UNIT
        if self._is_off_duty != (servers.size == 0):
            self._is_off_duty = servers.size == 0
            for entry in servers.line.listed():  # their pauses have another cause now
                self.advance(cast(Job, cast(Need, entry).claim))

    def _has_server(self) -> bool:
        return self.servers.line.first is None and self.servers.room() >= UNIT

    def _admits(self, key: object) -> bool:
        self._probe.server.preempts = True
        self._probe.set_turn(key, UNLIMITED)
        return self._probe.is_grantable()

    def invite(self) -> None:
        if self._has_refused and (self.depends_on_item or self._has_server()):
            self._has_refused = False
            self.prev.opened()
