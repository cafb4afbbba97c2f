"""Which nodes of a graph reach each other, and how far each is from a few landmarks."""

import numpy as np

from quaysim.fleets.traffic.graph import LANDMARKS, OUT_OF_REACH
from quaysim.roads.motion.streets import Vertex


def survey_graph(
    vertices: list[Vertex], starts: list[int], ends: list[int], lengths: list[float]
) -> tuple[list[int], list[float]]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, dijkstra

    arcs = np.array(starts, dtype=np.int32), np.array(ends, dtype=np.int32)
    costs = csr_array((np.array(lengths), arcs), shape=(len(vertices),) * 2)
    _, regions = connected_components(costs, connection="strong")
    sizes = np.bincount(regions)
    landmarks = _landmarks(vertices, np.flatnonzero(regions == sizes.argmax()).tolist())
    distances = np.vstack([dijkstra(costs.T, indices=landmarks), dijkstra(costs, indices=landmarks)])
    regions = np.where(sizes[regions] > 1, regions, -1 - regions)
    return regions.tolist(), np.minimum(distances, OUT_OF_REACH).T.ravel().tolist()


def _landmarks(vertices: list[Vertex], candidates: list[int]) -> list[int]:
    """The corners of the map, from which the distances on an open grid follow exactly."""
    points = [point for index in candidates if (point := vertices[index].point) is not None]
    if len(points) < len(candidates):
        return [candidates[len(candidates) * i // LANDMARKS] for i in range(LANDMARKS)]
    x, y = np.array([(point.x, point.y) for point in points]).T
    return [candidates[slant.argmax()] for slant in (x + y, x - y, y - x, -x - y)]
