"""Motion on the plane with collisions, where nothing steers round. It measures hold-ups and reports standstills."""

from collections import deque
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, body_of
from quaysim.fleets.motion.direct import DirectController
from quaysim.kernel.engine.calendar import CALLBACK
from quaysim.kernel.errors import DeadlockError
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.plane import Plane
from quaysim.roads.motion.points import Point, as_point
from quaysim.stats.warnings import ResultWarning, WarningCategory

# Whatever is in the way may yet move, so it is given time: an hour if it is idle, and a month if it is at work.
_PATIENCE_WITH_IDLE: Final[i64] = 3600 * 1_000_000
_PATIENCE_WITH_BUSY: Final[i64] = 30 * 24 * _PATIENCE_WITH_IDLE
# A trip's time is rounded to whole microseconds, which is no hold-up.
_ROUNDING: Final[i64] = 2
_ADVICE: Final = (
    "Nothing steers round on a plane. Keep ways and stopping places apart, use PlaneRoads, where vehicles pass each"
    " other, or lay out lanes on CollisionGraphRoads."
)


@final
class TripProgress:
    """How a vehicle that is under way, or waits for room to start, is getting on."""

    def __init__(self, leg: Leg, start: i64, distance: float) -> None:
        self.leg: Final = leg
        self.start: Final = start
        self.start_distance: Final = distance
        # When it was last seen to have moved, and its distance then.
        self.moved: i64 = start
        self.distance = distance


