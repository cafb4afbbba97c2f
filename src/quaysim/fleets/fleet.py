"""Vehicles that carry a network's items over the simulator's roads."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from typing import Any, Literal

from quaysim.fleets.engine.choices import look_up
from quaysim.fleets.engine.dispatch import Dispatch, Nearest, UserDispatch
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.vehicles import BLOCKED, IDLE, VehicleCore
from quaysim.fleets.figures import fleet_figures
from quaysim.fleets.journeys import build_transport
from quaysim.fleets.live import look_of
from quaysim.fleets.motion.controller import MotionController
from quaysim.fleets.vehicles import FleetVehicle
from quaysim.kernel.checks import check_function, check_option, is_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.model import Model
from quaysim.network.builder.carrier import ADD_ROADS, Carrier, CarrierUser, Vehicles
from quaysim.network.builder.context import BuildContext
from quaysim.network.engine.pool import Pool
from quaysim.network.engine.transport import Handling
from quaysim.network.engine.worker import Worker
from quaysim.resources.breakdowns import Breakdowns
from quaysim.resources.levels import Level
from quaysim.resources.settings import Varying, greatest_count, varies
from quaysim.roads.graphs.roadway import positive
from quaysim.scene.live import Look, Status
from quaysim.stats.figures import Figures

MOST_VEHICLES = 100_000
_ONE_OR_MANY = "For at=, a tuple is one position, and a list has one for each vehicle."


class Fleet(Vehicles, CarrierUser, Model):
    """Vehicles on the simulator's road model, which carry items for `then_transport`, one at a time.

    `at` is where they start: one position, or a list with one for each. `size` is a number, a schedule or a level,
    and by default one for each position. `speed` is in the road model's unit.

    `dispatch` says which idle vehicle gets a job: the "nearest" by driving time, the "longest_idle", or the one that
    `dispatch(item, vehicles)` returns.

    Associated type: none. Provides: nothing. Needs: a road model.
    """

    def __init__(
        self,
        label: str,
        size: int | Varying | None = None,
        *,
        at: Any,
        speed: float,
        dispatch: Literal["nearest", "longest_idle"] | Callable[[Any, list[FleetVehicle]], FleetVehicle] = "nearest",
        breakdowns: Breakdowns | None = None,
    ) -> None:
        super().__init__(label)
        self.provides = ()
        self._at, self._homes = at, _one_for_each(at)
        self._size = (1 if self._homes is None else len(self._homes)) if size is None else size
        self._dispatch, self._breakdowns = dispatch, breakdowns
        self._vehicles: list[FleetVehicle] = []
        self._core: FleetCore | None = None
        with located(repr(label)):
            self._speed = positive("speed", speed)
            # A level has no greatest value, so more vehicles join when it first asks for them.
            self._at_first = greatest_count("size", self._size, 1, MOST_VEHICLES) or 0
            self._most = MOST_VEHICLES if isinstance(size, Level) else self._at_first
            if self._homes is not None:
                self._most = min(self._most, len(self._homes))
                if self._at_first > self._most:
                    raise ModelError(
                        f"it has {self._at_first} vehicles, but at= lists {len(self._homes)} positions. Give one for"
                        " each, or a single position for all, with coordinates as a tuple."
                    )
            if callable(dispatch):
                check_function("dispatch", dispatch, arguments=2)
            else:
                check_option("dispatch", dispatch, ("nearest", "longest_idle"))
            if not (breakdowns is None or isinstance(breakdowns, Breakdowns)):
                raise ModelError(f"breakdowns= takes qs.Breakdowns(every=, repair=), not {breakdowns!r:.200}.")

    @property
    def vehicles(self) -> list[FleetVehicle]:
        """All its vehicles by number, on duty or not. There are none until the simulator is built."""
        return list(self._vehicles)

    # As a model.

    def start(self) -> None:
        with located(repr(self.label)):
            self._controller()

    def report(self) -> Iterator[Figures]:
        if self._core is None:  # else its network reports it
            yield Figures(self.label, self._kind, servers=len(self._vehicles), traits=self._traits)

    def live(self) -> Iterator[Status | Look]:
        cores = [vehicle._core for vehicle in self._vehicles]
        on_duty = len(cores) if self._core is None else int(self._core.scheduled.value)
        busy, blocked = sum(core.state > IDLE for core in cores), sum(core.state == BLOCKED for core in cores)
        down = sum(core.is_down for core in cores)
        yield Status(self.label, busy, max(on_duty, busy), "busy", blocked, busy >= on_duty, down=down)
        for vehicle in self._vehicles:
            yield look_of(vehicle)

    def _use_carrier(self, carrier: Carrier) -> None:
        if self._carrier is not None:
            raise ModelError(f"The fleet {self.label!r} belongs to another simulator. Make it inside the scenario.")
        super()._use_carrier(carrier)
        with located(repr(self.label)):
            for number in range(self._at_first):
                self._vehicle_core(number)

    # For its network.

    def _build(self, site: BuildContext) -> None:
        controller, rule = self._controller(), self._dispatch
        if controller.calendar is not site.clock.calendar:
            raise ModelError("the fleet belongs to another simulator. Make it inside the scenario.")
        dispatch = UserDispatch(rule) if callable(rule) else Nearest(controller) if rule == "nearest" else Dispatch()
        self._core = core = FleetCore(site.items, self.label, controller, site.signal(self._size), self._most, dispatch)
        site.clock.calendar.add(core)
        site.add(core.pool)
        core.hire = self._vehicle_core
        if self._breakdowns is None:
            site.follows(core.pool, self._size)
        else:
            core.make_wear = partial(self._breakdowns._failure_process, site.shared)
            site.clock.calendar.dependants.extend([core, core.pool])
        core.muster(self._at_first)

    def _transport(
        self, path: str, origin: Any, destination: Any, load: Handling, unload: Handling
    ) -> tuple[Pool, Worker]:
        assert self._core is not None
        assert self._site is not None
        return self._core.pool, build_transport(self._core, self._site, path, origin, destination, load, unload)

    def _figures(self) -> Figures:
        assert self._core is not None
        return fleet_figures(self._core, varies(self._size), self._breakdowns is not None)

    def _controller(self) -> MotionController:
        if self._carrier is None:
            raise ModelError(f"the fleet has no roads. {ADD_ROADS} The fleet must be added with add_model too.")
        controller: MotionController = self._carrier.controller
        return controller

    def _vehicle_core(self, number: int) -> VehicleCore:
        """The vehicle with this number, which is put on the road if it is the next."""
        if number == len(self._vehicles):
            controller, vehicle = self._controller(), FleetVehicle(self.label, number, self._speed)
            at = self._at if self._homes is None else self._homes[number]
            try:
                vehicle._core.home = look_up(controller, f"the start of vehicle {number}", at)
            except ModelError as error:
                raise ModelError(f"{error} {_ONE_OR_MANY}" if _may_be_mixed_up(self._at, at) else str(error)) from None
            try:
                controller.enter(vehicle._core, vehicle._core.home)
            except ModelError as error:
                why = str(error).removeprefix("A FleetVehicle cannot be added: ")
                advice = " Give at= a list." if self._homes is None else ""
                raise ModelError(f"vehicle {number} cannot start at {at!r}: {why}{advice}") from None
            self._vehicles.append(vehicle)
        return self._vehicles[number]._core


def _may_be_mixed_up(given: Any, position: Any) -> bool:
    return isinstance(given, tuple) or (isinstance(given, list) and is_number(position))


def _one_for_each(at: Any) -> list[Any] | None:
    """A tuple or a point is one position."""
    is_many = isinstance(at, Iterator) or (isinstance(at, Iterable) and isinstance(at, Sized))
    return list(at) if is_many and not isinstance(at, str | bytes | tuple | Mapping) else None
