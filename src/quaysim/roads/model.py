"""What all five road models offer."""

import math
from collections.abc import Callable, Iterator, MutableSequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from numpy.random import Generator

from quaysim.kernel.checks import is_number, whole_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.engine.ticks import Ticker, TimeLapse
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model, Services, TraceRow, set_attribute
from quaysim.roads.bases import MoverBase, RoadUserBase, has_own_speed
from quaysim.roads.layouts import RoadLayout, RoadSnapshot, Way
from quaysim.roads.motion import search
from quaysim.roads.motion.bodies import Move
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.space import Space
from quaysim.roads.scene import Scene
from quaysim.roads.units import metres_in, metres_per_second_in
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.traits import Trait

E = TypeVar("E")
Test = Callable[[Any], object]

_SNAP_METRES = 1e-6


@dataclass(frozen=True)
class RoadEvent:
    """Something has happened to an object on the road."""

    entity: Any


@dataclass(frozen=True)
class ObjectAdded(RoadEvent):
    """An object has been put on the road."""


@dataclass(frozen=True)
class ObjectRemoved(RoadEvent):
    """An object has been taken off the road."""


@dataclass(frozen=True)
class Moved(RoadEvent):
    """A call has moved an object, or a trip from `drive_to` has arrived."""

    move: Move


