"""Nodes in which items travel on the simulator's roads: on a fleet's vehicles, or as vehicles themselves."""

from collections.abc import Hashable
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError, located
from quaysim.network.base.containers import WorkerNode
from quaysim.network.base.context import BuildContext, Carrier
from quaysim.network.base.node import design_of
from quaysim.network.engine.holding.delay import Times, is_function
from quaysim.network.engine.jobs.transport import Handling
from quaysim.network.engine.regions.group import Exit
from quaysim.network.engine.worker import Worker
from quaysim.network.settings.carrier import ADD_ROADS, Vehicles
from quaysim.network.settings.needs import Needs
from quaysim.network.settings.timetables import check_time
from quaysim.resources.operations import OperationSpec
from quaysim.resources.schedules.schedule import Schedule
from quaysim.stats.traits import Trait

In = TypeVar("In")


class Journey(WorkerNode[In, In]):
    def __init__(self, label: str, origin: Any, destination: Any) -> None:
        super().__init__(label)
        self._origin, self._destination = origin, destination
        with located(repr(label)):
            _check_given("origin", origin)
            _check_given("destination", destination)


class Transport(Journey[In]):
    """Has a vehicle fetch each item and carry it. It is closed while none is free."""

    _kind = "transport"
    _traits = Trait.SERVES | Trait.MOVES | Trait.VISITED

    def __init__(
        self,
        label: str,
        fleet: Vehicles,
        origin: Any,
        destination: Any,
        load: Any,
        unload: Any,
        load_needs: Any = None,
        unload_needs: Any = None,
        priority: Any = None,
    ) -> None:
        super().__init__(label, origin, destination)
        if not isinstance(fleet, Vehicles):
            raise ModelError(f"{label!r}: its second argument must be a qs.Fleet, not {fleet!r:.200}.")
        self._fleet = self._depend_on(fleet)
        if isinstance(fleet._size, Schedule):
            self._depend_on(fleet._size)
        with located(repr(label)):
            self._needs = Needs(None, priority)
        self._steps: dict[str, tuple[Any, Needs]] = {}
        for name, time, needs in (("load", load, load_needs), ("unload", unload, unload_needs)):
            with located(f"{label!r}, {name}"):
                if isinstance(time, OperationSpec):
                    self._depend_on(time.resource)
                else:
                    check_time(time, arguments=1)
                self._steps[name] = time, Needs(needs)
            for resource in self._steps[name][1].resources:
                self._depend_on(resource)

    def _build(self, context: BuildContext) -> None:
        load, unload = (self._handling(context, name) for name in self._steps)
        admission, core = self._fleet._transport(context, self.path, self._origin, self._destination, load, unload)
        self._use(context.add(core), core)
        self.input.link, self.output.link = context.add(admission), context.add(Exit(admission))
        admission.priority = self._needs.priority
        admission.connect(core)
        core.connect(self.output.link)

    def _handling(self, context: BuildContext, name: str) -> Handling:
        time, needs = self._steps[name]
        operator, time = (time.operator(context.resources), 0) if isinstance(time, OperationSpec) else (None, time)
        times = Times(context.items, time, context.stream(self.path, f"times to {name}"))
        return Handling(times, needs.build(context, self.path), operator)

    def _design(self) -> Hashable:
        return self._fleet.label, *((design_of(time), needs.design()) for time, needs in self._steps.values())


class Drive(Journey[In]):
    """Makes each item a vehicle for one trip."""

    _kind = "drive"
    _traits = Trait.MOVES | Trait.VISITED

    def __init__(self, label: str, origin: Any, destination: Any, speed: Any) -> None:
        super().__init__(label, origin, destination)
        self._speed = speed
        with located(repr(label)):
            _check_given("speed", speed)

    def _build(self, context: BuildContext) -> None:
        core = context.add(self._roads().drive(context, self.path, self._origin, self._destination, self._speed))
        self._use_for_all(core, core)

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Worker)
        return super()._figures() | {"measures": self._roads().drive_measures(core)}

    def _design(self) -> Hashable:
        return design_of(self._speed)

    def _roads(self) -> Carrier:
        carrier = self._context().carrier
        if carrier is None:
            raise ModelError(f"there are no roads to drive on. {ADD_ROADS}")
        return carrier


def _check_given(name: str, value: object) -> None:
    if value is None:
        raise ModelError(f"it needs {name}=, as a constant, a distribution or a function of the item.")
    if is_function(value):
        check_function(name, value, arguments=1)
