"""How fleets and drives move their vehicles. A road model has one motion controller, which all of them share.

A vehicle is in one of three states. It is *under way* from `send` or `launch` until its `arrived` is called. From
then on it *stays put*, to be loaded or because it is blocked. After `enter` or `release` it is *idle*, and the
controller may move it out of the way. In any of these it may be *halted*.
"""

import math
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.roads.motion.bodies import NOWHERE, Body, TripListener
from quaysim.roads.motion.driving import Streets
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.space import Space
from quaysim.roads.motion.streets import Edge
from quaysim.roads.routing.routes import NoRouteError
from quaysim.stats.warnings import ResultWarning, WarningCategory

_MOST_NAMED: Final = 8


class Driver:
    """A vehicle as its motion controller sees it. Fleets and drives have their own subclasses."""

    def __init__(self, entity: Any, speed: float) -> None:
        # The `Mover` that users see. Its `repr` names it in messages.
        self.entity: Final = entity
        self.speed: Final = speed
        # Where a fleet's vehicle started, which is its parking place. None for one that makes a single trip.
        self.home: Place | None = None
        # None while it is not on the road.
        self.body: Body | None = None
        # Its row among the vehicles that are on the road, which is used again when it has left.
        self.row: i64 = -1
        # The motion controller keeps these two: where it stands, or None while it moves, and where it is under way to.
        self.place: Place | None = None
        self.goal: Place | None = None

    def arrived(self) -> None:
        """Called from an event, at the exact time of arrival. It may call the controller again, for any vehicle."""
        raise NotImplementedError

    def set_out(self) -> None:
        """It is leaving its `place`."""


@final
class EdgeCounts:
    """Columns, as a large map has very many edges. An edge may have several rows."""

    def __init__(self) -> None:
        # By id, so that a node that was removed and added again is the same.
        self.starts: Final[list[object]] = []
        self.ends: Final[list[object]] = []
        # The vehicles that have reached its end.
        self.passed: Final[list[int]] = []
        # The microseconds that vehicles have lost inside it, or waiting to enter it.
        self.held_up: Final[list[int]] = []

    def add(self, edge: Edge, passed: i64, held_up: float) -> None:
        if passed > 0 or held_up >= 0.5:
            self.starts.append(edge.start.id)
            self.ends.append(edge.end.id)
            self.passed.append(passed)
            self.held_up.append(int(held_up + 0.5))


class MotionController(TripListener):
    def __init__(self, roads: Any) -> None:
        super().__init__()
        self.roads: Final = roads
        self.space: Final[Space] = roads._space
        self.calendar: Final[Calendar] = self.space.calendar
        self.calendar.add(self)
        # By row, with None in the rows that are free.
        self.drivers: Final[list[Driver | None]] = []
        self._free_rows: Final[list[int]] = []
        self._first_version: Final = _version_of(self.space)

    # Places.

    def may_reopen(self) -> bool:
        """Once the graph has been edited, a missing route may be a closure, which vehicles wait out."""
        return _version_of(self.space) != self._first_version

    def place(self, position: object) -> Place:
        """Look up a position, or an object that stands for its own. Refuse one where no vehicle can stop."""
        return self.space.place(self.space.resolved(position))

    def driver_of(self, body: Body) -> Driver:
        driver = self.drivers[body.row]
        assert driver is not None
        return driver

    def place_of(self, driver: Driver) -> Place:
        """Where a vehicle is at present."""
        place = driver.place
        if place is not None:
            return place
        body = body_of(driver)
        self.space.sync(body)
        return self.space.place_of(body)

    def leg_to(self, driver: Driver, place: Place) -> Leg:
        return self.space.leg(self.place_of(driver), place, body_of(driver).speed)

    def time_to(self, driver: Driver, place: Place) -> float:
        """The microseconds that it would need with nothing in the way, or infinity. Dispatch asks this very often."""
        try:
            return self.leg_to(driver, place).micros
        except NoRouteError:
            return math.inf

    # Coming and going.

    def enter(self, driver: Driver, place: Place) -> None:
        """Put a vehicle on the road now, idle, or raise `ModelError`."""
        self.roads.add(driver.entity, place.position)
        body = self.space.body_of(driver.entity)
        driver.body, driver.place = body, place
        if self._free_rows:
            driver.row = self._free_rows.pop()
            self.drivers[driver.row] = driver
        else:
            driver.row = len(self.drivers)
            self.drivers.append(driver)
        body.row = driver.row

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        """`enter` as soon as there is room, and drive. `arrived` is always called, but never from within this call."""
        raise NotImplementedError

    def remove(self, driver: Driver) -> None:
        """Take a launched vehicle that has arrived off the road. It may be called from within `arrived`."""
        body_of(driver).row = NOWHERE
        self.roads.remove(driver.entity)
        self.drivers[driver.row] = None
        self._free_rows.append(driver.row)
        driver.body, driver.place, driver.row = None, None, -1

    # Orders.

    def send(self, driver: Driver, place: Place) -> bool:
        """Have a vehicle that is idle or stays put, and is not halted, drive to a place.

        With no route it raises `NoRouteError`, or waits if one `may_reopen`.
        True if it stands there already: it then stays put, and `arrived` is not called.
        """
        raise NotImplementedError

    def release(self, driver: Driver) -> None:
        """A vehicle that stays put becomes idle. One with more work is sent on without this, or just after it."""

    def call_off(self, driver: Driver) -> None:
        """A vehicle that is under way, halted or not, gives up its goal. It is then sent on, or released."""
        self.halt(driver)
        driver.goal = None
        driver.place = self.place_of(driver)

    def halt(self, driver: Driver) -> None:
        """It breaks down: it stops as soon as it can, and `arrived` is not called before `resume`."""
        raise NotImplementedError

    def resume(self, driver: Driver) -> None:
        """It is repaired, and goes on as before. `arrived` is not called from within this call."""
        raise NotImplementedError

    # Figures, from the start of the run up to now.

    def distance(self, driver: Driver) -> float:
        body = driver.body
        if body is None:
            return 0.0
        self.space.sync(body)
        return body.distance

    def driving(self, driver: Driver) -> i64:
        """The microseconds for which it has been in motion."""
        body = body_of(driver)
        self.space.sync(body)
        return body.driving

    def held_up(self, driver: Driver) -> i64:
        """The microseconds for which others have kept it waiting while it was under way and not halted."""
        return 0

    def is_held_up(self, driver: Driver) -> bool:
        """Whether it is under way, but stands waiting for others or for a road to open."""
        return self.held_up_since(driver) >= 0

    def held_up_since(self, driver: Driver) -> i64:
        """When that wait began, or -1 if it is not held up."""
        return -1

    def edge_counts(self) -> EdgeCounts:
        """The records of the edges that have been used."""
        raise NotImplementedError

    def cautions(self) -> list[str]:
        """Warnings for the result, such as of vehicles that are stuck."""
        return []


def body_of(driver: Driver) -> Body:
    body = driver.body
    assert body is not None
    return body


def name_some(names: list[str]) -> str:
    hidden = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {hidden:,} more" if hidden > 0 else "")


def closure_warning(names: list[str]) -> list[str]:
    if not names:
        return []
    finding = (
        f"At the end, edits of the graph leave no way on for {name_some(names)}. Vehicles wait until a road is opened,"
        " which counts as being held up."
    )
    return [ResultWarning(finding, category=WarningCategory.STUCK)]


def _version_of(space: Space) -> i64:
    return space.version if isinstance(space, Streets) else 0
