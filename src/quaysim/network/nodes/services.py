"""Nodes that hold each item for a time: the delay and the service."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from quaysim.kernel.checks import check_option
from quaysim.kernel.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.network.builder.context import BuildContext
from quaysim.network.builder.needs import Needs
from quaysim.network.builder.timetables import check_time
from quaysim.network.engine import delay
from quaysim.network.engine.group import Exit
from quaysim.network.engine.station import FINISH, MOST_SERVERS, RESTART, RESUME, Station
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.containers import WorkerNode
from quaysim.network.nodes.node import Fixed, design_of
from quaysim.resources.breakdowns import Breakdowns
from quaysim.resources.settings import greatest_count, varies
from quaysim.stats.figures import Measure
from quaysim.stats.readings import read_level, read_share, total_time
from quaysim.stats.traits import Trait

In = TypeVar("In")

_FATES = {"finish": FINISH, "resume": RESUME, "restart": RESTART}


class Delay(WorkerNode[In, In]):
    """Holds any number of items at once, each for its own time."""

    _kind = "delay"
    _traits = Trait.DELAYS | Trait.VISITED
    servers: Fixed[Any] = Fixed()

    def __init__(self, label: str, time: Any, needs: Any = None, priority: Any = None) -> None:
        super().__init__(label)
        with located(repr(label)):
            check_time(time, arguments=1)
            self._needs = Needs(needs, priority)
        self._time = time
        for pool in self._needs.amounts:
            self._depend_on(pool)

    def _build(self, site: BuildContext) -> None:
        times = delay.Times(site.items, self._time, site.stream(self.path, "times"), self._kind == "delay")
        core = site.add(self._core(site, times))
        self._use_for_all(core, core)
        if claim := self._needs.build(site, self.path):
            self.input.link, self.output.link = claim, site.add(Exit(claim))
            claim.connect(core)
            core.connect(self.output.link)

    def _core(self, site: BuildContext, times: delay.Times) -> Worker:
        return delay.Delay(site.items, self.path, self.servers or UNLIMITED, self._kind == "service", times)

    def _design(self) -> Hashable:
        return design_of(self.servers), design_of(self._time), self._needs.design()


class Service(Delay[In]):
    """A delay for as many items as it has servers. It is closed while all are taken."""

    _kind = "service"
    _traits = Trait.SERVES | Trait.VISITED

    def __init__(
        self,
        label: str,
        time: Any,
        servers: Any = 1,
        *,
        needs: Any = None,
        on_shift_end: str = "finish",
        breakdowns: Breakdowns | None = None,
        priority: Callable[[In], object] | None = None,
        preempt: bool | str = False,
    ) -> None:
        super().__init__(label, time, needs, priority)
        self._on_shift_end, self._breakdowns = on_shift_end, breakdowns
        self._on_preemption = preempt if isinstance(preempt, str) else "resume" if preempt else "finish"
        self._is_plain = not varies(servers) and breakdowns is None and not preempt
        with located(repr(label)):
            if servers is None and not self._is_plain:
                raise ModelError("breakdowns= and preempt= act on servers, not on pools, so give a number of servers=.")
            self._most = greatest_count("servers", servers, 1, None if self._is_plain else MOST_SERVERS)
            self.servers = self._depend_on(servers) if varies(servers) else self._most
            check_option("on_shift_end", on_shift_end, _FATES)
            if isinstance(preempt, str):
                check_option("preempt", preempt, ("resume", "restart"))
            if not (breakdowns is None or isinstance(breakdowns, Breakdowns)):
                raise ModelError(f"breakdowns= takes qs.Breakdowns(every=, repair=), not {breakdowns!r:.200}.")
            if priority is None and preempt:
                raise ModelError("preempt= needs priority=, a function of the item whose lowest keys are most urgent.")

    def _core(self, site: BuildContext, times: delay.Times) -> Worker:
        if self._is_plain:
            return super()._core(site, times)
        most = MOST_SERVERS if self._most is None else self._most
        core = Station(site.items, self.path, site.signal(self.servers), most, times)
        core.on_shift_end, core.on_preemption = _FATES[self._on_shift_end], _FATES[self._on_preemption]
        core.priority = self._needs.priority
        if self._breakdowns is None:
            site.follows(core, self.servers)
        else:
            core.make_wear = partial(self._breakdowns._failure_process, site.shared)
            site.clock.calendar.dependants.append(core)
        return core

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

    def _station_figures(self, core: Station) -> dict[str, Any]:
        now, unit = core.calendar.now, core.calendar.scale.symbol
        on_duty, measures = total_time(core.on_duty, now), {}
        if varies(self.servers):
            measures["overtime"] = Measure(max(on_duty - total_time(core.scheduled, now), 0.0), unit)
        if self._breakdowns is not None:
            measures |= {
                "downtime": Measure(total_time(core.down, now), unit),
                "breakdowns": Measure(int(core.failures)),
            }
        if self._on_shift_end != "finish" or self._on_preemption != "finish":
            measures["interruptions"] = Measure(int(core.interruptions))
        return {
            "servers": core.hired() if self._most is None else self._most,
            "utilization": read_share(core.working, core.on_duty, now),
            "busy_time": total_time(core.working, now),
            "duty_time": on_duty,
            "measures": measures,
        }

    def _design(self) -> Hashable:
        settings = self._on_shift_end, self._on_preemption, repr(self._breakdowns), design_of(self._needs.priority)
        return super()._design(), settings