@final
class DiscController(DirectController):
    def __init__(self, roads: Any) -> None:
        super().__init__(roads)
        self._plane: Final[Plane] = roads._space
        self._under_way: Final[dict[Driver, TripProgress]] = {}
        self._entering: Final[dict[Point, deque[tuple[Driver, Place, TripProgress]]]] = {}
        self._launched: Final[dict[Driver, int]] = {}
        self._held_up: Final[dict[Driver, int]] = {}
        self._at_work: Final[set[Driver]] = set()
        self._is_watching = False

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        progress = TripProgress(self.space.leg(origin, destination, driver.speed), self.calendar.now, 0.0)
        point, self._launched[driver] = as_point(origin.point), self.calendar.now
        self._entering.setdefault(point, deque()).append((driver, origin, progress))
        self._let_in(point)
        self._watch()

    def remove(self, driver: Driver) -> None:
        super().remove(driver)
        self._held_up.pop(driver, None)
        self._at_work.discard(driver)

    def send(self, driver: Driver, place: Place) -> bool:
        self._at_work.add(driver)
        return super().send(driver, place)

    def release(self, driver: Driver) -> None:
        self._at_work.discard(driver)

    def set_off(self, driver: Driver, leg: Leg) -> None:
        body = body_of(driver)
        self._under_way[driver] = TripProgress(leg, max(body.moved_until, self.calendar.now), body.distance)
        super().set_off(driver, leg)
        self._watch()

    def halt(self, driver: Driver) -> None:
        self._stop_timing(driver)
        super().halt(driver)

    def trip_ended(self, body: Body, leg: Leg | None) -> None:
        self._stop_timing(self.driver_of(body))
        super().trip_ended(body, leg)

    def held_up(self, driver: Driver) -> i64:
        if driver in self._launched:
            return self.calendar.now - self._launched[driver]
        held: i64 = self._held_up.get(driver, 0)
        progress = self._under_way.get(driver)
        if progress is None or progress.leg.length == 0.0:
            return held
        body = body_of(driver)
        needed = (body.distance - progress.start_distance) / progress.leg.length * progress.leg.micros
        # The body has been moved on to the end of the tick already.
        lost = min(body.moved_until - i64(needed + 0.5), self.calendar.now) - progress.start
        return held + lost if lost > _ROUNDING else held

    def held_up_since(self, driver: Driver) -> i64:
        return -1 if self._blocker_of(driver) is None else self._under_way[driver].moved

    def fire(self, token: i64) -> None:
        """Between two ticks."""
        now = self.calendar.now
        for point in list(self._entering):
            self._let_in(point)
        for driver, progress in self._under_way.items():
            body = body_of(driver)
            if body.blocker is None or body.distance - progress.distance > self.space.snap:
                progress.moved, progress.distance = now, body.distance
        for driver, since, blocker in self._stuck():
            # A circle closes when its last member stops, so those that have stood for a while need no look.
            if not 3 * self.space.ticker.length < now - since <= _PATIENCE_WITH_IDLE:
                self._check(driver, since, blocker)
        self._is_watching = False
        if self._under_way or self._entering:
            self._watch()

    def cautions(self) -> list[str]:
        for driver, since, blocker in self._stuck():
            line = self._line_from(driver, blocker)
            if not self._is_busy(line[-1]):
                finding = f"{self._standstill(driver, since, line)}, which is not on its way anywhere."
                return [ResultWarning(finding, _ADVICE, WarningCategory.STUCK)]
        return []

    def _watch(self) -> None:
        if not self._is_watching:
            self._is_watching = True
            length = self.space.ticker.length
            self.calendar.schedule((self.calendar.now // length + 1) * length, CALLBACK, self.address, 0)

    def _let_in(self, point: Point) -> None:
        if self._plane.occupant(point) is None:
            driver, origin, progress = self._entering[point].popleft()
            if self._entering[point]:
                self._entering[point][0][2].moved = self.calendar.now
            else:
                del self._entering[point]
            self.enter(driver, origin)
            self._held_up[driver] = self.calendar.now - self._launched.pop(driver)
            self._at_work.add(driver)
            self.set_off(driver, progress.leg)

    def _stop_timing(self, driver: Driver) -> None:
        self._held_up[driver] = self.held_up(driver)
        self._under_way.pop(driver, None)

    def _stuck(self) -> list[tuple[Driver, int, Body]]:
        """The vehicles that have not moved for a whole tick, since when, and what is in their way."""
        found: list[tuple[Driver, int, Body]] = []
        for driver, progress in self._under_way.items():
            blocker = self._blocker_of(driver)
            if blocker is not None:
                found.append((driver, progress.moved, blocker))
        for point, line in self._entering.items():
            occupant = self._plane.occupant(point)
            if occupant is not None:
                found.append((line[0][0], line[0][2].moved, occupant))
        return found

    def _blocker_of(self, driver: Driver | None) -> Body | None:
        progress = None if driver is None else self._under_way.get(driver)
        if driver is None or progress is None or self.calendar.now - progress.moved <= self.space.ticker.length:
            return None
        blocker = body_of(driver).blocker
        return blocker if blocker is not None and blocker.space is self.space else None

    def _driver_if_any(self, body: Body) -> Driver | None:
        return None if body.row < 0 else self.driver_of(body)

    def _is_busy(self, body: Body) -> bool:
        driver = self._driver_if_any(body)
        return body.trip != 0 if driver is None else driver in self._at_work

    def _line_from(self, driver: Driver, blocker: Body) -> list[Body]:
        """Who is in its way, who is in the way of that one, and so on, up to one that is free or comes up again."""
        line: dict[Body, None] = {}
        body: Body | None = blocker
        while body is not None and body not in line:
            line[body] = None
            body = None if body is driver.body else self._blocker_of(self._driver_if_any(body))
        return list(line)

    def _check(self, driver: Driver, since: i64, blocker: Body) -> None:
        line = self._line_from(driver, blocker)
        patience = _PATIENCE_WITH_BUSY if self._is_busy(line[-1]) else _PATIENCE_WITH_IDLE
        if line[-1] is driver.body or self.calendar.now - since > patience:
            self.calendar.broken = True
            raise DeadlockError(f"{self._standstill(driver, since, line)}. {_ADVICE}")

    def _standstill(self, driver: Driver, since: i64, line: list[Body]) -> str:
        names = ", which waits for ".join([f"{body.entity!r} at ({body.x:.6g}, {body.y:.6g})" for body in line])
        return f"Standstill since {self.calendar.scale.describe(since)}: {driver.entity!r} waits for {names}"
