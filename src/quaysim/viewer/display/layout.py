"""The diagram, with what the page needs to bring it to life."""

from collections.abc import Set
from typing import Any

from quaysim.kernel.errors import InputError
from quaysim.report.diagram.folding import Folds
from quaysim.report.diagram.svg import Caption, Diagram, draw
from quaysim.scene.description import Description, Link
from quaysim.scene.live import XY

# A diagram shrinks no further than this, at which its 13 px text is 11 px. diagram.js has the same limit.
_SMALLEST_FIT = 0.85


def live_diagram(description: Description, folded: object, room: object) -> dict[str, Any]:
    match room:
        case [int(width), int(height)] if folded is None or isinstance(folded, list):
            folds = None if folded is None else set(map(str, folded))
            diagram = _most_readable(description, folds, (max(width, 1), max(height, 1)))
        case _:
            raise InputError("A diagram needs a room of two whole numbers, and a list of folds or null.")
    return {
        "svg": diagram.svg,
        "width": diagram.width,
        "height": diagram.height,
        "folded": sorted(diagram.folded),
        "boxes": {box.id: {"label": box.label, "kind": box.kind, "paths": box.paths} for box in diagram.boxes},
        "wires": {
            wire.id: [[link.source, link.target] for link in wire.links if _can_close(link)] for wire in diagram.wires
        },
    }


def _most_readable(description: Description, folds: Set[str] | None, room: XY) -> Diagram:
    """The first way to draw it that fits the room with text that can be read, or else the usual one."""
    overview = Folds(description).overview()
    ways = [(folds, False)]
    # Unfolded lanes must stay side by side.
    if folds is None or folds >= overview:
        ways += [(folds or overview, is_wound) for is_wound in (False, True)]
    tried = []
    for each, is_wound in ways:
        tried.append(diagram := draw(description, each, lambda _: Caption(), room, is_wound=is_wound))
        if _SMALLEST_FIT * diagram.width <= room[0] and _SMALLEST_FIT * diagram.height <= room[1]:
            return diagram
    return tried[0]


def _can_close(link: Link) -> bool:
    """Side items are meant to wait until they are wanted, and a part's `is_closed` is about its main input."""
    return link.carries_items and not (link.is_side and link.output == 0)
