"""Brings the coordinates of a map with a coordinate reference system (CRS) to metres."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from statistics import fmean, median
from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.kernel.extras import require_extra
from quaysim.roads.graphs import openstreetmap

Places = dict[object, tuple[float, float]]

_IN_DEGREES = re.compile(r"epsg:4326$|\b(longlat|latlong|crs84)\b", re.IGNORECASE)
# Projections that are made for measuring, such as UTM, stay well within this.
_SLIGHT_STRETCH = 0.01


def in_metres(places: Mapping[object, tuple[Any, Any]], crs: str) -> tuple[Places, float]:
    """The places that are numbers, in metres; and the metres in one unit of a projected map, or else 1."""
    numbers: Places = {}
    for node, (x, y) in places.items():
        with suppress(TypeError, ValueError):
            numbers[node] = float(x), float(y)
    if not numbers:
        return {}, 1.0
    is_in_degrees = bool(_IN_DEGREES.search(crs))
    if crs and not is_in_degrees:
        require_extra("projections", "A map whose crs is not longitude and latitude")
        import pyproj

        with suppress(pyproj.exceptions.CRSError):  # a name of the user's own, such as "site grid"
            system = pyproj.CRS(crs)
            is_in_degrees = system.is_geographic
            if system.is_projected:
                unit = _metres_per_unit(system, numbers)
                return {node: (x * unit, y * unit) for node, (x, y) in numbers.items()}, unit
    for node, (x, y) in numbers.items():
        if not (abs(x) <= 180 and abs(y) <= 90):
            if is_in_degrees:
                raise ModelError(f"Node {node!r} needs a longitude as x and a latitude as y, not {x!r} and {y!r}.")
            return {}, 1.0
    return dict(zip(numbers, openstreetmap.projected(list(numbers.values())), strict=True)), 1.0


def _metres_per_unit(system: Any, places: Places) -> float:
    """The size of the unit on the ground, in the map's middle. At 60° north, a metre of Web Mercator is half of one."""
    import pyproj

    unit: float = system.axis_info[0].unit_conversion_factor
    x, y = map(fmean, zip(*places.values(), strict=True))
    to_degrees = pyproj.Transformer.from_crs(system, system.geodetic_crs, always_xy=True)
    on_the_ground: float = system.get_geod().line_length(*to_degrees.transform([x, x + 1], [y, y]))
    return on_the_ground if _SLIGHT_STRETCH < abs(on_the_ground / unit - 1) < math.inf else unit


def length_unit(edges: Iterable[tuple[object, object, Any]], metres: Places, unit: float) -> float:
    """Whether the edges' lengths are in metres (1) or in `unit`: that in which they are nearer to straight lines."""
    ratios = []
    for start, end, length in edges:
        with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
            ratios.append(math.log(math.dist(metres[start], metres[end]) / float(length)))
    return min(unit, 1.0, key=lambda size: abs(median(ratios or [math.log(unit)]) - math.log(size)))
