"""Graphs from NetworkX, among them those of OSMnx."""

import warnings
from typing import Any

from quaysim.kernel.errors import ModelError, listing
from quaysim.roads.graphs import openstreetmap
from quaysim.roads.graphs.drafts import GraphDraft, Scales
from quaysim.roads.graphs.projections import in_metres, length_unit


def from_networkx(source: Any) -> GraphDraft:
    import networkx

    if not isinstance(source, networkx.Graph):
        raise ModelError(f"from_networkx needs a NetworkX graph, not {source!r}.")
    return draft_from_networkx(source, Scales())


def draft_from_networkx(source: Any, scales: Scales) -> GraphDraft:
    has_osm_ids = any("osmid" in values for *_, values in source.edges(data=True))
    is_osm = has_osm_ids or "crs" in source.graph
    places = {node: _place(node, values) for node, values in source.nodes(data=True)}
    draft = GraphDraft(scales, *((openstreetmap.DISTANCE_UNIT, openstreetmap.SPEED_UNIT) if is_osm else ()))
    if is_osm:
        metres, unit = in_metres(places, str(source.graph.get("crs", "")))
        places |= metres
        if unit != 1 and not has_osm_ids:  # OSMnx's lengths are in metres, whatever its coordinates are in
            draft.scales = Scales(length=length_unit(source.edges(data="length"), metres, unit))
    for node, (x, y) in places.items():
        draft.add_node(node, x, y)
    odd_tags: dict[str, None] = {}
    # A GraphML file's default values are not on its edges.
    defaults = source.graph.get("edge_default", {})
    for start, end, values in source.edges(data=True):
        attributes = defaults | values
        length = attributes.pop("length", attributes.get("weight"))
        limit = attributes.pop("speed_limit", None)
        free_flow_speed = attributes.pop("free_flow_speed", attributes.get("speed_kph") if is_osm else None)
        if is_osm and limit is None and "maxspeed" in attributes:
            limits = openstreetmap.speed_limits(attributes["maxspeed"])
            limit = min(filter(None, limits), default=None)
            if None in limits:
                odd_tags[str(attributes["maxspeed"])] = None
        draft.add_edge(start, end, length, limit, free_flow_speed, attributes)
        if not source.is_directed():
            draft.add_edge(end, start, length, limit, free_flow_speed, dict(attributes))
    if odd_tags:
        warnings.warn(
            f"The map has maxspeed tags that cannot be read: {listing(odd_tags)}. What is unclear in them sets no"
            " limit. Write them like '50' or '25 mph'.",
            stacklevel=4,
        )
    return draft


def _place(node: object, values: dict[str, Any]) -> tuple[Any, Any]:
    if "x" in values or "y" in values or "pos" not in values:
        return values.get("x"), values.get("y")
    try:
        x, y = values["pos"].split(",") if isinstance(values["pos"], str) else values["pos"]
    except (TypeError, ValueError):
        raise ModelError(f"Node {node!r} needs a pos of two coordinates, not {values['pos']!r}.") from None
    return x, y
