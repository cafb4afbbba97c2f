"""The coordinates and speed limits of OpenStreetMap."""

import math
import re

from quaysim.kernel.errors import ModelError
from quaysim.roads.units import metres_per_second_in

DISTANCE_UNIT = "m"
SPEED_UNIT = "km/h"
# The radius with which OSMnx measures edges, so that lengths and coordinates agree.
_EARTH_RADIUS = 6_371_009.0
_LIMIT = re.compile(r"(?:[a-z-]+:zone:?)?(\d+(?:\.\d+)?)\s*([a-z/]*)", re.IGNORECASE)
_LIST_SEPARATOR = re.compile(r"""[;|]|(?<=['"]),|, """)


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


def speed_limit(maxspeed: object) -> float | None:
    """The lowest limit in a `maxspeed` tag or a list of them, in km/h. Words such as "signals" set none."""
    limits = []
    for part in _LIST_SEPARATOR.split(str(maxspeed)):
        text = part.strip("[]'\" \t\r\n")
        if match := _LIMIT.fullmatch(text):
            unit = metres_per_second_in(match[2] or SPEED_UNIT) / metres_per_second_in(SPEED_UNIT)
            limits.append(float(match[1]) * unit)
        elif any(character.isdigit() for character in text):
            raise ModelError(f"maxspeed must be like '50', '25 mph' or a list of those, not {maxspeed!r}.")
    return min(filter(None, limits), default=None)
