"""A timesheet as the measures of a result."""

from quaysim.fleets.engine import timesheet as states
from quaysim.fleets.engine.timesheet import Timesheet
from quaysim.kernel.time.timescale import Timescale
from quaysim.stats.figures import Measure

_STATES = {
    "idle_time": (states.IDLE,),
    "empty_time": (states.EMPTY,),
    "loaded_time": (states.LOADED,),
    "handling_time": (states.LOADING, states.UNLOADING),
    "waiting_time": (states.WAITING_TO_LOAD, states.WAITING_TO_UNLOAD),
    "held_up_time": (states.HELD_UP,),
    "blocked_time": (states.BLOCKED,),
    "parking_time": (states.TO_PARKING,),
    "to_charger_time": (states.TO_CHARGER,),
    "charger_wait_time": (states.WAITING_TO_CHARGE,),
    "charging_time": (states.CHARGING,),
    "downtime": (states.DOWN,),
}


def time_measures(sheet: Timesheet, scale: Timescale, *names: str) -> dict[str, Measure]:
    """The times that all vehicles have, and those with these names."""
    return {
        name: Measure(sum(sheet.spent[state] for state in _STATES[name]) / int(scale.unit), scale.symbol)
        for name in ("idle_time", "empty_time", "loaded_time", "handling_time", *names)
    }


def distance_measures(sheet: Timesheet, unit: str) -> dict[str, Measure]:
    return {"distance": Measure(sheet.distance, unit), "loaded_distance": Measure(sheet.loaded_distance, unit)}
