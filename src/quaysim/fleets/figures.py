"""What a fleet measures, beyond what any pool does."""

from quaysim.fleets.accounts import distance_measures, time_measures
from quaysim.fleets.batteries import Battery, Fuel
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.stats.figures import Measure
from quaysim.stats.readings import read_times, total_time


def fleet_measures(fleet: FleetCore, has_shifts: bool, supply: Battery | Fuel | None) -> dict[str, Measure]:
    now, scale, sheet = fleet.calendar.now, fleet.calendar.scale, fleet.errands.timesheet_now()
    times = ["waiting_time", "held_up_time", "blocked_time"]
    if fleet.errands.parking is not None:
        times.append("parking_time")
    if isinstance(supply, Battery):
        times += ["to_charger_time", "charger_wait_time", "charging_time"]
    if fleet.make_failures is not None:
        times.append("downtime")
    measures = time_measures(sheet, scale, *times)
    if fleet.make_failures is not None:
        measures["breakdowns"] = Measure(int(fleet.failures))
    if has_shifts:
        overtime = total_time(fleet.duty.on_duty.meter(), now) - total_time(fleet.duty.scheduled.meter(), now)
        measures["overtime"] = Measure(max(overtime, 0.0), scale.symbol, is_total=False)
    measures |= distance_measures(sheet, fleet.controller.roads.distance_unit)
    if isinstance(supply, Battery):
        measures["energy"] = Measure(sheet.energy, "kWh")
    elif supply is not None:
        measures["fuel"] = Measure(sheet.energy, supply.unit)
    for name, meter in (("wait_for_vehicle", fleet.waits), ("wait_for_pickup", fleet.pickups)):
        measures[name] = Measure(read_times(meter, scale.unit).mean, scale.symbol, is_total=False)
    return measures
