"""A job that is given to a fleet directly, with no network."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import Claim, Need
from quaysim.resources.engine.waits import Wait
from quaysim.roads.motion.legs import Place


@final
class FleetOrder(Claim):
    """What `fleet.carry` returns. A process may yield it, to wait for its end and learn whether it was delivered."""

    def __init__(self, fleet: FleetCore, job: "DirectJob", then: Callable[[], object] | None) -> None:
        need = Need(fleet, UNIT)
        super().__init__(fleet.calendar, need)
        need.wish = job
        # Called on delivery, when the vehicle is free again.
        self.then = then
        self.is_delivered = False
        self._fleet: Final = fleet
        self._job: Final = job
        self._end: Final = Wait(fleet.label)

    @property
    def vehicle(self) -> Any:
        """The vehicle that has been given the job, or None."""
        return None if self._job.vehicle < 0 else self._fleet.vehicles[self._job.vehicle].entity

    def cancel(self) -> None:
        """Call the job off. A vehicle that has begun it stops and is free. After delivery, this does nothing."""
        self._job.order = None
        self.release(True)
        self._end.finish(False)

    def place(self, priority: object) -> None:
        self._job.order = self
        if self.request(priority):
            self._begin()

    def subject(self) -> object:
        return self._job.item

    def proceed(self) -> None:
        self.take()
        self._begin()

    def wait(self) -> Wait:
        return self._end

    def _begin(self) -> None:
        self._end.served_from = self.calendar.now
        self._fleet.begin(self._job)

    def finish(self) -> None:
        self._job.order, self.is_delivered = None, True
        self.release()
        self._end.finish(True)
        if self.then is not None:
            try:
                self.then()
            except BaseException as error:
                self._fleet.blame(error)
                raise


@final
class DirectJob(FleetJob):
    def __init__(
        self, fleet: FleetCore, item: object, origin: Place, destination: Place, load: i64, unload: i64
    ) -> None:
        super().__init__(fleet, item)
        self.order: FleetOrder | None = None
        self._from: Final = origin
        self._to: Final = destination
        self._load: Final = load
        self._unload: Final = unload

    def find_origin(self) -> Place:
        return self._from

    def find_destination(self) -> Place:
        return self._to

    def handling_time(self, is_loading: bool) -> i64:
        return self._load if is_loading else self._unload

    def delivered(self) -> None:
        assert self.order is not None
        self.order.finish()
