"""Counts and times of things that enter and leave, at moments within ticks."""

from heapq import heappop, heappush
from typing import Any

from quaysim.kernel.engine.calendar import Calendar
from quaysim.stats.engine.meters import LevelMeter, TimeMeter
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_level, read_times


class Headcount:
    """A count over time. Vehicles take turns at a tick, so its changes are held back until their order is known."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        # When a warm-up ends, it must catch up before its meter starts afresh.
        calendar.meters.append(self)
        self._meter = LevelMeter(calendar)
        self._ahead: list[tuple[int, int]] = []

    def change(self, time: int, by: int) -> None:
        # Rises go first at one instant, so that the level is never below zero.
        heappush(self._ahead, (max(time, self._calendar.now), -by))
        self._catch_up()

    def read(self) -> Estimate:
        self._catch_up()
        return read_level(self._meter, self._calendar.now)

    def restart(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        while self._ahead and self._ahead[0][0] <= self._calendar.now:
            time, fall = heappop(self._ahead)
            self._meter.change(time, -fall)


class StageMeter:
    """One row of the result."""

    def __init__(self, calendar: Calendar) -> None:
        self.entered = self.left = self.lost = 0
        self.level = Headcount(calendar)
        self._times = TimeMeter(calendar)
        self._unit = calendar.scale.unit

    def enter(self, time: int) -> None:
        self.entered += 1
        self.level.change(time, 1)

    def leave(self, since: int, time: int) -> None:
        self.left += 1
        self._times.record(max(time - since, 0))
        self.level.change(max(time, since), -1)

    def lose(self, since: int, time: int) -> None:
        self.lost += 1
        self.level.change(max(time, since), -1)

    def forget_loss(self) -> None:
        """What was just lost has never entered."""
        self.entered -= 1
        self.lost -= 1

    def figures(self, label: str, kind: str, **more: Any) -> Figures:
        return Figures(
            label,
            kind,
            entered=self.entered,
            left=self.left,
            lost=self.lost,
            inside=self.entered - self.left - self.lost,
            time=read_times(self._times, self._unit),
            occupancy=self.level.read(),
            **more,
        )
