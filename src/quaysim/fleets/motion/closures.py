"""Motion on a dynamic graph without collisions, where a vehicle that is cut off waits for the road to reopen."""

from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, closure_warning
from quaysim.fleets.motion.direct import DirectController
from quaysim.kernel.errors import UnknownNameError
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.driving import Streets
from quaysim.roads.motion.legs import Place
from quaysim.roads.routing.routes import NoRouteError


@final
class ClosureController(DirectController):
    def __init__(self, roads: Any) -> None:
        super().__init__(roads)
        streets: Streets = roads._space
        streets.follows_edits = self
        self._waiting_since: Final[dict[Driver, int]] = {}
        self._held_up: Final[dict[Driver, int]] = {}

    def remove(self, driver: Driver) -> None:
        super().remove(driver)
        self._held_up.pop(driver, None)

    def send(self, driver: Driver, place: Place) -> bool:
        try:
            return super().send(driver, place)
        except (NoRouteError, UnknownNameError) as error:
            self._wait(driver, place, error)
        return False

    def head_for(self, driver: Driver, place: Place) -> None:
        try:
            super().head_for(driver, place)
        except (NoRouteError, UnknownNameError) as error:
            self._wait(driver, place, error)

    def halt(self, driver: Driver) -> None:
        self._end_wait(driver)
        super().halt(driver)

    def cut_off(self, body: Body) -> None:
        self.drop_route(body)
        self._waiting_since[self.driver_of(body)] = self.calendar.now

    def catch_up(self) -> None:
        """The graph has been edited."""
        for driver in list(self._waiting_since):
            self._end_wait(driver)
            self.resume(driver)

    def held_up(self, driver: Driver) -> i64:
        now = self.calendar.now
        return self._held_up.get(driver, 0) + now - self._waiting_since.get(driver, now)

    def held_up_since(self, driver: Driver) -> i64:
        return self._waiting_since.get(driver, -1)

    def cautions(self) -> list[str]:
        return closure_warning([self._describe(driver) for driver in self._waiting_since])

    def _wait(self, driver: Driver, place: Place, error: Exception) -> None:
        if not self.may_reopen():
            raise error
        driver.goal, self._waiting_since[driver] = place, self.calendar.now

    def _end_wait(self, driver: Driver) -> None:
        if driver in self._waiting_since:
            self._held_up[driver] = self.held_up(driver)
            del self._waiting_since[driver]

    def _describe(self, driver: Driver) -> str:
        assert driver.goal is not None
        return f"{driver.entity!r} at {self.place_of(driver).position!r} (bound for {driver.goal.position!r})"
