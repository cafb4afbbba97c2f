"""Routes, and the choice of the method that finds them."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from quaysim.kernel.errors import ModelError
from quaysim.roads.motion.streets import Edge, PathSearch, Vertex, measure_path, posted_speed
from quaysim.roads.routing.metrics import Metric

if TYPE_CHECKING:
    from quaysim.roads.routing.arcs import ArcRouter

# Up to this many nodes, plain searches that are remembered beat any preparation.
SMALL_GRAPH = 200
_MOST_REMEMBERED = 400


class NoRouteError(ModelError):
    """No road leads from one place to another."""


@dataclass(slots=True)
class Route:
    """A way through a graph, as it was when the route was found."""

    nodes: list[Any]
    """The ids of the nodes, with both ends."""
    length: float
    time: float | None
    """Seconds if the graph declares its units, else length over speed. None if some edge has no known speed."""


class Router:
    """Finds the cheapest paths of one graph, which tells it of every edit."""

    def __init__(self, vertices: Collection[Vertex]) -> None:
        self._vertices = vertices
        self._remembered: dict[tuple[Vertex, Metric], PathSearch] = {}
        self._fully_posted: set[str] = set()
        self._arcs: ArcRouter | None = None
        self._has_grown = False

    def path(self, start: Vertex, end: Vertex, metric: Metric) -> list[Edge]:
        """The edges from `start` to `end`, in a list that the caller may keep and change."""
        if start is end:
            return []
        if self._arcs is not None:
            path = self._arcs.path(start, end, metric)
        elif len(self._vertices) <= SMALL_GRAPH:
            path = self._search(start, end, metric)
        else:
            from quaysim.roads.routing.arcs import ArcRouter

            self._arcs = ArcRouter(list(self._vertices), is_settled=not self._has_grown)
            path = self._arcs.path(start, end, metric)
        if path is None:
            raise _no_route(start, end)
        return path

    def survey(
        self, start: Vertex, end: Vertex, metric: Metric, free_flow: bool, default_speed: float
    ) -> tuple[list[Any], float, float]:
        """The node ids, length and time of the path."""
        if self._arcs is None or start is end:
            return measure_path(start, self.path(start, end, metric), free_flow, default_speed)
        rows = self._arcs.rows_along(start, end, metric)
        if rows is None:
            raise _no_route(start, end)
        return self._arcs.table.measure(rows, free_flow, default_speed)

    def check_speeds_known(self, by: str) -> None:
        if by in self._fully_posted:
            return
        for vertex in self._vertices:
            for edge in vertex.out.values():
                if edge.length and posted_speed(edge, by == "free_flow") == math.inf:
                    raise ModelError(
                        f"A route by {by!r} needs a speed for every edge, and the edge from {edge.start.id!r} to "
                        f"{edge.end.id!r} has none. Pass default_speed=."
                    )
        self._fully_posted.add(by)

    def note_edits(self, edges: list[Edge]) -> None:
        self._remembered.clear()
        self._fully_posted.clear()
        if self._arcs is not None and not all(map(self._arcs.absorb, edges)):
            self._arcs = None
            self._has_grown = True

    def _search(self, start: Vertex, end: Vertex, metric: Metric) -> list[Edge] | None:
        # It is taken out meanwhile, so that neither another thread nor an interrupt leaves it half done.
        search = self._remembered.pop((start, metric), None) or PathSearch(start, *metric)
        path = search.path_to(end)
        if len(self._remembered) >= _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered[start, metric] = search
        return path


def _no_route(start: Vertex, end: Vertex) -> NoRouteError:
    return NoRouteError(f"There is no route from {start.id!r} to {end.id!r}.")
