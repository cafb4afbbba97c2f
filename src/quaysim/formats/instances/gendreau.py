"""The dynamic instances of Gendreau, Guertin, Potvin and Séguin (2006)."""

import re
from decimal import Decimal

from quaysim.delivery.problems.areas import PlaneArea
from quaysim.delivery.problems.conditions import AllDelivered, TimedOut
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle, TimeOut
from quaysim.delivery.problems.fields import above_zero, fleet_size
from quaysim.delivery.problems.problem import Problem
from quaysim.formats.instances.lines import InstanceLine, is_numeral
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import InputError
from quaysim.kernel.time.units import Duration, to_micros, unit_micros

NAME = re.compile(r"req_rapide_(\d+)_(\d+)_(\d+)")
COLUMNS = (
    "announce time",
    *(f"{stop} {part}" for stop in ("pickup", "delivery") for part in ("duration", "x", "y", "begin", "end")),
)
_FLEETS = {"240_24": 10, "240_33": 10, "450_24": 20}
_AREA = PlaneArea(5, 5)
_DEPOT = (2.0, 2.5)
_SPEED = 30


def parse(
    lines: list[InstanceLine],
    name: str,
    *,
    vehicles: int | None = None,
    requests: int | None = None,
    minutes: float | None = None,
    tick: Duration = "1s",
    diversion: bool = False,
    real_time: bool = False,
    offline: bool = False,
) -> Problem:
    parcels = [_parcel(line, offline) for line in lines if not _is_skipped(line)]
    if not parcels:
        raise lines[-1].error("the file ends here with no request. Rows that begin with a negative number are skipped.")
    instance, problem_class = name, ""
    if named := NAME.search(name):
        instance, problem_class = named[1], f"{named[2]}_{named[3]}"
        minutes = int(named[2]) if minutes is None else minutes
    vehicles = _FLEETS.get(problem_class) if vehicles is None else vehicles
    if minutes is None or vehicles is None:
        raise InputError(
            "Its name does not give the length of the day and the fleet. Name it like req_rapide_1_240_24, or pass"
            " minutes= and vehicles=."
        )
    if requests is not None:
        parcels = parcels[: whole_number("requests", requests)]
    end = above_zero("minutes", minutes) * 60_000
    vehicle = AddVehicle(-1, _DEPOT, _SPEED, capacity=0, can_divert=diversion)
    return Problem(
        (AddDepot(-1, _DEPOT), *[vehicle] * fleet_size(vehicles), *parcels, TimeOut(end)),
        _AREA,
        window=(0, end),
        stop=TimedOut() & AllDelivered(),
        time_unit="ms",
        problem_class=f"Gendreau06 {problem_class}".strip(),
        instance_id=instance,
        tick=to_micros(tick, unit_micros("ms")) / unit_micros("ms"),
        real_time=real_time,
    )


def _is_skipped(line: InstanceLine) -> bool:
    first = line.text.split()[0]
    return is_numeral(first) and float(first) < 0


def _parcel(line: InstanceLine, offline: bool) -> AddParcel:
    cells = line.cells(COLUMNS)
    # Decimals, as a float would not round a tie to the even millisecond.
    ms = [round(Decimal(cell) * 1000) for cell in cells]
    at, to = ((float(cells[x]), float(cells[x + 1])) for x in (2, 7))
    with line.blamed():
        for place in (at, to):
            _AREA.road_model().position(place)
        return AddParcel(-1 if offline else ms[0], at, to, 0, (ms[4], ms[5]), (ms[9], ms[10]), ms[1], ms[6])
