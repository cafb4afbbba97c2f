"""The chart of an electric fleet: the charge of its batteries, and the load on the grid."""

from bisect import bisect_left
from collections import deque
from operator import itemgetter
from typing import Any, TypeVar

from quaysim.fleets.engine.fleet import FleetCore
from quaysim.kernel.time.units import unit_micros
from quaysim.stats.chart_data import ChartData, ChartLayer

Point = TypeVar("Point", bound=tuple[Any, ...])

# Over a longer time, single charges run together.
_SHOWN = 2 * unit_micros("d")
# Reading all batteries takes long, so readings are a share of the time so far apart, up to a longest step.
_STEP_AS_A_SHARE, _LONGEST_STEP = 1 / 100, 10 * unit_micros("min")
_MOST_POINTS = 2000


class ChargeChart:
    def __init__(self, fleet: FleetCore, kwh: float) -> None:
        self._fleet, self._kwh, self._next_reading = fleet, kwh, 0
        # Each has its time first. The charges are the mean and the lowest.
        self._loads: deque[tuple[int, float]] = deque(maxlen=_MOST_POINTS)
        self._charges: deque[tuple[int, float, float]] = deque(maxlen=_MOST_POINTS)
        fleet.errands.on_job_done = self._read_batteries
        for site in fleet.errands.sites:
            site.listeners.append(self._read_load)
        self._read_load()

    def chart(self) -> ChartData:
        """The last days in which anything happened."""
        number, lines = self._fleet.calendar.scale.number, (self._loads, self._charges)
        last = max(line[-1][0] for line in lines if line)
        first = max(last - _SHOWN, 0, *(line[0][0] for line in lines if len(line) == _MOST_POINTS))
        loads, charges = _since(first, [*self._loads, (last, self._loads[-1][1])]), _since(first, [*self._charges])
        times = [number(each[0]) for each in charges]
        layers = [
            ChartLayer("line", "Mean charge", times, [100 * each[1] / self._kwh for each in charges]),
            ChartLayer("line", "Lowest charge", times, [100 * each[2] / self._kwh for each in charges]),
            ChartLayer(
                "steps", "Grid load", [number(time) for time, _ in loads], [kw for _, kw in loads], on_right=True
            ),
        ]
        shown = (number(first), number(last)) if first < last else ()
        return ChartData(
            "Charge and grid load", layers, "Charge (%)", right_title="Load (kW)", x_range=shown, y_range=(0, 100)
        )

    def _read_load(self) -> None:
        self._loads.append((int(self._fleet.calendar.now), sum(site.load() for site in self._fleet.errands.sites)))
        self._read_batteries()

    def _read_batteries(self) -> None:
        now = int(self._fleet.calendar.now)
        if now >= self._next_reading and self._fleet.vehicles:
            self._next_reading = now + min(int(now * _STEP_AS_A_SHARE), _LONGEST_STEP) + 1
            charges = self._fleet.errands.charges()
            self._charges.append((now, sum(charges) / len(charges), min(charges)))


def _since(first: int, points: list[Point]) -> list[Point]:
    """From the last point before that time, so that the line begins at the chart's edge."""
    return points[max(bisect_left(points, first, key=itemgetter(0)) - 1, 0) :]
