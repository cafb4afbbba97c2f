"""The network model."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from operator import methodcaller
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack, overload

from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.errors import ModelError, listing, located
from quaysim.kernel.labels import find_by_label, has_label
from quaysim.kernel.lazy import with_lazy_field
from quaysim.kernel.model import Model, Services, TraceRow
from quaysim.kernel.randomness.distribution import Distribution
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import Duration, Moment
from quaysim.network.analysis.deadlock import DeadlockWatch
from quaysim.network.analysis.description import describe_nodes
from quaysim.network.analysis.ended_logs import ended_logs
from quaysim.network.analysis.shape import is_a_supply, like_lanes, why_endless
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Kind, Pull, Push
from quaysim.network.base.node import Node, Output
from quaysim.network.builder.assembly import assemble
from quaysim.network.builder.flow import Connection, Flow, QueuePolicy, Time
from quaysim.network.builder.node_tree import NodeTree
from quaysim.network.builder.observed import Observed, place_observed
from quaysim.network.nodes.process_step import ProcessNode
from quaysim.network.nodes.queues import Queue
from quaysim.network.nodes.simple import LoopJoint
from quaysim.network.nodes.sources import Arrivals, SourceNode
from quaysim.network.settings.appointments import Appointments
from quaysim.network.settings.carrier import CarrierUser
from quaysim.network.settings.timetables import timing_from
from quaysim.processes.model import Processes
from quaysim.resources.model import Resource, Resources, VaryingResource, schedules_among
from quaysim.resources.pools import Pool
from quaysim.resources.schedules.schedule import latest_first_date
from quaysim.resources.settings import Varying
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Unread, figures_of
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

T = TypeVar("T")
K = TypeVar("K", bound=Kind)
R = TypeVar("R", bound=Resource)

LogRow: TypeAlias = Mapping[str, Any]


class _Limits(TypedDict, total=False):
    limit: int | None
    when_blocked: Literal["fail", "lose"]
    appointments: Appointments | None


class _ArrivalSettings(_Limits, total=False):
    every: Time | Callable[[], Time]
    rate: float | Varying
    per: Duration
    times: Iterable[Moment]


class Network(CarrierUser, Model):
    """A queue network. Start a flow with `arrivals`, and add nodes to it with its `then_` methods.

    Associated type: none. Provides: `Network`. Needs: `TimeModel`, `Resources` and `Processes`.
    """

    needs = (TimeModel, Resources, Processes)

    def __init__(self) -> None:
        self.provides = (Network,)
        self._tree = NodeTree()
        self.nodes: dict[str, Node] = self._tree.nodes
        """Every node by its path, in the order in which they were added."""
        self._writers: list[Callable[[TraceRow], object]] = []
        self._observed: list[Observed] = []
        self._deadlocks: DeadlockWatch | None = None

    def __getitem__(self, label: str) -> Any:
        """The live node, pool or level with this path, or with this label where it is unique."""
        return self.nodes[label] if label in self.nodes else find_by_label(self._parts(), label)

    def __contains__(self, label: object) -> bool:
        return has_label(self._parts(), label)

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    @overload
    def arrivals(self, label: str, *, item: None = None, **timing: Unpack[_ArrivalSettings]) -> Flow[int, Push]: ...
    @overload
    def arrivals(
        self, label: str, *, item: Distribution[T] | Callable[[], T], **timing: Unpack[_ArrivalSettings]
    ) -> Flow[T, Push]: ...
    @overload
    def arrivals(self, label: str, *, item: T, **timing: Unpack[_ArrivalSettings]) -> Flow[T, Push]: ...
    @overload
    def arrivals(
        self, label: str, *, log: Any, time: str | None = None, item: None = None, **limits: Unpack[_Limits]
    ) -> Flow[LogRow, Push]: ...
    @overload
    def arrivals(
        self,
        label: str,
        *,
        log: Any,
        time: str | None = None,
        item: Distribution[T] | Callable[[LogRow], T],
        **limits: Unpack[_Limits],
    ) -> Flow[T, Push]: ...
    @overload
    def arrivals(
        self, label: str, *, source: Iterable[tuple[Moment, T]], **limits: Unpack[_Limits]
    ) -> Flow[T, Push]: ...
    def arrivals(
        self,
        label: str,
        *,
        every: Any = None,
        rate: Any = None,
        per: Any = None,
        times: Any = None,
        log: Any = None,
        time: str | None = None,
        source: Any = None,
        item: Any = None,
        limit: int | None = None,
        when_blocked: str = "fail",
        appointments: Any = None,
    ) -> Flow[Any, Push]:
        """Start a flow. Say when its items come in one of five ways:

        - `every`: the gap before each item, as a constant, a distribution or a function.
        - `rate`: a Poisson process with so many arrivals per time unit, or per `per`. It may be a schedule or a level.
        - `times`: a list of times or dates; or of times of day such as "Mon-Fri 07:30", which come round each week.
        - `log`: rows from `read_log`; or any mappings or data frame, with `time` naming the column.
        - `source`: (time, item) pairs in order of time, which are read as they are needed; or `qs.LinerServices`.

        `item` is a value, a distribution or a function (of the row, with a log). The default is a serial number from
        0, or the row. `limit` caps the number of items. An item that meets a closed channel fails the run, unless
        `when_blocked` is "lose". With `appointments`, the timing says when items wish to come.
        """
        with located(repr(label)):
            timing = timing_from(every, rate, per, times, log, time, source, appointments)
        return self.flow_from(Arrivals(label, timing, item, limit, when_blocked))

    @overload
    def stock(self, label: str, initial: int, policy: QueuePolicy = "fifo") -> Flow[int, Pull]: ...
    @overload
    def stock(self, label: str, initial: Iterable[T], policy: QueuePolicy = "fifo") -> Flow[T, Pull]: ...
    def stock(self, label: str, initial: Any, policy: QueuePolicy = "fifo") -> Flow[Any, Pull]:
        """Start a flow from a queue that holds these items, or so many, at time 0 and gets no more."""
        queue: Queue[Any] = Queue(label, policy=policy, initial=initial)
        queue.inputs.clear()
        self._tree.include(queue)
        return Flow(self._tree, queue.output)

    def add(self, resource: R) -> R:
        """Add a pool or a level, and return it. One that a node uses is added by itself."""
        if not isinstance(resource, Resource):
            raise ModelError(f"add takes a qs.Pool or a qs.Level, not {resource!r}. For a node, use flow.then(node).")
        self._tree.add_resource(resource)
        return resource

    def start_with(
        self,
        label: str,
        item: object,
        *,
        spent: Duration = 0,
        left: Duration | None = None,
        age: Duration | None = None,
        units: Mapping[Pool, Any] | None = None,
    ) -> None:
        """Have an item be in this queue, gate, delay or service at time 0, where it has `spent` some time already.

        It is finished once `left` has passed, which by default is drawn. `age` is the time since its arrival. It holds
        all that the node and the subnetworks round it need, and `units` may say which of a pool's own units.
        """
        if self._tree.is_fixed:
            raise ModelError(f"start_with({label!r}, ...) comes too late. Call it before the simulator starts.")
        self._observed.append(Observed(label, item, spent, left, age, {} if units is None else units))

    def connection(self, label: str | None = None) -> Connection[Any]:
        """A flow whose sender comes later, through `then_connect`. With a label, it is counted in the results."""
        name = self._tree.spare_label("Connection") if label is None else label
        joint = LoopJoint(name, is_named=label is not None, departures=self._departures)
        self._tree.include(joint)
        return Connection(self._tree, joint.outputs[0])

    @overload
    def flow_from(self, source: SourceNode[T]) -> Flow[T, Push]: ...
    @overload
    def flow_from(self, source: Output[T, K]) -> Flow[T, K]: ...
    def flow_from(self, source: Any) -> Flow[Any, Any]:
        """Start a flow from your own source node, or from any output of your own node."""
        if isinstance(source, SourceNode):
            source.check_initialised()
            source = source.output
        if not isinstance(source, Output):
            raise ModelError(f"flow_from takes a SourceNode or a node's output, not {source!r}.")
        self._tree.include(source.node)
        return Flow(self._tree, source)

    def _departures(self) -> dict[str, int]:
        return {path: node._figures()["left"] for path, node in self.nodes.items() if _is_reported(node)}

    def _parts(self) -> dict[str, Any]:
        return self._tree.resources | (self._context.resources.by_label if self._tree.is_fixed else {}) | self.nodes

    # As a model.

    def setup(self, services: Services) -> None:
        if hasattr(self, "_context"):
            raise ModelError("This network belongs to another simulator. Make a new Network() for each run.")
        self._context = BuildContext(services[TimeModel], services[Resources], services[Processes].scheduler)

    def first_dates(self, scale: Timescale) -> list[datetime]:
        dates = []
        for node in self.nodes.values():
            if isinstance(node, Arrivals):
                with located(repr(node.path)):
                    dates += node.timing.first_dates(scale)
        if not dates:  # a tide table from January must not put idle months before a log from March
            settings = [setting for node in self.nodes.values() for setting in node._wiring.uses]
            return latest_first_date(schedules_among([*settings, *self._tree.resources.values()]))
        return dates

    def start(self) -> None:
        self._tree.is_fixed = True
        nodes, clock = list(self.nodes.values()), self._context.clock
        for write in self._writers:
            self.trace(write)
        for resource in self._tree.resources.values():
            self._context.resources.add(resource)
        context = self._context
        context.carrier = self._carrier
        context.has_processes = bool(context.scheduler.processes) or any(
            isinstance(node, ProcessNode) for node in nodes
        )
        if depth := assemble(nodes, self._context):
            clock.events.subscribe(lambda _: sys.setrecursionlimit(sys.getrecursionlimit() + depth), Started)
            clock.events.subscribe(lambda _: sys.setrecursionlimit(sys.getrecursionlimit() - depth), Stopped)
        place_observed(self._observed, self.nodes, context)
        clock.endless = clock.endless or why_endless(nodes)
        if DeadlockWatch.is_needed(nodes):
            self._deadlocks = DeadlockWatch(nodes, self._context)
            clock.watch_for_deadlocks(self._deadlocks.check)

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        if not self._tree.is_fixed:
            self._writers.append(write)
            return
        for node in self.nodes.values():
            if _is_reported(node):
                node._trace(write)

    @cached_property
    def _lane_sets(self) -> dict[Node, str]:
        return like_lanes(self.nodes.values())

    def describe(self) -> Iterable[Any]:
        yield from describe_nodes(list(filter(_is_reported, self.nodes.values())), self._lane_sets)

    def live(self) -> Iterable[Any]:
        from quaysim.network.analysis.live import statuses

        return statuses(list(self.nodes.values()))

    @cached_property
    def _rests_between_runs(self) -> bool:
        """Whether its figures change only while the clock runs. Users' own nodes can move items at any time."""
        kinds = {type(self), *map(type, self.nodes.values())}
        return all(kind.__module__.startswith(("quaysim.network.", "quaysim.port.nodes")) for kind in kinds)

    def report(self) -> Iterator[Figures]:
        return map(figures_of, self._report_unread())

    def _report_unread(self) -> Iterator[Figures | Unread]:
        """It may be gone through later, as long as the clock has not run."""
        return self._with_shares({node: self._figures_of(node) for node in self._following_levels})

    def _with_shares(self, read: Mapping[Node, Figures]) -> Iterator[Figures | Unread]:
        for node, unread in self._unread.items():
            yield read.get(node, unread)
            if node._wiring.splitters:
                for key, share in node._figures_by_key(node._figures()):
                    yield _labelled(node, f"{node.label} [{key}]", "share", share | {"traits": Trait.SUBSET})

    @cached_property
    def _following_levels(self) -> list[Node]:
        """A level can be set between runs, and the most servers that a node has had go up with it at once."""
        users = [node for node in self._unread if node._wiring.uses]
        return [node for node in users if any(isinstance(each, VaryingResource) for each in node._wiring.uses)]

    @cached_property
    def _unread(self) -> dict[Node, Unread]:
        readers, nodes = (methodcaller("_crowd"), self._figures_of), filter(_is_reported, self.nodes.values())
        return {node: Unread(node.path, node._traits, node, *readers) for node in nodes}

    def _figures_of(self, node: Node) -> Figures:
        own: dict[str, Any] = node._figures() | {"inside": node.inside, "traits": node._traits}
        if Trait.STOCKS not in node._traits:
            own["waited_for"] = node._waited_for(own["left"]) | own.get("waited_for", {})
        if "_lane_sets" in vars(self):
            return _labelled(node, node.label, node._kind, own | {"lane_set": self._lane_sets.get(node, "")})
        # Comparing all lanes takes as long as reading twenty nodes.
        figures = _labelled(node, node.label, node._kind, own)
        return with_lazy_field(figures, "lane_set", lambda: self._lane_sets.get(node, ""))

    def cautions(self) -> Iterator[str]:
        for node in self.nodes.values():
            yield from node._warnings()
        yield from ended_logs(self.nodes.values(), self._context.clock, [self, self._context.resources])
        if (
            not (self._context.clock.calendar.now or self._context.items.arrived)
            or not self._context.clock.calendar.is_spent()
        ):
            return
        holding = [
            node
            for node in self.nodes.values()
            if node.inside and not (node._is_region or Trait.STOCKS in node._traits)
        ]
        if stranded := [node for node in holding if not is_a_supply(node)]:
            cycle = self._deadlocks.presumed_cycle() if self._deadlocks else ""
            yield ResultWarning(
                f"Nothing is left to happen, yet {sum(node.inside for node in stranded):,} items still wait in"
                f" {listing(node.path for node in stranded)}. Times leave them out.",
                f"The cycle {cycle} is a deadlock, unless you change a level or a store before the next run."
                if cycle
                else "Check what they are waiting for.",
                WarningCategory.STUCK,
                [node.path for node in stranded],
            )


def _labelled(node: Node, label: str, kind: str, figures: dict[str, Any]) -> Figures:
    group = node._wiring.group
    entered = figures["left"] + figures.get("lost", 0) + figures["inside"]
    return Figures(label, kind, group.path if group else "", entered, **figures)


def _is_reported(node: Node) -> bool:
    return not isinstance(node, LoopJoint) or node.is_named or bool(node._wiring.holders)
