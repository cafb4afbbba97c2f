"""Where the boxes and wires of a diagram go. Graphviz is given only sizes, so no label can mean anything to it."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from quaysim.report.diagram.columns import in_columns
from quaysim.report.diagram.folding import DiagramBox, Wire
from quaysim.report.diagram.geometry import MARGIN, Bounds, Placement
from quaysim.report.diagram.u_turn import u_turns
from quaysim.scene.live import XY

FRAME_TITLE = 38
_WORTH_A_TURN, _AS_GOOD_AS_FITS = 1.15, 0.9
_POINTS_PER_INCH = 72
# Graphviz keeps its state in globals.
_ONE_AT_A_TIME = threading.Lock()


def place_boxes(boxes: Sequence[DiagramBox], wires: Sequence[Wire], sizes: Mapping[str, XY], room: XY) -> Placement:
    """From left to right, from top to bottom, or down and up again: whichever has to shrink least to fit the room."""

    def scale(option: Placement) -> float:
        return min(room[0] / option.width, room[1] / option.height, 1)

    with _ONE_AT_A_TIME:
        wide, tall = (_lay_out(boxes, wires, sizes, direction) for direction in ("LR", "TB"))
    straight = max(wide, tall, key=scale)
    if _WORTH_A_TURN * scale(straight) > 1:
        return straight
    turned = min(u_turns(tall, boxes, wires), key=lambda option: (-scale(option), option.height), default=straight)
    return turned if scale(turned) >= max(_WORTH_A_TURN * scale(straight), _AS_GOOD_AS_FITS) else straight


def wind(boxes: Sequence[DiagramBox], wires: Sequence[Wire], sizes: Mapping[str, XY], room: XY) -> Placement:
    """In columns, for boxes without frames. Graphviz only leads the wires round them."""
    import pygraphviz

    with _ONE_AT_A_TIME:
        graph = pygraphviz.AGraph(directed=True, strict=False, splines=True, esep="+4")
        for name, (x, y) in in_columns(boxes, wires, sizes, room).items():
            _add_node(graph, name, sizes[name], pos=f"{x},{y}")
        edges = {wire.id: _add_edge(graph, wire, boxes) for wire in wires}
        graph.layout("nop")
        return _read(graph, {}, edges, boxes, sizes)


def _lay_out(boxes: Sequence[DiagramBox], wires: Sequence[Wire], sizes: Mapping[str, XY], direction: str) -> Placement:
    import pygraphviz

    graph = pygraphviz.AGraph(
        directed=True, strict=False, rankdir=direction, nodesep=0.25, nslimit=5, mclimit=0.5, compound=True
    )
    graph.graph_attr["ranksep"] = 0.42 if direction == "LR" else 0.3
    frames: dict[str, Any] = {}
    for box in boxes:
        parent = frames[box.frame.id] if box.frame else graph
        width, height = sizes[box.id]
        if box.is_frame:
            # A wire from above comes in at the middle, so the title must fit in the left half.
            width *= 2 if direction == "TB" else 1
            spacer = f'<<table border="0"><tr><td width="{width:.0f}" height="{FRAME_TITLE - 16}"></td></tr></table>>'
            frames[box.id] = parent.add_subgraph(name=f"cluster_{box.id}", label=spacer, labeljust="l", margin=12)
        else:
            _add_node(parent, box.id, (width, height))
    cards = [box for box in boxes if not box.is_frame]
    edges = {wire.id: _add_edge(graph, wire, cards) for wire in wires}
    _keep_lanes_in_order(graph, cards, wires, frames)
    graph.layout("dot")
    return _read(graph, frames, edges, boxes, sizes)


def _add_node(graph: Any, name: str, size: XY, **attributes: str) -> None:
    width, height = (points / _POINTS_PER_INCH for points in size)
    graph.add_node(name, label="", shape="box", fixedsize=True, width=width, height=height, **attributes)


def _keep_lanes_in_order(
    graph: Any, cards: Sequence[DiagramBox], wires: Sequence[Wire], frames: Mapping[str, Any]
) -> None:
    """Unseen wires lead from the first box of each lane to that of the next, which stands beside it."""
    inner = {wire.target.id for wire in wires if wire.source.fold == wire.target.fold}
    starts: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for card in cards:
        if card.fold.startswith("lanes:") and not card.is_folded and card.id not in inner:
            starts[card.fold, card.kind, card.frame.id if card.frame else ""].append(card.id)
    for (_, _, frame), names in starts.items():
        row = frames.get(frame, graph).add_subgraph(names, rank="same")
        for one, other in pairwise(names):
            row.add_edge(one, other, style="invis")


def _add_edge(graph: Any, wire: Wire, cards: Sequence[DiagramBox]) -> Any:
    """Graphviz joins only nodes, so a wire to or from a frame aims at a card in it, and is cut off at the border."""
    source, target, link = wire.source, wire.target, wire.links[0]
    tail = next(card for card in reversed(cards) if card.is_within(source)) if source.is_frame else source
    head = next(card for card in cards if card.is_within(target)) if target.is_frame else target
    cuts = {end: f"cluster_{box.id}" for end, box in (("ltail", source), ("lhead", target)) if box.is_frame}
    weight = 1 if not link.carries_items or link.is_side else 8
    graph.add_edge(tail.id, head.id, key=wire.id, weight=weight, arrowsize=0.7, **cuts)
    return graph.get_edge(tail.id, head.id, wire.id)


def _read(
    graph: Any,
    frames: Mapping[str, Any],
    edges: Mapping[str, Any],
    boxes: Sequence[DiagramBox],
    sizes: Mapping[str, XY],
) -> Placement:
    left, bottom, right, top = _numbers(graph.graph_attr["bb"])

    def on_page(x: float, y: float) -> XY:
        return x - left + MARGIN, top - y + MARGIN

    places = {}
    for box in boxes:
        if box.is_frame:
            x0, y0, x1, y1 = _numbers(frames[box.id].graph_attr["bb"])
            places[box.id] = Bounds(*on_page(x0, y1), x1 - x0, y1 - y0)
        else:
            (x, y), (width, height) = on_page(*_numbers(graph.get_node(box.id).attr["pos"])), sizes[box.id]
            places[box.id] = Bounds(x - width / 2, y - height / 2, width, height)
    curves = {}
    for name, edge in edges.items():
        tip, *points = edge.attr["pos"].removeprefix("e,").split()
        curves[name] = [on_page(*_numbers(point)) for point in (*points, tip)]
    return Placement(right - left + 2 * MARGIN, top - bottom + 2 * MARGIN, places, curves)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]
