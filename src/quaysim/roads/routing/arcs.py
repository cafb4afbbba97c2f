"""Routing on a large graph, held as arrays with one place (an arc) for each edge."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from quaysim.kernel.extras import has_extra, how_to_install
from quaysim.roads.motion.arc_table import NO_ARC, ArcTable
from quaysim.roads.motion.streets import Edge, Vertex
from quaysim.roads.routing.hierarchy import Weighting, build_hierarchy
from quaysim.roads.routing.metrics import BY_LENGTH, Metric

if TYPE_CHECKING:
    from routingkit_cch import CCH

# A hierarchy takes as long to build as about this many plain searches, and to weight as about that many.
SEARCHES_PER_HIERARCHY = 64
_SEARCHES_PER_WEIGHTING = 16
_MOST_NODES_PREPARED_AT_ONCE = 100_000
MOST_WEIGHTINGS = 16
_MOST_METRICS_COUNTED = 256
# Plain searches through this many nodes in all take some seconds.
NODES_SEARCHED_BEFORE_NOTICE = 20_000_000


class ArcRouter:
    """Answers from a contraction hierarchy where one pays, and by SciPy's Dijkstra otherwise.

    The two may break ties differently. A settled graph therefore gets its hierarchy at once, so that a route does not
    depend on how many were asked for before it, as by an earlier replication in the same process.
    """

    def __init__(self, vertices: list[Vertex], is_settled: bool) -> None:
        self._vertices = vertices
        self._rows = {vertex: row for row, vertex in enumerate(vertices)}
        edges = [edge for vertex in vertices for edge in vertex.out.values()]
        self._first_arcs = np.cumsum([0, *(len(vertex.out) for vertex in vertices)], dtype=np.int32)
        self._heads = np.array([self._rows[edge.end] for edge in edges], dtype=np.int32)
        self.table = ArcTable(vertices, edges, self._first_arcs.tolist(), self._heads.tolist())
        self._lengths = np.array([edge.length for edge in edges])
        self._limits = np.array([edge.speed_limit for edge in edges])
        self._free_flow_speeds = np.array([edge.free_flow_speed for edge in edges])
        self._lowest_speeds: dict[str, float] = {}
        self._hierarchy: CCH | None = None
        self._may_build = bool(edges) and has_extra("routing")
        is_prompt = is_settled and len(vertices) <= _MOST_NODES_PREPARED_AT_ONCE
        self._searches_before_building = 0 if is_prompt else SEARCHES_PER_HIERARCHY
        self._weightings: dict[Metric, Weighting] = {}
        self._outdated: dict[Metric, Weighting] = {}
        self._searches: dict[Metric, int] = {}
        self._searches_before_notice = NODES_SEARCHED_BEFORE_NOTICE // max(len(vertices), 1)

    def path(self, start: Vertex, end: Vertex, metric: Metric) -> list[Edge] | None:
        rows = self.rows_along(start, end, metric)
        return None if rows is None else self.table.edges_along(rows)

    def rows_along(self, start: Vertex, end: Vertex, metric: Metric) -> list[int] | None:
        source, target = self._rows.get(start), self._rows.get(end)
        if source is None or target is None:
            return None
        if metric is not BY_LENGTH and self._has_one_speed(metric):
            metric = BY_LENGTH
        weighting = self._weightings.get(metric) or self._prepare(metric)
        if weighting is not None and (rows := weighting.path(source, target)) is not None:
            return rows
        return self._search(source, target, metric)

    def absorb(self, edge: Edge) -> bool:
        """Take in an edit of `edge`. That is impossible, and False is returned, if its ends never had an arc."""
        source, target = self._rows.get(edge.start), self._rows.get(edge.end)
        if source is None or target is None:
            return False
        arc = self.table.arc_between(source, target)
        if arc == NO_ARC:
            return False
        self.table.update(arc, edge)
        self._lengths[arc] = np.inf if edge.is_removed else edge.length
        self._limits[arc] = edge.speed_limit
        self._free_flow_speeds[arc] = edge.free_flow_speed
        self._lowest_speeds.clear()
        self._outdated |= self._weightings
        self._weightings.clear()
        return True

    def _posted_speeds(self, by: str) -> NDArray[np.float64]:
        return np.minimum(self._limits, self._free_flow_speeds) if by == "free_flow" else self._limits

    def _has_one_speed(self, metric: Metric) -> bool:
        by, top_speed, default_speed = metric
        if by not in self._lowest_speeds:
            self._lowest_speeds[by] = float(self._posted_speeds(by).min(initial=np.inf))
        return self._lowest_speeds[by] == np.inf or default_speed == top_speed <= self._lowest_speeds[by]

    def _costs(self, metric: Metric) -> Any:
        by, top_speed, default_speed = metric
        costs = self._lengths.copy()
        if by != "length":
            posted = self._posted_speeds(by)
            speeds = np.where(posted == np.inf, default_speed, np.minimum(posted, top_speed))
            np.divide(costs, speeds, out=costs, where=(costs > 0) & (costs < np.inf))
        return csr_array((costs, self._heads, self._first_arcs), shape=(len(self._vertices),) * 2)

    def _prepare(self, metric: Metric) -> Weighting | None:
        if (weighting := self._outdated.pop(metric, None)) is not None:
            weighting.update(self._costs(metric))
        elif (hierarchy := self._hierarchy_if_due()) is not None and self._make_room_for(metric):
            weighting = Weighting(hierarchy, self._costs(metric))
        else:
            return None
        self._weightings[metric] = weighting
        return weighting

    def _hierarchy_if_due(self) -> CCH | None:
        self._searches_before_building -= 1
        if self._may_build and self._searches_before_building < 0:
            self._may_build = False
            self._hierarchy = build_hierarchy(self._costs(BY_LENGTH), [vertex.point for vertex in self._vertices])
        return self._hierarchy

    def _make_room_for(self, metric: Metric) -> bool:
        """Once all places are taken, a metric must be asked for often to displace the oldest."""
        if len(self._weightings) + len(self._outdated) < MOST_WEIGHTINGS:
            return True
        self._searches[metric] = self._searches.get(metric, 0) + 1
        is_due = self._searches[metric] >= _SEARCHES_PER_WEIGHTING
        if is_due or len(self._searches) > _MOST_METRICS_COUNTED:
            self._searches.clear()
        if is_due:
            held = self._outdated or self._weightings
            del held[next(iter(held))]
        return is_due

    def _search(self, source: int, target: int, metric: Metric) -> list[int] | None:
        self._searches_before_notice -= 1
        if self._searches_before_notice == 0 and not has_extra("routing"):
            notice = f"Routes on this map are far faster with the extra 'routing'. {how_to_install('routing')}"
            warnings.warn(notice, stacklevel=1)
        costs, previous = dijkstra(self._costs(metric), indices=source, return_predecessors=True)
        if costs[target] == np.inf:
            return None
        path = [target]
        while path[-1] != source:
            path.append(previous.item(path[-1]))
        return path[::-1]
