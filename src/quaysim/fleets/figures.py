"""What a fleet reports."""

import math

from quaysim.fleets.engine import vehicles as rigs
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_level, read_share, read_times, total_time

_TIMES = {
    "idle_time": (rigs.IDLE,),
    "empty_time": (rigs.EMPTY,),
    "loaded_time": (rigs.LOADED,),
    "handling_time": (rigs.LOADING, rigs.UNLOADING),
    "waiting_time": (rigs.WAITING_TO_LOAD, rigs.WAITING_TO_UNLOAD),
    "held_up_time": (rigs.HELD_UP,),
    "blocked_time": (rigs.BLOCKED,),
}


def fleet_figures(crew: FleetCore, has_shifts: bool, breaks_down: bool) -> Figures:
    """Its counts, `time` and `occupancy` are those of its jobs."""
    now, unit, symbol = crew.calendar.now, int(crew.calendar.scale.unit), crew.calendar.scale.symbol
    sheet, jobs, metres = crew.timesheet.up_to(now, crew.rigs), crew.pool, crew.pilot.roads.distance_unit
    on_duty = total_time(crew.on_duty, now)
    measures = {
        name: Measure(sum(sheet.spent[state] for state in states) / unit, symbol) for name, states in _TIMES.items()
    }
    if has_shifts:
        measures["overtime"] = Measure(max(on_duty - total_time(crew.scheduled, now), 0.0), symbol)
    if breaks_down:
        measures["downtime"] = Measure(sheet.spent[rigs.DOWN] / unit, symbol)
        measures["breakdowns"] = Measure(int(crew.failures))
    measures |= {
        "distance": Measure(math.fsum(map(crew.pilot.distance, crew.rigs)), metres),
        "loaded_distance": Measure(sheet.loaded_distance, metres),
        "wait_for_vehicle": Measure(read_times(crew.waits, unit).mean, symbol, is_total=False),
        "wait_for_pickup": Measure(read_times(crew.pickups, unit).mean, symbol, is_total=False),
    }
    return Figures(
        crew.label,
        "fleet",
        entered=jobs.times.count + jobs.level.value,
        left=jobs.times.count,
        inside=jobs.level.value,
        time=read_times(jobs.times, unit),
        occupancy=read_level(jobs.level, now),
        utilization=read_share(crew.working, crew.on_duty, now),
        busy_time=total_time(crew.working, now),
        duty_time=on_duty,
        servers=len(crew.rigs),
        measures=measures,
    )
