"""What a fleet reports."""

import math

from quaysim.fleets.engine import vehicles as states
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_level, read_share, read_times, total_time
from quaysim.stats.traits import Trait

_TIMES = {
    "idle_time": (states.IDLE,),
    "empty_time": (states.EMPTY,),
    "loaded_time": (states.LOADED,),
    "handling_time": (states.LOADING, states.UNLOADING),
    "waiting_time": (states.WAITING_TO_LOAD, states.WAITING_TO_UNLOAD),
    "held_up_time": (states.HELD_UP,),
    "blocked_time": (states.BLOCKED,),
}


def fleet_figures(fleet: FleetCore, has_shifts: bool, breaks_down: bool) -> Figures:
    """Its counts, `time` and `occupancy` are those of its jobs."""
    now, unit, symbol = fleet.calendar.now, int(fleet.calendar.scale.unit), fleet.calendar.scale.symbol
    sheet, jobs, metres = fleet.timesheet.up_to(now, fleet.vehicles), fleet.pool, fleet.controller.roads.distance_unit
    on_duty = total_time(fleet.on_duty, now)
    measures = {
        name: Measure(sum(sheet.spent[state] for state in group) / unit, symbol) for name, group in _TIMES.items()
    }
    if has_shifts:
        measures["overtime"] = Measure(max(on_duty - total_time(fleet.scheduled, now), 0.0), symbol)
    if breaks_down:
        measures["downtime"] = Measure(sheet.spent[states.DOWN] / unit, symbol)
        measures["breakdowns"] = Measure(int(fleet.failures))
    measures |= {
        "distance": Measure(math.fsum(map(fleet.controller.distance, fleet.vehicles)), metres),
        "loaded_distance": Measure(sheet.loaded_distance, metres),
        "wait_for_vehicle": Measure(read_times(fleet.waits, unit).mean, symbol, is_total=False),
        "wait_for_pickup": Measure(read_times(fleet.pickups, unit).mean, symbol, is_total=False),
    }
    return Figures(
        fleet.label,
        "fleet",
        entered=jobs.times.count + jobs.level.value,
        left=jobs.times.count,
        inside=jobs.level.value,
        time=read_times(jobs.times, unit),
        occupancy=read_level(jobs.level, now),
        utilization=read_share(fleet.working, fleet.on_duty, now),
        busy_time=total_time(fleet.working, now),
        duty_time=on_duty,
        servers=len(fleet.vehicles),
        measures=measures,
        traits=Trait.SHARED | Trait.MOVES,
    )
