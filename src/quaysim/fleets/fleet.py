"""Vehicles that carry items over the simulator's roads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from quaysim.fleets.batteries import Battery, Fuel
from quaysim.fleets.charge_chart import ChargeChart
from quaysim.fleets.chargers import Chargers
from quaysim.fleets.engine.assignment import NearestJob, UserAssignment
from quaysim.fleets.engine.choices import Places, look_up
from quaysim.fleets.engine.dispatch import Nearest, UserDispatch
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.orders import DirectJob, FleetOrder
from quaysim.fleets.engine.timesheet import BLOCKED
from quaysim.fleets.engine.vehicles import VehicleCore
from quaysim.fleets.figures import fleet_measures
from quaysim.fleets.journeys import build_transport, check_chargers_reached
from quaysim.fleets.live import look_of
from quaysim.fleets.positions import Positions
from quaysim.fleets.vehicles import FleetVehicle
from quaysim.kernel.checks import check_callback, check_function, check_kind, check_option
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.model import Model, Services
from quaysim.kernel.randomness.variates import Answers
from quaysim.network.base.context import BuildContext, Carrier
from quaysim.network.engine.holding.delay import is_function
from quaysim.network.engine.jobs.transport import Handling
from quaysim.network.settings.carrier import ADD_ROADS, CarrierUser, Vehicles
from quaysim.resources.breakdowns import Breakdowns, check_breakdowns
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.model import Resources
from quaysim.resources.settings import Varying, varies
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.units import metres_in
from quaysim.scene.description import Link, Part
from quaysim.scene.live import Look, Status
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_level

Assign = Callable[[list[FleetJob], list[FleetVehicle]], Iterable[tuple[FleetJob, FleetVehicle]]]


class Fleet(Vehicles, CarrierUser, Model):
    """Vehicles on the simulator's road model, which carry items for `then_transport` and `carry`, one at a time.

    `at` is where they start: one position, or a list with one for each. `size` is a number, a schedule or a level,
    and by default one for each position. `speed` is in the road model's unit.

    Jobs are served by priority, and then in order of waiting. `dispatch` says which free vehicle gets one: the
    "nearest" by driving time, the "longest_idle", or the one that `dispatch(item, vehicles)` returns. `assign` chooses
    the job too. With "nearest_job", a vehicle takes the nearest of the most urgent jobs. `assign(jobs, vehicles)` gets
    the waiting jobs and the free vehicles whenever either changes, and returns pairs of them; it may leave some out.

    `when_idle` is where a vehicle with no job drives to: a position, or a function of the vehicle that gives one or
    None. Vehicles with a `battery` charge at the nearest of the `chargers`; others may burn `fuel`.

    Associated type: none. Provides: nothing. Needs: a road model.
    """

    needs = (Resources,)

    def __init__(
        self,
        label: str,
        size: int | Varying | None = None,
        *,
        at: Any,
        speed: float,
        dispatch: Literal["nearest", "longest_idle"] | Callable[[Any, list[FleetVehicle]], FleetVehicle] = "nearest",
        assign: Literal["nearest_job"] | Assign | None = None,
        when_idle: Any = None,
        breakdowns: Breakdowns | None = None,
        battery: Battery | None = None,
        chargers: Chargers | Sequence[Chargers] | None = None,
        fuel: Fuel | None = None,
    ) -> None:
        super().__init__(label)
        self.provides = ()
        self._dispatch, self._assign, self._when_idle, self._breakdowns = dispatch, assign, when_idle, breakdowns
        self._fleet: FleetCore | None = None
        self._chart: ChargeChart | None = None
        with located(repr(label)):
            self._speed = positive("speed", speed)
            self._homes = Positions(at, size, "size", "vehicle")
            self._size = self._homes.size
            self._check_rules()
            check_breakdowns(breakdowns)
            self._supply, self._chargers = _checked_supply(battery, chargers, fuel)

    @property
    def vehicles(self) -> list[FleetVehicle]:
        """All its vehicles by number, on duty or not. There are none until the simulator is built."""
        return [] if self._fleet is None else [vehicle.entity for vehicle in self._fleet.vehicles]

    def carry(
        self,
        origin: Any,
        destination: Any,
        *,
        item: Any = None,
        load: Any = 0,
        unload: Any = 0,
        priority: Any = None,
        then: Callable[[], object] | None = None,
    ) -> FleetOrder:
        """Have a vehicle fetch something and deliver it, and call `then()` once it is unloaded.

        `load` and `unload` are times or distributions. The job waits in the same line as those of transports.
        """
        core = self._fleet
        if core is None or self._core is None:
            raise RunError(f"{self.label!r} takes jobs once the run is on. Call carry from sim.at(0, ...) or later.")
        with located(f"{self.label!r}, carry"):
            if then is not None:
                check_callback("then", then)
            start = look_up(core.controller, "its origin", origin)
            end = look_up(core.controller, "its destination", destination)
            job = DirectJob(core, item, start, end, self._times.micros(load), self._times.micros(unload))
        order = FleetOrder(core, job, then)
        order.place(priority)
        return order

    def _check_rules(self) -> None:
        if callable(self._dispatch):
            check_function("dispatch", self._dispatch, arguments=2)
        else:
            check_option("dispatch", self._dispatch, ("nearest", "longest_idle"))
        if callable(self._assign):
            check_function("assign, which gets the jobs and the vehicles,", self._assign, arguments=2)
        elif self._assign is not None:
            check_option("assign", self._assign, ("nearest_job",))
        if self._assign is not None and self._dispatch != "nearest":
            raise ModelError("assign= chooses the vehicle as well as the job, so leave dispatch= out.")
        if is_function(self._when_idle):
            check_function("when_idle, which gets the vehicle,", self._when_idle, arguments=1)

    # As a model.

    def setup(self, services: Services) -> None:
        if self._resources is not None:
            raise ModelError(f"The fleet {self.label!r} belongs to another simulator. Make it inside the scenario.")
        for resource in (self, *self._chargers):
            services[Resources].add(resource)

    def _use_carrier(self, carrier: Carrier) -> None:
        super()._use_carrier(carrier)
        controller, supply = self._carrier.controller, self._supply
        consumption = None if supply is None else supply._consumption(metres_in(controller.roads.distance_unit) / 1000)
        self._fleet = core = FleetCore(self.label, controller, self._homes.most, consumption)
        core.make_vehicle = self._new_vehicle
        core.errands.sites.extend(chargers._stand_on(controller) for chargers in self._chargers)
        if callable(self._dispatch):
            core.dispatch = UserDispatch(core, self._dispatch)
        elif self._dispatch == "nearest":
            core.dispatch = Nearest(core, controller)
        if callable(self._assign):
            core.assignment = UserAssignment(core, core.dispatch, self._assign)
        elif self._assign is not None:
            core.assignment = NearestJob(core, core.dispatch, controller)
        core.chooses = self._assign is not None
        with located(repr(self.label)):
            for number in range(self._homes.at_first):
                core.vehicles.append(self._new_vehicle(number))
            check_chargers_reached(core)

    def _new_vehicle(self, number: int) -> VehicleCore:
        assert self._fleet is not None
        controller, vehicle = self._fleet.controller, FleetVehicle(self.label, number, self._speed, self._fleet.errands)
        home = vehicle._core.home = self._homes.place(controller, f"the start of vehicle {number}", number)
        try:
            controller.enter(vehicle._core, home)
        except ModelError as error:
            why = str(error).removeprefix("A FleetVehicle cannot be added: ")
            advice = " Give at= a list." if self._homes.listed is None else ""
            raise ModelError(
                f"vehicle {number} cannot start at {self._homes.position(number)!r}: {why}{advice}"
            ) from None
        return vehicle._core

    # As a resource.

    def _settings(self) -> Iterable[object]:
        return self._size, *self._chargers

    def _build(self, resources: Resources) -> None:
        core = self._fleet
        if core is None:
            raise ModelError(f"the fleet has no roads. {ADD_ROADS} The fleet must be added with add_model too.")
        self._core = core
        self._times = Answers(resources.stream(self.label, "handling times"), resources.clock.scale)
        if self._breakdowns is not None:
            core.make_failures = partial(self._breakdowns._failure_process, resources)
        if self._when_idle is not None:
            stream = resources.stream(self.label, "places to wait")
            core.errands.parking = Places("place to wait (when_idle=)", self._when_idle, stream, core.controller)
        core.follow(resources.variable(self._size))
        while len(core.units) < len(core.vehicles):
            core.hire()
        if isinstance(self._supply, Battery):
            self._chart = ChargeChart(core, self._supply.kwh)

    def _figures(self) -> Figures:
        """Its counts, `time` and `occupancy` are those of its jobs."""
        core = self._fleet
        assert core is not None
        measures = fleet_measures(core, varies(self._size), self._supply)
        charts = () if self._chart is None else (self._chart.chart(),)
        figures = self._lending(core.duty, True, servers=len(core.vehicles), measures=measures, charts=charts)
        return replace(figures, occupancy=read_level(core.jobs, core.calendar.now))

    def _describe(self) -> Iterator[Part | Link]:
        yield from super()._describe()
        yield from (Link(self.label, chargers.label, "uses") for chargers in self._chargers)

    def _live(self) -> Iterator[Status | Look]:
        core = self._fleet
        assert core is not None
        on_duty, busy = int(core.size // UNIT), int(core.inside)
        blocked = sum(vehicle.account.state == BLOCKED for vehicle in core.vehicles)
        down = sum(vehicle.account.is_down for vehicle in core.vehicles)
        yield Status(self.label, busy, max(on_duty, busy), "busy", blocked, core.room() <= 0, down=down)
        yield from map(look_of, self.vehicles)

    # For a network.

    def _transport(
        self, context: BuildContext, path: str, origin: Any, destination: Any, load: Handling, unload: Handling
    ) -> Any:
        assert self._fleet is not None
        return build_transport(self._fleet, context, path, origin, destination, load, unload)


def _checked_supply(battery: Any, chargers: Any, fuel: Any) -> tuple[Battery | Fuel | None, list[Chargers]]:
    check_kind("battery", battery, Battery | None, "a qs.Battery(kwh, per_km=)")
    check_kind("fuel", fuel, Fuel | None, "a qs.Fuel(per_km=)")
    listed = [] if chargers is None else list(chargers) if isinstance(chargers, list | tuple) else [chargers]
    for site in listed:
        check_kind("chargers", site, Chargers, "a qs.Chargers(label, at=, kw=), or a list of them")
    if battery and fuel:
        raise ModelError("its vehicles have a battery or burn fuel, but not both. Make two fleets for a mix.")
    if bool(battery) != bool(listed):
        raise ModelError("battery= and chargers= go together. Give qs.Battery(kwh, per_km=) and qs.Chargers(...).")
    return battery or fuel, list(dict.fromkeys(listed))
