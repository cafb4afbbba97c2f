"""Finding the objects near a place."""

import math
from collections.abc import Callable
from typing import Any

from mypy_extensions import i64

from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.space import Space


def in_rectangle(space: Space, left: float, bottom: float, right: float, top: float) -> list[Body]:
    drift = space.prepare_search()
    count = space.cells.search(left - drift, bottom - drift, right + drift, top + drift)
    near = [space.bodies[space.cells.found[i]] for i in range(count)]
    if drift == 0.0:
        return near
    for body in near:
        space.sync(body)
    inside = [body for body in near if left <= body.x <= right and bottom <= body.y <= top]
    space.searched_in_vain += count - len(inside) + 1
    return inside


def within(space: Space, x: float, y: float, radius: float) -> list[Body]:
    """Those that are strictly closer than `radius`."""
    # The square is a little larger, so that rounding at its border loses nothing.
    reach = radius * (1.0 + 1e-9)
    square = in_rectangle(space, x - reach, y - reach, x + reach, y + reach)
    return [body for body in square if _distance(body, x, y) < radius]


def entities(bodies: list[Body], kind: Any, where: Callable[[Any], object] | None, other_than: object) -> list[Any]:
    """The objects of these bodies that pass the tests, in the order in which they were added."""
    kept = [body for body in bodies if _passes(body, kind, where, other_than)]
    return [entity for _, entity in sorted([(body.order, body.entity) for body in kept])]


def nearest(
    space: Space, x: float, y: float, count: i64, kind: Any, where: Callable[[Any], object] | None, other_than: object
) -> list[Any]:
    """Looks in ever larger circles, until one holds enough objects or all."""
    space.prepare_search()
    radius = space.cells.spacing() * math.sqrt(float(count))
    ranked: list[tuple[float, i64, Any]] = []
    searched = -1.0
    while len(ranked) < count and searched < math.inf:
        if not 0.0 < radius < 1e150:
            radius = math.inf
        square = in_rectangle(space, x - radius, y - radius, x + radius, y + radius)
        # Short of the border of the square, so that rounding there loses nothing.
        certain = math.inf if len(square) == len(space.bodies) else radius * (1.0 - 1e-9)
        for body in square:
            distance = _distance(body, x, y)
            if searched < distance <= certain and _passes(body, kind, where, other_than):
                ranked.append((distance, body.order, body.entity))
        searched, radius = certain, radius * 2.0
    space.cells.note_work(len(ranked), count)
    return [entry[2] for entry in sorted(ranked)[:count]]


def _distance(body: Body, x: float, y: float) -> float:
    return math.sqrt((body.x - x) * (body.x - x) + (body.y - y) * (body.y - y))


def _passes(body: Body, kind: Any, where: Callable[[Any], object] | None, other_than: object) -> bool:
    entity = body.entity
    return entity is not other_than and isinstance(entity, kind) and (where is None or bool(where(entity)))
