"""The figures of the vehicles."""

import math
from dataclasses import dataclass, replace
from typing import Any

from quaysim.delivery.containers import VehicleBase
from quaysim.delivery.stages import Headcount, StageMeter
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.units import MICROSECOND
from quaysim.roads.model import Moved, ObjectAdded, RoadModel
from quaysim.roads.motion.bodies import Body
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure

_AT_HOME = 1e-4


@dataclass(eq=False)
class _Log:
    """One vehicle's figures. The road model's `body` counts its driving, from each time that it is put on the road."""

    vehicle: VehicleBase
    home: Any
    registered_at: int
    body: Body
    earlier_distance: float = 0.0
    earlier_driving: int = 0
    is_away: bool = False
    overtime: int = 0

    @property
    def is_home(self) -> bool:
        position = self.vehicle.position
        if position is None or position == self.home:
            return position is not None
        try:
            return math.dist(position, self.home) <= _AT_HOME
        except ModelError:  # the map has no coordinates
            return False

    def totals(self) -> "_Totals":
        is_home = self.is_home  # which also brings a trip from `drive_to` up to date
        distance = self.earlier_distance + self.body.distance
        return _Totals(distance, self.earlier_driving + self.body.driving, self.overtime, distance > 0, is_home)


@dataclass(frozen=True)
class _Totals:
    distance: float = 0.0
    driving: int = 0
    overtime: int = 0
    moved: int = 0
    home: int = 0

    def __add__(self, other: "_Totals") -> "_Totals":
        return _Totals(**{name: value + getattr(other, name) for name, value in vars(self).items()})


class FleetStatistics:
    def __init__(self, clock: TimeModel, roads: RoadModel, end: int | None) -> None:
        self._clock, self._roads, self._end = clock, roads, end
        self._fleet = StageMeter(clock.calendar)
        self._logs: dict[int, _Log] = {}
        self._retired = _Totals()
        self._driving_in_warm_up = 0
        self.serving = Headcount(clock.calendar)
        clock.calendar.meters.append(self)
        roads.events.subscribe(self._put_back, ObjectAdded)
        if end is not None:
            clock.at(end * MICROSECOND, self._watch_for_overtime)

    @property
    def total(self) -> int:
        return self._fleet.entered

    def add(self, vehicle: VehicleBase, time: int) -> None:
        assert vehicle._body is not None
        self._logs[id(vehicle)] = _Log(vehicle, vehicle.position, time, vehicle._body)
        self._fleet.enter(time)

    def retire(self, vehicle: VehicleBase, time: int) -> None:
        log = self._logs.pop(id(vehicle))
        self._retired += replace(log.totals(), home=0)
        self._fleet.leave(log.registered_at, time)

    def forget(self, vehicle: VehicleBase, time: int) -> None:
        self._fleet.lose(self._logs.pop(id(vehicle)).registered_at, time)
        self._fleet.forget_loss()

    def is_home(self, vehicle: VehicleBase) -> bool:
        return self._logs[id(vehicle)].is_home

    def report(self) -> Figures:
        totals = self._totals()
        unit, symbol = self._clock.scale.unit, self._clock.time_unit
        measures = {
            "total": Measure(self.total, is_total=False),
            "moved": Measure(totals.moved, is_total=False),
            "home": Measure(totals.home, is_total=False),
            "distance": Measure(totals.distance, self._roads.distance_unit),
            "driving_time": Measure(totals.driving / unit, symbol),
            "overtime": Measure(None if self._end is None else totals.overtime / unit, symbol),
            "simulated_time": Measure(self._clock.now, symbol),
        }
        figures = self._fleet.figures("Vehicles", "vehicles", utilization=self._at_work(totals), measures=measures)
        # Vehicles are meant to stay, so the figures of a flow would only make them look stuck.
        return replace(figures, time=Estimate(), occupancy=Estimate())

    def restart(self) -> None:
        """A warm-up has ended."""
        self._driving_in_warm_up = self._totals().driving

    def _totals(self) -> _Totals:
        return sum((log.totals() for log in self._logs.values()), self._retired)

    def _at_work(self, totals: _Totals) -> Estimate:
        """The share of the vehicles' time that is spent driving or serving."""
        present, serving = self._fleet.level.read().mean, self.serving.read().mean
        if not present or serving is None:
            return Estimate()
        calendar = self._clock.calendar
        driving = (totals.driving - self._driving_in_warm_up) / (calendar.now - calendar.measured_from)
        # A run that ends within a tick has driven all of that tick.
        return Estimate(mean=min((driving + serving) / present, 1.0))

    def _put_back(self, event: ObjectAdded) -> None:
        if log := self._logs.get(id(event.entity)):
            log.earlier_distance += log.body.distance
            log.earlier_driving += log.body.driving
            log.body = event.entity._body

    def _watch_for_overtime(self) -> None:
        """Hearing of every move is costly, and no arrival before the end counts."""
        for log in self._logs.values():
            log.is_away = not log.is_home
        self._roads.events.subscribe(self._moved, Moved)

    def _moved(self, event: Moved) -> None:
        log = self._logs.get(id(event.entity))
        if log is None or event.move.distance == 0:
            return
        was_away = log.is_away or event.move.distance > 2 * _AT_HOME
        log.is_away = not log.is_home
        if was_away and not log.is_away and self._end is not None:
            log.overtime = max(self._start_of_tick() - self._end, 0)

    def _start_of_tick(self) -> int:
        now, tick = self._clock.calendar.now, self._clock.tick_micros
        # A trip that ends just as a tick does was driven in that tick.
        return now if self._clock.ticker.is_ticking else (now - 1) // tick * tick
