"""DOT maps: `p` is a node's position, and `d`, `s` and `ts` are an edge's length, limit and free-flow speed."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from quaysim.formats.maps.dot_syntax import plain_dot
from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.drafts import GraphDraft, Scales
from quaysim.roads.graphs.graph import Graph

_UNITS = ("distance_unit", "speed_unit")
# Graphviz takes an edge's "key" for its name.
_RESERVED = {"d", "s", "ts", "key"}
_STANDARD_ERROR = 2
# Graphviz reads at most 16,384 bytes of a text at once. It joins lines that end in a backslash.
_LONGEST_PIECE = 2_000


def parse(text: str, scales: Scales) -> GraphDraft:
    # PyGraphviz's own node and edge objects take several times as long as the calls that they wrap.
    from pygraphviz import graphviz

    source = _parsed(plain_dot(text))
    root = source.handle
    draft = GraphDraft(scales, *(_text(graphviz.agget(root, unit.encode())) or None for unit in _UNITS))
    nodes = list(_chain(graphviz.agfstnode, graphviz.agnxtnode, root))
    for node in nodes:
        name = _text(graphviz.agnameof(node))
        position = _text(graphviz.agget(node, b"p"))
        if position and position.count(",") != 1:
            raise ModelError(f'Node {name!r} needs a position like p="12.5,300", not {position!r}.')
        draft.add_node(name, *(position.split(",") if position else (None, None)))
    keys = [(_text(key), graphviz.agattr(root, graphviz.AGEDGE, key.encode(), None)) for key in source.edge_attr]
    is_directed = source.is_directed()
    for node in nodes:
        start = _text(graphviz.agnameof(node))
        for edge in _chain(graphviz.agfstout, graphviz.agnxtout, root, node):
            end = _text(graphviz.agnameof(graphviz.aghead(edge)))
            values = {key: _text(value) for key, symbol in keys if (value := graphviz.agxget(edge, symbol))}
            numbers = values.pop("d", None), values.pop("s", None), values.pop("ts", None)
            draft.add_edge(start, end, *numbers, values)
            if not is_directed:
                draft.add_edge(end, start, *numbers, dict(values))
    return draft


def text_of(graph: Graph) -> str:
    """Every name and value is quoted, so that Graphviz takes none for a keyword or for HTML."""
    lines = [f"{unit}={_quoted(getattr(graph, unit))}" for unit in _UNITS if getattr(graph, unit)]
    names: dict[str, object] = {}
    for vertex in graph.vertices:
        name, point = str(vertex.id), vertex.point
        if name in names:
            raise ModelError(f"Nodes {names[name]!r} and {vertex.id!r} would have the same name in a DOT file.")
        if name.startswith("%"):
            raise ModelError(f"Node {name!r} cannot be written, as Graphviz keeps names that begin with % for itself.")
        names[name] = vertex.id
        lines.append(_quoted(name) + ("" if point is None else f'[p="{point.x!r},{point.y!r}"]'))
    for edge in graph.edges:
        if taken := _RESERVED & edge.attributes.keys():
            raise ModelError(
                f"The edge from {edge.start.id!r} to {edge.end.id!r} has an attribute {min(taken)!r}, "
                "which means something else in a DOT file. Rename it."
            )
        numbers = {"d": edge.length, "s": edge.speed_limit, "ts": edge.free_flow_speed}
        values = [f'{key}="{number!r}"' for key, number in numbers.items() if number < math.inf]
        values += [f"{_quoted(key)}={_quoted(value)}" for key, value in edge.attributes.items()]
        lines.append(f"{_quoted(edge.start.id)} -> {_quoted(edge.end.id)}[{', '.join(values)}]")
    return "\n".join(["digraph map {", *lines, "}\n"])


def _quoted(value: object) -> str:
    text = str(value)
    if "\0" in text:
        raise ModelError(f"{text!r:.200} cannot be written, as a DOT file cannot hold a null character.")
    pieces = (text[first : first + _LONGEST_PIECE] for first in range(0, len(text), _LONGEST_PIECE))
    return '"' + "\\\n".join(piece.replace("\\", "\\\\").replace('"', '\\"') for piece in pieces) + '"'


def _text(value: bytes | str | None) -> str:
    # Graphviz undoes the escaping of quotes, but not that of backslashes.
    return (value.decode() if isinstance(value, bytes) else value or "").replace("\\\\", "\\")


def _parsed(text: str) -> Any:
    import pygraphviz

    source = pygraphviz.AGraph()
    is_read = False
    # Graphviz tells of a mistake, and of its line, only on the process's standard error.
    with tempfile.TemporaryFile() as complaints:
        original = os.dup(_STANDARD_ERROR)
        os.dup2(complaints.fileno(), _STANDARD_ERROR)
        try:
            with suppress(pygraphviz.DotError):
                source.from_string(text)
                is_read = True
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)
        complaints.seek(0)
        complaint = " ".join(complaints.read().decode(errors="replace").split())
    if not is_read or "syntax" in complaint:
        raise ModelError(f"This cannot be read as DOT. {complaint or 'It has no graph.'}")
    return source


def _chain(first: Callable[..., Any], following: Callable[..., Any], root: Any, *owner: Any) -> Iterator[Any]:
    """One of Graphviz's linked lists, whose end PyGraphviz marks with None or with StopIteration."""
    try:
        item = first(root, *owner)
        while item is not None:
            yield item
            item = following(root, item)
    except StopIteration:
        return
