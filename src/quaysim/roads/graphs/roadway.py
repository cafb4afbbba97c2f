"""The checked values of an edge, and what to do when a map has several edges between the same nodes."""

import math
from typing import Any, NamedTuple

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError
from quaysim.roads.motion.streets import Edge, Vertex, posted_speed


class Roadway(NamedTuple):
    """All of an edge but its ends."""

    length: float
    speed_limit: float
    free_flow_speed: float
    attributes: dict[str, Any]


def checked_roadway(
    start: Vertex, end: Vertex, length: Any, speed_limit: Any, free_flow_speed: Any, attributes: dict[str, Any]
) -> Roadway:
    """A length of None is the straight line, and a speed of None is unknown."""
    try:
        if length is None:
            if start.point is None or end.point is None:
                raise ModelError("it needs a length, as its nodes have no coordinates.")
            length = start.point.distance_to(end.point)
        if not ((type(length) is float or is_number(length)) and 0 <= length < math.inf):
            raise ModelError(f"length must be a finite number of at least zero, not {length!r}.")
        return Roadway(
            float(length),
            math.inf if speed_limit is None else positive("speed_limit", speed_limit),
            math.inf if free_flow_speed is None else positive("free_flow_speed", free_flow_speed),
            attributes,
        )
    except ModelError as error:
        raise ModelError(f"The edge from {start.id!r} to {end.id!r}: {error}") from None


def positive(name: str, value: Any) -> float:
    if not ((type(value) is float or is_number(value)) and 0 < value < math.inf):
        raise ModelError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def known(speed: float) -> float | None:
    return None if speed == math.inf else speed


def worth_keeping(parallel: list[Edge]) -> list[Edge]:
    """Those edges between two nodes that could be on a shortest or fastest route, the shortest first."""
    kept: list[Edge] = []
    for edge in sorted(parallel, key=lambda edge: (edge.length, -edge.speed_limit, -edge.free_flow_speed)):
        if not any(_is_never_slower(shorter, edge) for shorter in kept):
            kept.append(edge)
    return kept


def _is_never_slower(shorter: Edge, longer: Edge) -> bool:
    for free_flow in (False, True):
        speed, rival_speed = posted_speed(shorter, free_flow), posted_speed(longer, free_flow)
        # An unknown speed may turn out to be any default speed.
        if (speed == math.inf) != (rival_speed == math.inf) or shorter.length / speed > longer.length / rival_speed:
            return False
    return True
