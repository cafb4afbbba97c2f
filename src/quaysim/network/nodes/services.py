"""Nodes that hold each item for a time: the delay and the service."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from quaysim.kernel.checks import check_option
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.network.base.containers import WorkerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Fixed, design_of
from quaysim.network.engine.holding import delay
from quaysim.network.engine.jobs.station import FINISH, RESTART, RESUME, Station
from quaysim.network.engine.regions.group import Exit
from quaysim.network.engine.worker import Worker
from quaysim.network.settings.needs import Needs
from quaysim.network.settings.timetables import check_time
from quaysim.resources.breakdowns import Breakdowns, check_breakdowns
from quaysim.resources.demands import utilization_of
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.units import MOST_UNITS, UnitPool
from quaysim.resources.pools import Pool, breakdown_measures
from quaysim.resources.settings import greatest_count, varies
from quaysim.stats.figures import Measure
from quaysim.stats.parts import Crowd
from quaysim.stats.readings import read_level, total_time
from quaysim.stats.traits import Trait

In = TypeVar("In")

_FATES = {"finish": FINISH, "resume": RESUME, "restart": RESTART}


class StepNode(WorkerNode[In, In]):
    """The base of the nodes that work on each item with servers and with what it `needs`, and that can pause."""

    servers: Fixed[Any] = Fixed()

    def __init__(
        self,
        label: str,
        servers: Any = None,
        *,
        needs: Any = None,
        on_shift_end: str = "finish",
        breakdowns: Breakdowns | None = None,
        priority: Callable[[In], object] | None = None,
        preempt: bool | str = False,
    ) -> None:
        super().__init__(label)
        self._on_shift_end, self._breakdowns = on_shift_end, breakdowns
        self._on_preemption = preempt if isinstance(preempt, str) else "resume" if preempt else "finish"
        has_shifts = varies(servers)
        self._has_plain_servers = not has_shifts and breakdowns is None and not preempt
        with located(repr(label)):
            self._needs = Needs(needs, priority)
            is_any_number = self._has_plain_servers or servers is None
            self._most = greatest_count("servers", servers, 1, None if is_any_number else MOST_UNITS, True)
            self.servers = self._depend_on(servers) if has_shifts else self._most
            self._check_pauses(preempt)
        for resource in self._needs.resources:
            self._depend_on(resource)
            resource._is_preempted = resource._is_preempted or (bool(preempt) and isinstance(resource, Pool))

    def _check_pauses(self, preempt: bool | str) -> None:
        check_option("on_shift_end", self._on_shift_end, _FATES)
        check_breakdowns(self._breakdowns)
        if isinstance(preempt, str):
            check_option("preempt", preempt, ("resume", "restart"))
        if self._breakdowns is not None and self.servers is None:
            raise ModelError("breakdowns= acts on servers, so give a number of servers=, or give it to the pool.")
        if preempt and self._needs.priority is None:
            raise ModelError("preempt= needs priority=, a function of the item whose lowest keys are most urgent.")
        if preempt and self.servers is None and not any(isinstance(need, Pool) for need in self._needs.resources):
            raise ModelError("preempt= takes servers or the units of a pool, so give a number of servers=, or needs=.")

    def _can_pause(self, context: BuildContext) -> bool:
        for need in self._needs.resources:
            may_shrink = isinstance(need, Pool) and self._on_shift_end != "finish" and varies(need._size)
            may_be_taken = need._breaks_down or need._is_preempted or (context.has_processes and isinstance(need, Pool))
            if may_shrink or may_be_taken:
                return True
        return not self._has_plain_servers

    def _core(self, context: BuildContext) -> Worker:
        raise NotImplementedError

    def _build(self, context: BuildContext) -> None:
        core = context.add(self._core(context))
        self._use_for_all(core, core)
        admission = self._needs.build(context, self.path)
        if admission is not None:
            self.input.link, self.output.link = admission, context.add(Exit(admission))
            admission.connect(core)
            core.connect(self.output.link)
            admission.preempts, admission.can_wait_inside = self._on_preemption != "finish", isinstance(core, Station)
        if isinstance(core, Station):
            core.on_shift_end, core.on_preemption = _FATES[self._on_shift_end], _FATES[self._on_preemption]
            core.priority, core.has_loans = self._needs.priority, admission is not None
            core.has_shifts = varies(self.servers)
            core.preempts_servers = self._on_preemption != "finish" and self.servers is not None
            context.clock.calendar.dependants.append(core)

    def _server_pool(self, context: BuildContext) -> PoolCore:
        most = UNLIMITED if self._most is None else self._most * UNIT
        pool = (PoolCore if self._breakdowns is None else UnitPool)(context.clock.calendar, self.path, most, False)
        pool.counted_as = "servers"
        if isinstance(pool, UnitPool) and self._breakdowns is not None:
            pool.make_failures = partial(self._breakdowns._failure_process, context.resources)
        pool.follow(context.resources.variable(self.servers))
        return pool

    def _figures(self) -> dict[str, Any]:
        core, figures = self._wiring.core, super()._figures()
        if isinstance(core, Station):
            return figures | self._station_figures(core)
        assert isinstance(core, Worker)
        if self.servers:
            at_work = core.working if core.meters_work else core.level
            utilization = read_level(at_work, core.calendar.now, self.servers, with_series=False)
            on_duty = self.servers * core.calendar.scale.number(core.calendar.now - core.calendar.measured_from)
            figures |= {"servers": self.servers, "utilization": utilization}
            figures |= {"busy_time": on_duty * (utilization.mean or 0), "duty_time": on_duty}
        return figures

    def _crowd(self) -> Crowd:
        return self._crowd_in(self._wiring.holders[0])

    def _station_figures(self, core: Station) -> dict[str, Any]:
        now, unit, duty = core.calendar.now, core.calendar.scale.symbol, core.servers.duty
        on_duty, measures = total_time(duty.on_duty.meter(), now), {}
        if varies(self.servers) and duty.has_had_limit:
            measures["overtime"] = Measure(max(on_duty - total_time(duty.scheduled.meter(), now), 0.0), unit)
        measures |= breakdown_measures(core.servers)
        is_taken_from = any(need._is_preempted for need in self._needs.resources)
        if self._on_shift_end != "finish" or self._on_preemption != "finish" or is_taken_from:
            measures["interruptions"] = Measure(int(core.interruptions))
        if not duty.has_had_limit:
            return {"measures": measures}
        return {
            "servers": self._most or int(core.servers.highest // UNIT),
            "utilization": utilization_of(duty),
            "busy_time": total_time(duty.at_work.meter(), now),
            "duty_time": on_duty,
            "measures": measures,
        }

    def _design(self) -> Hashable:
        settings = self._on_shift_end, self._on_preemption, repr(self._breakdowns), design_of(self._needs.priority)
        return design_of(self.servers), self._needs.design(), settings


class Delay(StepNode[In]):
    """Holds any number of items at once, each for its own time."""

    _kind = "delay"
    _may_start_full = True
    _traits = Trait.DELAYS | Trait.VISITED

    def __init__(self, label: str, time: Any, servers: Any = None, **settings: Any) -> None:
        super().__init__(label, servers, **settings)
        with located(repr(label)):
            check_time(time, arguments=1)
        self._time = time

    def _core(self, context: BuildContext) -> Worker:
        is_service = Trait.SERVES in self._traits
        times = delay.Times(context.items, self._time, context.stream(self.path, "times"), not is_service)
        if self._can_pause(context):
            return Station(context.items, self.path, self._server_pool(context), is_service, times)
        return delay.Delay(context.items, self.path, self.servers or UNLIMITED, is_service, times)

    def _design(self) -> Hashable:
        return super()._design(), design_of(self._time)


class Service(Delay[In]):
    """A delay for as many items as it has servers. It is closed while all are taken."""

    _kind = "service"
    _traits = Trait.SERVES | Trait.VISITED
    _held_as = "busy"
