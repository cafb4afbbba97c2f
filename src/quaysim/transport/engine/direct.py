"""The pilot for roads on which nothing is planned: each vehicle simply takes its best way."""

from typing import Any, Final

from mypy_extensions import i64

from quaysim.roads.engine.legs import Leg, Place
from quaysim.roads.engine.motion import Body
from quaysim.roads.engine.streets import Edge
from quaysim.transport.engine.pilot import Driver, EdgeCount, Pilot, body_of

_MOST_UNCOUNTED_LEGS: Final = 4096


class DirectPilot(Pilot):
    def __init__(self, roads: Any) -> None:
        super().__init__(roads)
        # The edges of a leg are counted for many trips at once, so a trip costs the same however long it is.
        self._uncounted: Final[list[Leg]] = []

    def leg_to(self, driver: Driver, place: Place) -> Leg:
        return self.space.leg(self.place_of(driver), place, body_of(driver).speed)

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        self.enter(driver, origin)
        self.set_off(driver, self.leg_to(driver, destination))

    def send(self, driver: Driver, place: Place) -> bool:
        if driver.place is place:
            return True
        leg = self.leg_to(driver, place)
        if leg.length == 0.0 and not leg.edges:
            return True
        self.set_off(driver, leg)
        return False

    def set_off(self, driver: Driver, leg: Leg) -> None:
        driver.place, driver.goal = None, leg.end
        self.space.set_off(body_of(driver), leg, self)

    def halt(self, driver: Driver) -> None:
        if driver.goal is not None:
            body = body_of(driver)
            self.space.halt(body)
            self.dropping_route(body)
            body.route = None

    def resume(self, driver: Driver) -> None:
        if driver.goal is not None:
            self.set_off(driver, self.leg_to(driver, driver.goal))

    def trip_ended(self, body: Body, leg: Leg | None) -> None:
        if leg is None:
            self.dropping_route(body)
            body.route = None
        elif leg.edges is not None:
            leg.uncounted += 1
            if leg.uncounted == 1:
                self._uncounted.append(leg)
                if len(self._uncounted) > _MOST_UNCOUNTED_LEGS:
                    self._count_legs()
        driver = self.drivers[body.row]
        assert driver is not None
        driver.place, driver.goal = driver.goal, None
        driver.arrived()

    def dropping_route(self, body: Body) -> None:
        for edge in _passed(body):
            self.count(edge).passed += 1

    def edge_counts(self) -> dict[Edge, EdgeCount]:
        self._count_legs()
        counts = {edge: count.copy() for edge, count in super().edge_counts().items()}
        for driver in self.drivers:
            if driver is not None and driver.goal is not None:
                self.space.sync(body_of(driver))
                for edge in _passed(body_of(driver)):
                    counts.setdefault(edge, EdgeCount()).passed += 1
        return counts

    def _count_legs(self) -> None:
        for leg in self._uncounted:
            edges: list[Edge] = leg.edges or []
            end = leg.end.spot
            for edge in edges if end is None or end.edge is None else edges[:-1]:
                self.count(edge).passed += leg.uncounted
            leg.uncounted = 0
        self._uncounted.clear()


def _passed(body: Body) -> list[Edge]:
    """The edges of its route whose ends it has reached."""
    route = body.route
    if route is None:
        return []
    ends_inside: i64 = 1 if body.step == len(route) and body.edge is not None else 0
    return route[: body.step - ends_inside]