class RoadModel(Model):
    """The base of the road models, and the service by which other models ask for whichever one there is.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    accepts = RoadUserBase
    needs = (TimeModel,)
    has_roads = True

    def __init__(self, layout: RoadLayout, distance_unit: str, speed_unit: str) -> None:
        self.provides = (RoadModel,)
        self.distance_unit, self.speed_unit = distance_unit, speed_unit
        self.events: Events[RoadEvent] = Events(self._listen)
        """Emits `ObjectAdded`, `ObjectRemoved` and `Moved`."""
        self._layout = layout
        self._metres = metres_in(distance_unit)
        self._per_second = metres_per_second_in(speed_unit) / self._metres
        self._core: Space | None = None
        self._withdrawn = 0
        self._scene = Scene(layout, distance_unit)

    # Objects.

    def add(self, entity: RoadUserBase, at: Any) -> None:
        """Put an object on the road, at a position or at another object's. Registering it does this for you."""
        name = type(entity).__name__
        if not isinstance(entity, RoadUserBase):
            raise ModelError(f"A {name} cannot be on the road. Make it a subclass of qs.RoadUser.")
        if entity._body is not None:
            raise ModelError(f"This {name} is on the road already.")
        if at is None:
            raise ModelError(f"This {name} has no position. Give it at=; its __init__ must pass that on to super().")
        space = self._space
        with located(f"A {name} cannot be added"):
            space.add(
                entity, at, isinstance(entity, MoverBase), isinstance(entity, MoverBase) and has_own_speed(entity)
            )
        set_attribute(entity, "roads", self.outermost)
        if self.events.subscribers:
            self.events.emit(ObjectAdded(entity))

    def remove(self, entity: RoadUserBase) -> None:
        """Take an object off the road. It stays registered."""
        self._space.remove(entity)
        self.events.emit(ObjectRemoved(entity))

    def __contains__(self, entity: object) -> bool:
        return isinstance(entity, RoadUserBase) and entity._body is not None and entity._body.space is self._core

    # Moving.

    def move_to(self, mover: MoverBase, target: Any, lapse: TimeLapse) -> Move:
        """Move towards a position or an object for as much of `lapse` as it takes, by the best route.

        The result has `arrived`, `distance`, `time` and the `waypoints` reached.
        """
        return self._space.move_to(mover, target, lapse)

    def follow_path(self, mover: MoverBase, path: MutableSequence[Any], lapse: TimeLapse) -> Move:
        """Move along waypoints, and remove them from `path` as they are reached."""
        return self._space.follow_path(mover, path, lapse)

    # Queries. Wherever they take a place, it may be a position or an object.

    def position(self, entity: Any) -> Any:
        """Where an object is, with `x` and `y`. A position in any form is given back in that same form."""
        return self._space.position(entity) if isinstance(entity, RoadUserBase) else self._layout.position(entity)

    def destination(self, mover: MoverBase) -> Any:
        """The position that it was last sent to by `move_to` or `drive_to`, or None."""
        body = self._space.body_of(mover)
        return body.destination if body.checked_path is None else None

    def odometer(self, mover: MoverBase) -> tuple[float, float]:
        """How far it has driven since it was put on the road, and for how long."""
        space = self._space
        body = space.body_of(mover)
        space.sync(body)
        return body.distance, space.calendar.scale.number(body.driving)

    @overload
    def objects(self, kind: type[E], where: Callable[[E], object] | None = None) -> list[E]: ...
    @overload
    def objects(self, *, where: Test | None = None) -> list[Any]: ...
    def objects(self, kind: Any = object, where: Test | None = None) -> list[Any]:
        """The objects on the road of a class, or that pass a test, in the order in which they were added."""
        return [] if self._core is None else search.entities(self._core.bodies, kind, where, None)

    def objects_at(self, place: Any, kind: type = object) -> list[Any]:
        """The objects at exactly this place, apart from `place` itself."""
        space, position = self._space, self.position(place)
        near = search.in_rectangle(space, *position, *position) if self._has_coordinates() else space.bodies
        return search.entities(near, kind, lambda entity: space.position(entity) == position, place)

    def nearest(self, place: Any, n: int = 1, kind: type = object, where: Test | None = None) -> list[Any]:
        """The `n` objects that are nearest as the crow flies, the nearest first, apart from `place` itself."""
        x, y = self._coordinates(place)
        return search.nearest(self._space, x, y, whole_number("n", n), kind, where, place)

    def within(self, place: Any, radius: float, kind: type = object, where: Test | None = None) -> list[Any]:
        """The objects that are strictly closer than `radius` as the crow flies, apart from `place` itself."""
        if not is_number(radius) or not radius >= 0:
            raise ModelError(f"A radius must be a number of at least zero, not {radius!r}.")
        x, y = self._coordinates(place)
        return search.entities(search.within(self._space, x, y, radius), kind, where, place)

    def in_rectangle(self, corner: Any, opposite: Any, kind: type = object, where: Test | None = None) -> list[Any]:
        """The objects in the rectangle between two corners, borders included."""
        a, b = self._coordinates(corner), self._coordinates(opposite)
        found = search.in_rectangle(self._space, min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y))
        return search.entities(found, kind, where, None)

    def random_position(self, rng: Generator) -> Any:
        """Any point of the plane, or any node of the graph, all equally likely."""
        return self._layout.random_position(rng)

    def route(self, start: Any, end: Any, speed: float | None = None) -> Way:
        """The way that a mover would take, with its `points`, its `length` and, given a speed, its `time`."""
        a, b = (self.position(place) if isinstance(place, RoadUserBase) else place for place in (start, end))
        return self._layout.route(a, b, speed, math.nan if speed is None else self._time_scale())

    def snapshot(self) -> RoadSnapshot:
        """A read-only copy of the roads and of the positions on them."""
        clock = self._space.calendar
        return RoadSnapshot(
            time=clock.scale.number(clock.now),
            time_unit=clock.scale.symbol,
            distance_unit=self.distance_unit,
            speed_unit=self.speed_unit,
            positions=tuple(map(self.position, self.objects())),
            layout=self._layout.frozen(),
            time_scale=self._time_scale(),
        )

    # As a model.

    def setup(self, services: Services) -> None:
        if self._core is not None:
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        ticker = services[TimeModel].ticker
        self._core = self._make_space(ticker, self._per_second / 1e6, _SNAP_METRES / self._metres)
        ticker.calendar.add(self._core)
        self._listen()
        if type(self).move_to is RoadModel.move_to:
            # Agents call it on every tick, so it goes straight to the compiled core.
            self.move_to = self._core.move_to  # type: ignore[method-assign]

    def register(self, entity: RoadUserBase) -> None:
        self.add(entity, entity.at)

    def unregister(self, entity: RoadUserBase) -> None:
        if entity in self:
            self.remove(entity)

    def withdraw(self, entity: RoadUserBase) -> None:
        self.unregister(entity)
        self._withdrawn += 1

    def report(self) -> Iterator[Figures]:
        space = self._space
        space.sync_all()
        driving = space.driving_of_removed + sum(int(body.driving) for body in space.bodies)
        distance = space.distance_of_removed + math.fsum(body.distance for body in space.bodies)
        scale, entered, inside = space.calendar.scale, space.added - self._withdrawn, len(space.bodies)
        measures = {
            "distance": Measure(distance, self.distance_unit),
            "driving_time": Measure(driving / int(scale.unit), scale.symbol),
        }
        yield Figures(
            "Roads",
            "roads",
            entered=entered,
            left=entered - inside,
            inside=inside,
            measures=measures,
            traits=Trait.ROADS,
        )

    def marker_id(self, entity: RoadUserBase) -> int:
        """What names an object on the viewer's map, for a `Look` or a `Signal`."""
        return self._space.body_of(entity).order

    def _road_map(self) -> Any:
        return self._scene.road_map()

    def live(self) -> Iterator[Any]:
        return self._scene.live(self._space)

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        def log(event: RoadEvent) -> None:
            if not isinstance(event, Moved) or (event.move.arrived and event.move.distance > 0):
                name = {Moved: "arrive", ObjectAdded: "enter", ObjectRemoved: "leave"}[type(event)]
                space, entity = self._space, event.entity
                identity = type(entity).__name__ + (f"#{entity._body.order}" if entity._body else "")
                time = space.calendar.scale.number(space.ticker.present())
                write(TraceRow(time, "Roads", name, identity, entity.position))

        self.events.subscribe(log)

    def _make_space(self, ticker: Ticker, per_micro: float, snap: float) -> Space:
        raise NotImplementedError

    def _has_coordinates(self) -> bool:
        return True

    def _coordinates(self, place: Any) -> Point:
        return as_point(self.position(place) if isinstance(place, RoadUserBase) else place)

    def _time_scale(self) -> float:
        """The time units that a distance of 1 takes at a speed of 1."""
        return 1e6 / self._per_second / int(self._space.calendar.scale.unit)

    def _listen(self) -> None:
        if self._core is not None:
            wants = any(issubclass(Moved, kinds) for _, kinds in self.events.subscribers)
            self._core.on_moved = (lambda mover, move: self.events.emit(Moved(mover, move))) if wants else None

    @property
    def _space(self) -> Space:
        if self._core is None:
            raise ModelError(
                f"This {type(self).__name__} is not in use yet. Add it to a simulator and register an entity first."
            )
        return self._core
