"""The diagram, with what the page needs to bring it to life."""

from typing import Any

from quaysim.kernel.errors import InputError
from quaysim.report.diagram.svg import Caption, draw
from quaysim.scene.description import Description, Link


def live_diagram(description: Description, folded: object, room: object) -> dict[str, Any]:
    match room:
        case [int(width), int(height)] if folded is None or isinstance(folded, list):
            folds = None if folded is None else set(map(str, folded))
            diagram = draw(description, folds, lambda _: Caption(), (max(width, 1), max(height, 1)))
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


def _can_close(link: Link) -> bool:
    """Side items are meant to wait until they are wanted, and a part's `is_closed` is about its main input."""
    return link.kind != "uses" and not (link.is_side and link.output == 0)
