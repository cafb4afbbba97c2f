"""Reads and writes maps."""

from quaysim.formats.maps import dot, graphml, movingai
from quaysim.formats.output import FilePath, as_path, write_file
from quaysim.formats.reading import decode, read_file
from quaysim.kernel.checks import check_kind, check_option
from quaysim.kernel.errors import InputError, ModelError
from quaysim.roads.graphs.drafts import Scales
from quaysim.roads.graphs.graph import Graph, finish
from quaysim.roads.graphs.roadway import positive

_FORMATS = {".dot": "dot", ".gv": "dot", ".graphml": "graphml", ".xml": "graphml", ".map": "movingai"}


def read_graph(
    path: FilePath,
    *,
    length_scale: float = 1.0,
    position_scale: float = 1.0,
    speed_scale: float = 1.0,
    distance_unit: str | None = None,
    speed_unit: str | None = None,
    diagonal: bool = False,
    cell_size: float = 1.0,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Graph:
    """Read a DOT file, a GraphML file such as OSMnx writes, or a MovingAI grid.

    The scales multiply the lengths, coordinates and speeds of a file that declares no units. `distance_unit` and
    `speed_unit` say what the graph is in after that; a file that declares its own is converted to them.
    `diagonal` and `cell_size` are for grids. `format` ("dot", "graphml" or "movingai") overrides the file's suffix.
    GraphML names its own encoding.
    """
    path = as_path(path)
    scales = Scales(
        positive("length_scale", length_scale),
        positive("position_scale", position_scale),
        positive("speed_scale", speed_scale),
    )
    format = format or _FORMATS.get(path.suffix.lower())
    if format is None:
        raise InputError(f"The kind of map cannot be told from {path}. Pass format='dot', 'graphml' or 'movingai'.")
    check_option("format", format, dict.fromkeys(_FORMATS.values()))
    if format == "movingai" and scales != Scales():
        raise ModelError("A grid has no lengths, coordinates or speeds to scale. Pass cell_size= instead.")
    if format != "movingai" and (diagonal or cell_size != 1):
        raise ModelError(f"diagonal= and cell_size= are for grids, and {path} is not one.")
    content = read_file(path)
    try:
        if format == "graphml":
            graph = finish(graphml.parse(content, scales), distance_unit, speed_unit)
        elif format == "dot":
            graph = finish(dot.parse(decode(path, content, encoding), scales), distance_unit, speed_unit)
        else:
            graph = movingai.parse(decode(path, content, encoding), cell_size, diagonal, distance_unit, speed_unit)
    except ModelError as error:
        raise InputError(f"{path}: {error}") from None
    if not graph.vertices:
        raise InputError(f"{path} has no nodes.")
    return graph


def write_dot(graph: Graph, path: FilePath) -> None:
    """Write a DOT file from which `read_graph` gives the same graph, with ids and attributes as text."""
    check_kind("write_dot's first argument", graph, Graph, "a qs.Graph")
    write_file(path, dot.text_of(graph).encode(), overwrite=True)
