"""The coordinates and speed limits of OpenStreetMap."""

import math
import re

from quaysim.kernel.errors import ModelError
from quaysim.roads.units import metres_per_second_in

DISTANCE_UNIT = "m"
SPEED_UNIT = "km/h"
# The radius with which OSMnx measures edges, so that lengths and coordinates agree.
_EARTH_RADIUS = 6_371_009.0
# Of a range such as "80-110", the lower end.
_LIMIT = re.compile(r"(?:[a-z-]+:zone:?)?(\d+(?:[.,]\d+)?)(?: ?- ?\d+)?\s*([a-z/]*)")
# A comma before a single digit is a decimal mark.
_LIST_SEPARATOR = re.compile(r"[;|]|(?<!\d),|,(?!\d(?!\d))")
_CONDITION = re.compile(r"@ ?\([^()]*\)")
_NO_LIMIT = ("", "none", "signals", "variable", "unknown", "nan")
# A tag such as "RU:urban" stands for the limit that the country's law sets on that kind of road.
_USUAL_LIMITS = {
    "walk": 7.0,
    "living_street": 20.0,
    "bicycle_road": 30.0,
    "urban": 50.0,
    "rural": 90.0,
    "trunk": 100.0,
    "motorway": 120.0,
    "nsl_restricted": 48.28,
    "nsl_single": 96.56,
    "nsl_dual": 112.65,
}
_NATIONAL_LIMITS = {
    (country, road): limit
    for road, limit, countries in (
        ("living_street", 7.0, "at de"),
        ("urban", 30.0, "be-bru"),
        ("urban", 60.0, "by ru"),
        ("rural", 70.0, "be-bru be-vlg se"),
        ("rural", 80.0, "ch dk fi fr nl no rs"),
        ("rural", 100.0, "at de"),
    )
    for country in countries.split()
}


def projected(degrees: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Longitudes and latitudes as metres east and north of their middle (azimuthal equidistant)."""
    places = [(math.radians(longitude), math.radians(latitude)) for longitude, latitude in degrees]
    # A mean of directions, as a map may lie across the 180th meridian.
    meridian = math.atan2(math.fsum(math.sin(x) for x, _ in places), math.fsum(math.cos(x) for x, _ in places))
    parallel = math.fsum(y for _, y in places) / len(places)
    metres = []
    for longitude, latitude in places:
        ahead = math.cos(latitude) * math.cos(longitude - meridian)
        east = math.cos(latitude) * math.sin(longitude - meridian)
        north = math.cos(parallel) * math.sin(latitude) - math.sin(parallel) * ahead
        up = math.sin(parallel) * math.sin(latitude) + math.cos(parallel) * ahead
        aside = math.hypot(east, north)
        stretch = _EARTH_RADIUS * (math.atan2(aside, up) / aside if aside else 1.0)
        metres.append((east * stretch, north * stretch))
    return metres


def speed_limits(maxspeed: object) -> list[float | None]:
    """The limits in a `maxspeed` tag or a list of them, in km/h, with None for each that cannot be read.

    Words such as "signals" set no limit, and nor does one that holds only at times, as "30 @ (22:00-06:00)" does.
    """
    limits: list[float | None] = []
    for part in _LIST_SEPARATOR.split(_CONDITION.sub("@", str(maxspeed))):
        text = part.strip("[]'\" \t\r\n").lower()
        country, _, road = text.rpartition(":")
        if match := _LIMIT.fullmatch(text):
            limits.append(_in_kmh(match[1], match[2]))
        elif road in _USUAL_LIMITS:
            limits.append(_NATIONAL_LIMITS.get((country, road), _USUAL_LIMITS[road]))
        elif text not in _NO_LIMIT and "@" not in text:
            limits.append(None)
    return limits


def _in_kmh(number: str, unit: str) -> float | None:
    try:
        size = metres_per_second_in(SPEED_UNIT if unit in ("", "kmph") else unit) / metres_per_second_in(SPEED_UNIT)
    except ModelError:
        return None
    return float(number.replace(",", ".")) * size
