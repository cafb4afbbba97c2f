"""The central controller, which has a solver plan the routes of the whole fleet."""

import math
from collections.abc import Iterator

from quaysim.delivery.events import NewParcel
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.capture import Fleet
from quaysim.delivery.solvers.solver import Solver, SolverFunction
from quaysim.kernel.checks import is_number, limit_or_none
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services
from quaysim.kernel.randomness import RandomModel
from quaysim.kernel.ticks import TimeLapse
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures, Measure


class Dispatcher(Model, TickListener):
    """Sets the routes of all `RouteVehicle`s, in each tick in which parcels were added or the fleet has changed.

    `solver` is "insertion", "random", "improve", "pyvrp", or a function or class that takes a `FleetSnapshot` and
    returns a route for each vehicle. One that yields publishes several schedules. `seconds` and `iterations` limit
    each search of "improve" and "pyvrp". With `hard_windows`, service must start within its window.

    Associated type: `RouteVehicle`. Provides: `Dispatcher`. Needs: `PickupDelivery`, `RoadModel`, `TimeModel`,
    `RandomModel`.
    """

    accepts = RouteVehicle
    needs = (PickupDelivery, RoadModel, TimeModel, RandomModel)

    def __init__(
        self,
        solver: str | SolverFunction | type = "insertion",
        *,
        seconds: float | None = None,
        iterations: int | None = None,
        hard_windows: bool = False,
        timeout: float | None = None,
    ) -> None:
        self.provides = (Dispatcher,)
        with located(type(self).__name__):
            budget = Budget(_real_seconds("seconds", seconds), limit_or_none("iterations", iterations, least=1))
            self._solver = Solver(solver, budget)
            self._timeout = _real_seconds("timeout", timeout)
        self._hard_windows = hard_windows
        self._counts = dict.fromkeys(("solves", "applied", "repaired", "dropped"), 0)
        self._needs_solving = False

    def setup(self, services: Services) -> None:
        if hasattr(self, "_fleet"):
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        self._clock, delivery = services[TimeModel], services[PickupDelivery]
        self._fleet = Fleet(self._clock, services[RoadModel], delivery, self._hard_windows)
        self._random = services[RandomModel].stream("Dispatcher")
        delivery.events.subscribe(self._note_change, NewParcel)

    def register(self, entity: RouteVehicle) -> None:
        self._note_change(entity)

    def unregister(self, entity: RouteVehicle) -> None:
        self._note_change(entity)

    def tick(self, lapse: TimeLapse) -> None:
        if self._needs_solving:
            self._needs_solving = False
            snapshot = self._fleet.snapshot(int(self._random.integers(2**31)))
            if snapshot.vehicles and snapshot.parcels:
                self._counts["solves"] += 1
                *_, schedule = self._solver.schedules(snapshot)
                self._fleet.follow(schedule)
                self._counts["applied"] += 1

    def report(self) -> Iterator[Figures]:
        yield Figures("Dispatcher", "dispatcher", measures={name: Measure(n) for name, n in self._counts.items()})

    def _note_change(self, cause: object) -> None:
        self._needs_solving = True


def _real_seconds(name: str, value: float | None) -> float | None:
    if value is not None and not (is_number(value) and 0 < value < math.inf):
        raise ModelError(f"{name} must be a number of real seconds above zero, not {value!r}.")
    return value
