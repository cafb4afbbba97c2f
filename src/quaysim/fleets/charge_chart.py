"""The chart of an electric fleet: the charge of its batteries, and the load on the grid."""

from statistics import fmean

from quaysim.fleets.engine.fleet import FleetCore
from quaysim.stats.chart_recorder import ChartRecorder

# Reading all batteries takes long, so the readings come at most this share of the time so far apart.
_LEAST_STEP = 1 / 500


class ChargeChart:
    def __init__(self, fleet: FleetCore, kwh: float) -> None:
        self.recorder = ChartRecorder("Charge and grid load", "Charge (%)", right_title="Load (kW)", y_range=(0, 100))
        self._fleet, self._kwh, self._next_reading = fleet, kwh, 0
        fleet.errands.on_job_done = self._read_batteries
        for site in fleet.errands.sites:
            site.listeners.append(self._read_load)
        self._read_load()

    def _read_load(self) -> None:
        calendar = self._fleet.calendar
        load = sum(site.load() for site in self._fleet.errands.sites)
        self.recorder.step("Grid load", calendar.scale.number(calendar.now), load, on_right=True)
        self._read_batteries()

    def _read_batteries(self) -> None:
        calendar = self._fleet.calendar
        now = int(calendar.now)
        if now >= self._next_reading and self._fleet.vehicles:
            self._next_reading = now + int(now * _LEAST_STEP) + 1
            charges = self._fleet.errands.charges()
            for name, charge in (("Mean charge", fmean(charges)), ("Lowest charge", min(charges))):
                self.recorder.line(name, calendar.scale.number(now), 100 * charge / self._kwh)
