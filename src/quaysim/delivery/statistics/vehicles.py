"""The figures of the vehicles."""

import math
from dataclasses import dataclass, replace
from typing import Any

from quaysim.delivery.entities.containers import VehicleBase
from quaysim.delivery.entities.records import ServiceKind
from quaysim.delivery.statistics.stages import StageMeter
from quaysim.fleets.accounts import distance_measures, time_measures
from quaysim.fleets.engine.timesheet import EMPTY, IDLE, LOADED, LOADING, UNLOADING, Account, Timesheet
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import MICROSECOND
from quaysim.roads.model import Moved, ObjectAdded, RoadModel
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.space import Space
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure

_AT_HOME = 1e-4


@dataclass(eq=False)
class _VehicleLog:
    """One vehicle's figures. The road model's `body` counts its driving, from each time that it is put on the road."""

    vehicle: VehicleBase
    home: Any
    registered_at: int
    body: Body
    account: Account
    has_moved: bool = False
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

    def book(self, sheet: Timesheet, account: Account, time: int) -> None:
        """Between services it counts as idle, but for the time for which the roads have seen it drive."""
        body, hold = self.body, self.vehicle._hold
        if isinstance(body.space, Space):
            body.space.sync(body)
        is_loaded = hold is not None and bool(hold.cargo)
        sheet.book_time(account, time)
        sheet.book_apart(account, body.driving, LOADED if is_loaded else EMPTY)
        sheet.book_distance(account, body.distance, is_loaded)
        self.has_moved = self.has_moved or body.distance > 0


class FleetStatistics:
    def __init__(self, clock: TimeModel, roads: RoadModel, end: int | None) -> None:
        self._clock, self._roads, self._end = clock, roads, end
        self._fleet = StageMeter(clock.calendar)
        self._logs: dict[int, _VehicleLog] = {}
        self._retired: list[tuple[bool, int]] = []
        self._sheet = Timesheet()
        self._work_in_warm_up = 0.0
        clock.calendar.meters.append(self)
        roads.events.subscribe(self._put_back, ObjectAdded)
        if end is not None:
            clock.at(end * MICROSECOND, self._watch_for_overtime)

    @property
    def total(self) -> int:
        return self._fleet.entered

    def add(self, vehicle: VehicleBase, time: int) -> None:
        assert vehicle._body is not None
        self._logs[id(vehicle)] = _VehicleLog(vehicle, vehicle.position, time, vehicle._body, Account(IDLE, time))
        self._fleet.enter(time)

    def retire(self, vehicle: VehicleBase, time: int) -> None:
        self.book(vehicle, time)
        log = self._logs.pop(id(vehicle))
        self._retired.append((log.has_moved, log.overtime))
        self._fleet.leave(log.registered_at, time)

    def forget(self, vehicle: VehicleBase, time: int) -> None:
        self._fleet.lose(self._logs.pop(id(vehicle)).registered_at, time)
        self._fleet.forget_loss()

    def book(self, container: object, time: int, service: ServiceKind | None = None) -> None:
        """A vehicle's cargo is about to change, or it starts or ends a service."""
        if log := self._logs.get(id(container)):
            log.book(self._sheet, log.account, time)
            if service or log.vehicle._service is None:
                log.account.state = IDLE if service is None else LOADING if service == "pickup" else UNLOADING

    def is_home(self, vehicle: VehicleBase) -> bool:
        return self._logs[id(vehicle)].is_home

    def report(self) -> Figures:
        sheet, scale, symbol = self._sheet_now(), self._clock.scale, self._clock.time_unit
        everyone = [*self._retired, *((log.has_moved, log.overtime) for log in self._logs.values())]
        overtime = sum(overtime for _, overtime in everyone) / scale.unit
        measures = {
            "total": Measure(self.total, is_total=False),
            "moved": Measure(sum(has_moved for has_moved, _ in everyone), is_total=False),
            "home": Measure(sum(log.is_home for log in self._logs.values()), is_total=False),
            **distance_measures(sheet, self._roads.distance_unit),
            "driving_time": Measure((sheet.spent[EMPTY] + sheet.spent[LOADED]) / int(scale.unit), symbol),
            **time_measures(sheet, scale),
            "overtime": Measure(None if self._end is None else overtime, symbol),
            "simulated_time": Measure(self._clock.now, symbol),
        }
        figures = self._fleet.figures("Vehicles", "vehicles", utilization=self._at_work(sheet), measures=measures)
        # Vehicles are meant to stay, so the figures of a flow would only make them look stuck.
        return replace(figures, time=Estimate(), occupancy=Estimate())

    def restart(self) -> None:
        """A warm-up has ended."""
        self._work_in_warm_up = _work(self._sheet_now())

    def _sheet_now(self) -> Timesheet:
        sheet = self._sheet.copy()
        for log in self._logs.values():
            log.book(sheet, log.account.copy(), self._clock.calendar.now)
        # A run that ends within a tick has driven all of that tick.
        sheet.spent[IDLE] = max(sheet.spent[IDLE], 0.0)
        return sheet

    def _at_work(self, sheet: Timesheet) -> Estimate:
        """The share of the vehicles' time that is spent driving or serving."""
        present, calendar = self._fleet.level.read().mean, self._clock.calendar
        if not present:
            return Estimate()
        working = (_work(sheet) - self._work_in_warm_up) / int(calendar.now - calendar.measured_from)
        return Estimate(mean=min(working / present, 1.0))

    def _put_back(self, event: ObjectAdded) -> None:
        if log := self._logs.get(id(event.entity)):
            log.book(self._sheet, log.account, self._clock.ticker.present())
            log.body, log.account.distance, log.account.apart = event.entity._body, 0.0, 0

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


def _work(sheet: Timesheet) -> float:
    return sum(sheet.spent[state] for state in (EMPTY, LOADED, LOADING, UNLOADING))
