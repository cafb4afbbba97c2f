"""The core of a service whose jobs can be interrupted: by the end of a shift, a breakdown or a more urgent item."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from quaysim.kernel.calendar import ENDING
from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.delay import Times
from quaysim.network.engine.items import Items
from quaysim.network.engine.jobs import Job, JobOrder
from quaysim.network.engine.stores import priority_of
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.failures import FailureProcess, Machine
from quaysim.resources.engine.variables import Variable
from quaysim.stats.meters import LevelMeter

MOST_SERVERS: Final[i64] = 100_000

# What becomes of a job that is interrupted. With the first, it is not.
FINISH: Final[i64] = 0
RESUME: Final[i64] = 1
RESTART: Final[i64] = 2

_NOT_RUNNING: Final[i64] = -1


@final
class Server(Machine):
    def __init__(self, station: "Station", number: i64) -> None:
        self.station: Final = station
        self.number: Final = number
        self.job: Job | None = None
        self.ends: i64 = _NOT_RUNNING
        self.timer: i64 = 0
        self.wear: FailureProcess | None = None
        self.is_down = False
        self.is_present = False
        self.is_idle = False

    def failed(self) -> None:
        self.station.take_down(self)

    def repaired(self) -> None:
        self.station.bring_up(self)


def _number(server: Server) -> int:
    return server.number


@final
class Station(Worker):
    """Servers are present while they are scheduled, and for as long after that as they hold an item."""

    def __init__(self, items: Items, label: str, servers: Variable, most: i64, times: Times) -> None:
        super().__init__(items, label, UNLIMITED, True)
        self.is_elastic, self.most = True, most
        self.on_shift_end: i64 = FINISH
        self.on_preemption: i64 = FINISH
        self.priority: Callable[[Any], object] | None = None
        self.make_wear: Callable[[Any, Any, int], Any] | None = None
        self.scheduled: Final = LevelMeter(items.calendar)
        # Those scheduled, or those at work if they are more.
        self.on_duty: Final = LevelMeter(items.calendar)
        self.down: Final = LevelMeter(items.calendar)
        self.failures: i64 = 0
        self.interruptions: i64 = 0
        self._signal: Final = servers
        self._times: Final = times
        self._servers = vec[Server]()
        self._away = vec[Server]()
        # Present with no item, whether up or down. The one that was freed last comes last.
        self._idle = vec[Server]()
        self._idle_and_up: i64 = 0
        self._occupied: i64 = 0
        self._blocking: Final[dict[int, Server]] = {}
        # Jobs that wait for a server again.
        self._displaced: Final = JobOrder(self)
        # Only kept where it pre-empts: the jobs that are running, and how many of them end at each time.
        self._running: Final = JobOrder(self)
        self._endings: Final[dict[int, int]] = {}
        self._turns: i64 = 0
        self._has_refused = False
        self._is_rostered = True

    def accepts(self, item: i64) -> bool:
        if self.picky:
            key = self.answer(item, False)
            goes_first = not self._displaced.jobs or self.is_lower(key, self._displaced.jobs[-1].key)
            accepted = goes_first and (self._has_server() or self._victim(key) is not None)
        else:
            accepted = self._has_server() and len(self._displaced.jobs) == 0
        if not accepted:
            self._has_refused = True
        return accepted

    def compute(self, item: i64) -> object:
        assert self.priority is not None
        return priority_of(self, self.priority, item)

    def put(self, item: i64) -> None:
        key = None if self.priority is None else self.answer(item, True)
        self.begin(item)
        self._turns += 1
        job = Job(item, key, self._times.draw(self, item), self._turns)
        victim = self._victim(key) if self.picky and not self._has_server() else None
        if victim is not None:
            self._interrupt(victim, self.on_preemption)
        if self._has_server():
            self._assign(job)
        else:  # a hook has taken the server away since the item was accepted
            self._displaced.add(job)

    def fire(self, token: i64) -> None:
        server = self._servers[token]
        job = server.job
        assert job is not None
        item = job.item
        server.job = None
        self._halt(server, job)
        if self.way_is_clear or self.may_leave(item):
            self._free(server)
            self.depart(item)
            self.next.put(item)
        else:
            self._blocking[item] = server
            self.block(item)
        self._refill()

    def release(self, item: i64) -> None:
        super().release(item)
        self._free(self._blocking.pop(item))
        self.calendar.defer(self)

    def catch_up(self) -> None:
        self._roster()
        super().catch_up()
        self._refill()

    def signalled(self) -> None:
        self.scheduled.change(
            self.calendar.now, self._signal.count(self, "servers", MOST_SERVERS) - self.scheduled.value
        )
        if self._signal.is_final:
            self.most = self.scheduled.value
        self._meter_duty()
        self._is_rostered = False
        self.calendar.defer(self)

    def take_down(self, server: Server) -> None:
        self.failures += 1
        if server.job is not None:
            self._pause(server)
        self._set_down(server, True)

    def bring_up(self, server: Server) -> None:
        self._set_down(server, False)
        job = server.job
        if job is not None:
            self._run(server, job)
        self._refill()

    def awaits_background(self) -> bool:
        has_paused_jobs = self.level.value > self.working.value + len(self._blocking)
        lacks_servers = self.scheduled.value < self.most or self.down.value > 0
        return has_paused_jobs or (lacks_servers and not self._has_server() and self.has_waiting_before())

    def hired(self) -> i64:
        return len(self._servers)

    def is_closed(self) -> bool:
        return not self._has_server()

    def survey(self) -> None:
        self.picky = self.on_preemption != FINISH

    def start(self) -> None:
        super().start()
        self.meters_work = False
        self._signal.listen(self)
        self.signalled()
        self._roster()

    # Who is present.

    def _has_server(self) -> bool:
        return self._idle_and_up > 0 and self._occupied < self.scheduled.value

    def _surplus(self) -> i64:
        return len(self._servers) - len(self._away) - self.scheduled.value

    def _roster(self) -> None:
        if self._is_rostered:
            return
        self._is_rostered = True
        while self._surplus() < 0:
            if len(self._away) == 0:
                self._hire()
            self._away, server = pop(self._away)
            server.is_present = True
            self.down.change(self.calendar.now, i64(server.is_down))
            self._make_idle(server)
        if self._surplus() > 0:
            # By number, so that being down makes a server no more likely to go.
            self._idle = vec[Server](sorted([server for server in self._idle], key=_number))  # noqa: C416
        while self._surplus() > 0 and len(self._idle) > 0:
            self._send_away(self._take_idle(len(self._idle) - 1))
        if self.on_shift_end != FINISH and self._surplus() > 0:
            self._end_shift()

    def _end_shift(self) -> None:
        """Interrupt the least urgent jobs, and of those the latest, until no more are in hand than is scheduled."""
        in_hand = JobOrder(self)
        for server in self._servers:
            if server.job is not None and server.ends != self.calendar.now:
                in_hand.add(server.job)
        for position in range(len(in_hand.jobs) - self.scheduled.value):
            self._interrupt(self._servers[in_hand.jobs[position].server], self.on_shift_end)

    def _hire(self) -> None:
        server = Server(self, len(self._servers))
        self._servers = append(self._servers, server)
        self._away = append(self._away, server)
        if self.make_wear is not None:
            server.wear = self.make_wear(self, server, server.number)

    def _send_away(self, server: Server) -> None:
        server.is_present = False
        self.down.change(self.calendar.now, -i64(server.is_down))
        self._away = append(self._away, server)

    def _make_idle(self, server: Server) -> None:
        self._idle, server.is_idle = append(self._idle, server), True
        self._idle_and_up += i64(not server.is_down)

    def _take_idle(self, position: i64) -> Server:
        server = self._idle[position]
        server.is_idle = False
        self._idle, last = pop(self._idle)
        if last is not server:
            self._idle[position] = last
        self._idle_and_up -= i64(not server.is_down)
        return server

    def _set_down(self, server: Server, is_down: bool) -> None:
        server.is_down = is_down
        if server.is_present:
            self.down.change(self.calendar.now, 1 if is_down else -1)
        if server.is_idle:
            self._idle_and_up += -1 if is_down else 1

    def _free(self, server: Server) -> None:
        self._occupied -= 1
        if self._surplus() > 0:
            self._send_away(server)
        else:
            self._make_idle(server)

    # Jobs.

    def _refill(self) -> None:
        if self.picky:  # a waiting item may be more urgent than any that was displaced
            self._invite()
        while len(self._displaced.jobs) > 0 and self._has_server():
            self._assign(self._displaced.jobs.pop())
            if self.picky:
                self._invite()
        if self._has_server():
            self._invite()

    def _invite(self) -> None:
        if self._has_refused:
            self._has_refused = False
            self.prev.opened()

    def _assign(self, job: Job) -> None:
        position = len(self._idle) - 1
        while self._idle[position].is_down:
            position -= 1
        server = self._take_idle(position)
        self._occupied += 1
        server.job, job.server = job, server.number
        self._run(server, job)

    def _run(self, server: Server, job: Job) -> None:
        server.ends = self.calendar.now + job.left
        server.timer = self.calendar.set_timer(server.ends, ENDING, self.address, server.number)
        if self.picky:
            self._running.add(job)
            self._endings[server.ends] = self._endings.get(server.ends, 0) + 1
        self.working.change(self.calendar.now, 1)
        self._meter_duty()
        if server.wear is not None:
            server.wear.start_work()
        if job.was_paused and self.watched:
            self.notify("resume", job.item)

    def _halt(self, server: Server, job: Job) -> None:
        if self.picky:
            self._running.remove(job)
            others = self._endings.pop(server.ends) - 1
            if others > 0:
                self._endings[server.ends] = others
        server.ends = _NOT_RUNNING
        self.working.change(self.calendar.now, -1)
        self._meter_duty()
        if server.wear is not None:
            server.wear.stop_work()

    def _pause(self, server: Server) -> None:
        job = server.job
        if job is not None and server.ends != _NOT_RUNNING:
            job.left = server.ends - self.calendar.now
            self.calendar.cancel(server.timer)
            self._halt(server, job)
            job.was_paused = True
            if self.watched:
                self.notify("interrupt", job.item)

    def _interrupt(self, server: Server, then: i64) -> None:
        job = server.job
        assert job is not None
        self._pause(server)
        self.interruptions += 1
        if then == RESTART:
            job.left = job.length
        server.job = None
        self._free(server)
        self._displaced.add(job)

    def _victim(self, key: object) -> Server | None:
        """The server whose job an item with this key would displace. None is, if one is about to be free."""
        if self._occupied > self.scheduled.value or not self._running.jobs or self.calendar.now in self._endings:
            return None
        job = self._running.jobs[0]
        return self._servers[job.server] if self.is_lower(key, job.key) else None

    def _meter_duty(self) -> None:
        change = max(self.scheduled.value, self.working.value) - self.on_duty.value
        if change != 0:
            self.on_duty.change(self.calendar.now, change)
