"""The motion controller for roads on which nothing is planned: each vehicle simply takes its best way."""

from typing import Any, Final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, EdgeCounts, MotionController, body_of
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.streets import Edge

_MOST_UNCOUNTED_LEGS: Final = 4096


class DirectController(MotionController):
    def __init__(self, roads: Any) -> None:
        super().__init__(roads)
        # The edges of a leg are counted for many trips at once, so a trip costs the same however long it is.
        self._uncounted: Final[list[Leg]] = []
        self._passes: Final[dict[Edge, int]] = {}

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        self.enter(driver, origin)
        self.head_for(driver, destination)

    def send(self, driver: Driver, place: Place) -> bool:
        if driver.place is place:
            return True
        leg = self.leg_to(driver, place)
        if leg.length == 0.0 and not leg.edges:
            return True
        self.set_off(driver, leg)
        return False

    def head_for(self, driver: Driver, place: Place) -> None:
        self.set_off(driver, self.leg_to(driver, place))

    def set_off(self, driver: Driver, leg: Leg) -> None:
        driver.place, driver.goal = None, leg.end
        self.space.set_off(body_of(driver), leg, self)

    def halt(self, driver: Driver) -> None:
        if driver.goal is not None:
            body = body_of(driver)
            self.space.halt(body)
            self.drop_route(body)

    def resume(self, driver: Driver) -> None:
        if driver.goal is not None:
            self.head_for(driver, driver.goal)

    def trip_ended(self, body: Body, leg: Leg | None) -> None:
        if leg is None:
            self.drop_route(body)
        elif leg.edges is not None:
            leg.uncounted += 1
            if leg.uncounted == 1:
                self._uncounted.append(leg)
                if len(self._uncounted) > _MOST_UNCOUNTED_LEGS:
                    self._count_legs()
        driver = self.driver_of(body)
        driver.place, driver.goal = driver.goal, None
        driver.arrived()

    def dropping_route(self, body: Body) -> None:
        _count(self._passes, _passed(body), 1)

    def drop_route(self, body: Body) -> None:
        self.dropping_route(body)
        body.route = None

    def edge_counts(self) -> EdgeCounts:
        self._count_legs()
        passes = dict(self._passes)
        for driver in self.drivers:
            if driver is not None and driver.goal is not None:
                self.space.sync(body_of(driver))
                _count(passes, _passed(body_of(driver)), 1)
        counts = EdgeCounts()
        for edge, passed in passes.items():
            counts.add(edge, passed, 0.0)
        return counts

    def _count_legs(self) -> None:
        for leg in self._uncounted:
            edges: list[Edge] = leg.edges or []
            end = leg.end.spot
            _count(self._passes, edges if end is None or end.edge is None else edges[:-1], leg.uncounted)
            leg.uncounted = 0
        self._uncounted.clear()


def _count(passes: dict[Edge, int], edges: list[Edge], times: int) -> None:
    for edge in edges:
        passes[edge] = passes.get(edge, 0) + times


def _passed(body: Body) -> list[Edge]:
    """The edges of its route whose ends it has reached."""
    route = body.route
    if route is None:
        return []
    ends_inside: i64 = 1 if body.step == len(route) and body.edge is not None else 0
    return route[: body.step - ends_inside]
