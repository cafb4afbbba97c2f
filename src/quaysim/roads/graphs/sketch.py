"""Places on paper for the nodes of a graph that has no coordinates."""

from collections.abc import Hashable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from quaysim.roads.graphs.graph import Graph
from quaysim.scene.live import XY

_LANDMARKS = 50
_ROUNDS = 60


def sketch(graph: Graph) -> dict[Hashable, XY]:
    """Each node lies about as far from a few landmarks as it is by road."""
    row = {vertex: index for index, vertex in enumerate(graph.vertices)}
    ends = [row[edge.start] for edge in graph.edges], [row[edge.end] for edge in graph.edges]
    roads = coo_array(([edge.length for edge in graph.edges], ends), shape=(len(row), len(row)), dtype=float)
    rng = np.random.default_rng(0)
    landmarks = rng.permutation(len(row))[:_LANDMARKS]
    apart = dijkstra(roads.tocsr(), directed=False, indices=landmarks).T
    widest = apart[np.isfinite(apart)].max() or 1.0
    apart = np.minimum(apart / widest, 1.0)

    # Classical scaling gives the outline. A little noise lets nodes that it cannot tell apart move away.
    squares = apart**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    axes = centred @ np.linalg.svd(centred, full_matrices=False).Vh[:2].T
    places = axes[:, 0] + 1j * axes[:, -1]
    places = places / (2 * np.abs(places).max() or 1.0) + 1e-3 * np.exp(2j * np.pi * rng.random(len(row)))
    for _ in range(_ROUNDS):
        away = places[:, None] - places[landmarks]
        places = (places[landmarks] + apart * away / np.maximum(np.abs(away), 1e-12)).mean(axis=1)
    return {vertex.id: (place.real, place.imag) for vertex, place in zip(row, places.tolist(), strict=True)}
