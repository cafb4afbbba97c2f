"""A long diagram wound into columns, down one and up the next, so that all of it can be read at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from quaysim.report.diagram.folding import DiagramBox, Wire
from quaysim.scene.live import XY

_ACROSS, _DOWN = 40, 24


def in_columns(boxes: Sequence[DiagramBox], wires: Sequence[Wire], sizes: Mapping[str, XY], room: XY) -> dict[str, XY]:
    """The middle of each box, with y upwards as Graphviz has it."""
    order, height = _along_the_flow(boxes, wires), max(tall for _, tall in sizes.values()) + _DOWN

    def widths(rows: int) -> list[float]:
        return [max(sizes[name][0] for name in order[top : top + rows]) + _ACROSS for top in range(0, len(order), rows)]

    rows = max(range(1, len(order) + 1), key=lambda rows: min(room[0] / sum(widths(rows)), room[1] / height / rows))
    rights, places = list(accumulate(widths(rows), initial=0)), {}
    for number, name in enumerate(order):
        column, row = divmod(number, rows)
        places[name] = (rights[column] + rights[column + 1]) / 2, height * (row if column % 2 else rows - 1 - row)
    return places


def _along_the_flow(boxes: Sequence[DiagramBox], wires: Sequence[Wire]) -> list[str]:
    """Each box comes after all that feed it, unless they form a loop, and what a flow uses comes after that flow."""
    feeds: dict[str, list[str]] = defaultdict(list)
    uses: dict[str, list[str]] = defaultdict(list)
    for wire in wires:
        if not wire.links[0].carries_items:
            uses[wire.source.id].append(wire.target.id)
        elif not wire.links[0].is_side:
            feeds[wire.target.id].append(wire.source.id)
    used = {name for names in uses.values() for name in names}
    feeders = {name for names in feeds.values() for name in names}
    order: list[str] = []
    seen: set[str] = set()

    def add(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for feeder in feeds[name]:
                add(feeder)
            order.append(name)

    for box in sorted(boxes, key=lambda box: box.id in feeders or box.id in used):
        first = len(order)
        add(box.id)
        for name in [each for user in order[first:] for each in uses[user]]:
            add(name)
    return order
