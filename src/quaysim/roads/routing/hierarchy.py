"""RoutingKit's customizable contraction hierarchies, kept exact although their weights are whole numbers."""

from __future__ import annotations

import math
import threading
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components, dijkstra

from quaysim.roads.motion.points import Point

if TYPE_CHECKING:
    from routingkit_cch import CCH, CCHMetricPartialUpdater, CCHQuery

# RoutingKit's weight for "no way". It adds two weights in 32 unsigned bits and keeps the sum only if it is less than
# one it has, so nothing wraps round: a route that would weigh this much is just not found.
_NO_WAY = 2**31 - 1
# The share of a path's weight that may be due to rounding.
_TOLERANCE = 1e-5
_MOST_PARTIAL_UPDATES = 200


def build_hierarchy(lengths: Any, points: list[Point | None]) -> CCH | None:
    """The hierarchy of a sparse matrix, or None if that is so unlike a road map that it would take too long."""
    import routingkit_cch

    count = len(points)
    hops = [_hops(lengths, _inland_node(lengths))]
    hops.append(_hops(lengths, int(hops[0].argmax())))
    # Road maps are nearly flat, so they are many hops across, and few nodes cut them in two.
    if count > 2000 and hops[1].max() < math.sqrt(count) / 4:
        return None
    located = [(point.x, point.y) for point in points if point is not None]
    if len(located) == count:
        places = np.array(located)
    else:
        # Hops from two outlying nodes serve as coordinates.
        places = np.column_stack([hops[1], _hops(lengths, int(np.minimum(*hops).argmax()))])
    # RoutingKit holds coordinates in single precision.
    places -= places.min(axis=0)
    places /= places.max() or 1.0
    tails = np.repeat(np.arange(count), np.diff(lengths.indptr)).tolist()
    heads = lengths.indices.tolist()
    order = routingkit_cch.compute_order_inertial(count, tails, heads, places[:, 1].tolist(), places[:, 0].tolist())
    return routingkit_cch.CCH(order, tails, heads, False)


class _Tools(threading.local):
    """RoutingKit's queries and updaters may only be used, and freed, by the thread that made them."""

    def __init__(self) -> None:
        # By the key of a weighting. Those of one that another thread has dropped stay until this thread ends.
        self.queries: dict[object, CCHQuery] = {}
        self.updaters: dict[object, CCHMetricPartialUpdater] = {}

    def drop(self, key: object) -> None:
        self.queries.pop(key, None)
        self.updaters.pop(key, None)


_tools = _Tools()


class Weighting:
    """A hierarchy with the costs of one metric."""

    def __init__(self, hierarchy: CCH, costs: Any) -> None:
        self._hierarchy = hierarchy
        self._scale = _scale(costs)
        self._weights, self._least_trusted = self._rounded(costs)
        self._make_metric()

    def path(self, source: int, target: int) -> list[int] | None:
        """The nodes of the cheapest path, or None if there is none or the whole numbers cannot vouch for it."""
        found = (_tools.queries.get(self._key) or self._make_query()).run(source, target)
        weight = found.distance
        return found.node_path if weight is not None and self._least_trusted <= weight < _NO_WAY else None

    def update(self, costs: Any) -> None:
        import routingkit_cch

        weights, self._least_trusted = self._rounded(costs)
        changed = np.flatnonzero(weights != self._weights)
        self._weights = weights
        # A metric cannot be changed while it has a query.
        if _tools.queries.pop(self._key, None) is not None:
            self._queries -= 1
        if self._queries > 0:
            _tools.drop(self._key)
            self._make_metric()
        elif len(changed) > _MOST_PARTIAL_UPDATES:
            self._metric.reset(weights.tolist())
        else:
            updater = _tools.updaters.get(self._key) or routingkit_cch.CCHMetricPartialUpdater(self._hierarchy)
            _tools.updaters[self._key] = updater
            updater.apply(self._metric, dict(zip(changed.tolist(), weights[changed].tolist(), strict=True)))

    def _make_metric(self) -> None:
        import routingkit_cch

        self._metric = routingkit_cch.CCHMetric(self._hierarchy, self._weights.tolist())
        self._key, self._queries = object(), 0
        weakref.finalize(self, _tools.drop, self._key)

    def _make_query(self) -> CCHQuery:
        import routingkit_cch

        query = _tools.queries[self._key] = routingkit_cch.CCHQuery(self._metric)
        self._queries += 1
        return query

    def _rounded(self, costs: Any) -> tuple[NDArray[np.int64], float]:
        """The weights, and the least weight of a path whose rounding is sure to be within twice the tolerance."""
        exact = np.minimum(costs.data, _NO_WAY / self._scale) * self._scale
        # With weights of zero, a path could go round a loop for nothing.
        weights = np.clip(np.rint(exact), 1, _NO_WAY)
        excess = np.maximum(np.abs(weights - exact) - _TOLERANCE * exact, 0).sum()
        return weights.astype(np.int64), float(excess) / _TOLERANCE


def _scale(costs: Any) -> float:
    """Weight per unit of cost: as much as lets nearly every route fit."""
    distances = dijkstra(costs, indices=_inland_node(costs))
    reach = float(np.quantile(distances[distances < np.inf], 0.99))
    most = _NO_WAY / (3 * reach) if 1e-200 < reach < 1e200 else 1.0
    # A round scale leaves costs with few decimals exact.
    power: float = 10.0 ** math.floor(math.log10(most))
    return max(most // power, 1) * power


def _inland_node(costs: Any) -> int:
    """A node of the largest part in which all nodes reach each other."""
    _, parts = connected_components(costs, connection="strong")
    return int((parts == np.bincount(parts).argmax()).argmax())


def _hops(costs: Any, source: int) -> NDArray[np.float64]:
    hops = dijkstra(costs, indices=source, directed=False, unweighted=True)
    return np.where(hops < np.inf, hops, 0.0)
