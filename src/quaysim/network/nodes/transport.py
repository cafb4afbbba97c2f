"""Nodes in which items travel on the simulator's roads: on a fleet's vehicles, or as vehicles themselves."""

from collections.abc import Hashable
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError, located
from quaysim.network.carrier import ADD_ROADS, Carrier, Vehicles
from quaysim.network.engine.delay import Times, is_function
from quaysim.network.engine.group import Exit
from quaysim.network.engine.pool import UNIT, Claim
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.containers import ContainerNode
from quaysim.network.nodes.node import design_of
from quaysim.network.schedules import Schedule
from quaysim.network.site import Site
from quaysim.network.timetables import check_time

In = TypeVar("In")


class Journey(ContainerNode[In, In]):
    def __init__(self, label: str, origin: Any, destination: Any) -> None:
        super().__init__(label)
        self._origin, self._destination = origin, destination
        with located(repr(label)):
            _check_given("origin", origin)
            _check_given("destination", destination)

    def _rows(self) -> list[int]:
        return self._rows_placed_in(self._wiring.holders[0])

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Worker)
        return self._working(core)


class Transport(Journey[In]):
    """Has a vehicle fetch each item and carry it. It is closed while none is free."""

    _kind = "transport"

    def __init__(self, label: str, fleet: Vehicles, origin: Any, destination: Any, load: Any, unload: Any) -> None:
        super().__init__(label, origin, destination)
        if not isinstance(fleet, Vehicles):
            raise ModelError(f"{label!r}: its second argument must be a qs.Fleet, not {fleet!r:.200}.")
        for name, time in (("load", load), ("unload", unload)):
            with located(f"{label!r}, {name}"):
                check_time(time, arguments=1)
        self._fleet, self._load, self._unload = self._depend_on(fleet), load, unload
        if isinstance(fleet._size, Schedule):
            self._depend_on(fleet._size)

    def _build(self, site: Site) -> None:
        load = Times(site.items, self._load, site.stream(self.path, "loading times"))
        unload = Times(site.items, self._unload, site.stream(self.path, "unloading times"))
        pool, core = self._fleet._transport(self.path, self._origin, self._destination, load, unload)
        self._use(site.add(core), core)
        claim = site.add(Claim(site.items, self.path, [pool], [UNIT]))
        self.input.link, self.output.link = claim, site.add(Exit(claim))
        claim.connect(core)
        core.connect(self.output.link)

    def _design(self) -> Hashable:
        return self._fleet.label, design_of(self._load), design_of(self._unload)


class Drive(Journey[In]):
    """Makes each item a vehicle for one trip."""

    _kind = "drive"

    def __init__(self, label: str, origin: Any, destination: Any, speed: Any) -> None:
        super().__init__(label, origin, destination)
        self._speed = speed
        with located(repr(label)):
            _check_given("speed", speed)

    def _build(self, site: Site) -> None:
        core = site.add(self._roads().drive(site, self.path, self._origin, self._destination, self._speed))
        self._use_for_all(core, core)

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Worker)
        return super()._figures() | {"measures": self._roads().drive_measures(core)}

    def _design(self) -> Hashable:
        return design_of(self._speed)

    def _roads(self) -> Carrier:
        assert self._wiring.network is not None
        carrier: Carrier | None = self._wiring.network._carrier
        if carrier is None:
            raise ModelError(f"there are no roads to drive on. {ADD_ROADS}")
        return carrier


def _check_given(name: str, value: object) -> None:
    if value is None:
        raise ModelError(f"it needs {name}=, as a constant, a distribution or a function of the item.")
    if is_function(value):
        check_function(name, value, arguments=1)
