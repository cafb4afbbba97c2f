"""Graphs from NetworkX, among them those of OSMnx."""

import re
from typing import Any

from quaysim.kernel.errors import ModelError, located
from quaysim.roads.graphs import openstreetmap
from quaysim.roads.graphs.drafts import Draft, Scales

_IN_DEGREES = re.compile(r"\b(4326|longlat|latlong|crs84)\b", re.IGNORECASE)


def from_networkx(source: Any) -> Draft:
    import networkx

    if not isinstance(source, networkx.Graph):
        raise ModelError(f"from_networkx needs a NetworkX graph, not {source!r}.")
    return draft_of(source, Scales())


def draft_of(source: Any, scales: Scales) -> Draft:
    is_osm = "crs" in source.graph or any("osmid" in values for *_, values in source.edges(data=True))
    draft = Draft(scales, *((openstreetmap.DISTANCE_UNIT, openstreetmap.SPEED_UNIT) if is_osm else ()))
    places = {node: _place(node, values) for node, values in source.nodes(data=True)}
    if is_osm:
        places |= _in_metres(places, str(source.graph.get("crs", "")))
    for node, (x, y) in places.items():
        draft.add_node(node, x, y)
    # A GraphML file's default values are not on its edges.
    defaults = source.graph.get("edge_default", {})
    for start, end, values in source.edges(data=True):
        attributes = defaults | values
        length = attributes.pop("length", attributes.get("weight"))
        limit = attributes.pop("speed_limit", None)
        free_flow_speed = attributes.pop("free_flow_speed", attributes.get("speed_kph") if is_osm else None)
        if is_osm and limit is None and "maxspeed" in attributes:
            with located(f"The edge from {start!r} to {end!r}"):
                limit = openstreetmap.speed_limit(attributes["maxspeed"])
        draft.add_edge(start, end, length, limit, free_flow_speed, attributes)
        if not source.is_directed():
            draft.add_edge(end, start, length, limit, free_flow_speed, dict(attributes))
    return draft


def _place(node: object, values: dict[str, Any]) -> tuple[Any, Any]:
    if "x" in values or "y" in values or "pos" not in values:
        return values.get("x"), values.get("y")
    try:
        x, y = values["pos"].split(",") if isinstance(values["pos"], str) else values["pos"]
    except (TypeError, ValueError):
        raise ModelError(f"Node {node!r} needs a pos of two coordinates, not {values['pos']!r}.") from None
    return x, y


def _in_metres(places: dict[object, tuple[Any, Any]], crs: str) -> dict[object, tuple[float, float]]:
    """The places that are in degrees, projected. There are none if the map is projected already."""
    degrees = {}
    for node, (x, y) in places.items():
        try:
            longitude, latitude = float(x), float(y)
        except (TypeError, ValueError):
            continue
        if not (abs(longitude) <= 180 and abs(latitude) <= 90):
            if _IN_DEGREES.search(crs):
                raise ModelError(f"Node {node!r} needs a longitude as x and a latitude as y, not {x!r} and {y!r}.")
            return {}
        degrees[node] = longitude, latitude
    return dict(zip(degrees, openstreetmap.projected(list(degrees.values())), strict=True)) if degrees else {}
