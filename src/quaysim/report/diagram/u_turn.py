"""A tall diagram in two columns: down the first, and up the second. Graphviz has no such layout."""

from collections.abc import Iterable, Iterator, Sequence

from quaysim.report.diagram.folding import DiagramBox, Wire
from quaysim.report.diagram.geometry import MARGIN, Bounds, Placement
from quaysim.scene.live import XY

_GAP = 40
_DEPTH = 34
_ARROW = 7
# A folded box has another drawn behind it, which would hide the arrowhead.
_CLEARANCE = 4


def u_turns(tall: Placement, boxes: Sequence[DiagramBox], wires: Sequence[Wire]) -> Iterator[Placement]:
    """The diagram turned at each wire that is all that joins its upper part to its lower part."""
    heights = {name: [y for _, y in curve] for name, curve in tall.curves.items()}
    spans = [(min(each), max(each)) for each in heights.values()]
    for wire in wires:
        source, target = tall.boxes[wire.source.id], tall.boxes[wire.target.id]
        cut = (source.bottom + target.y) / 2
        if source.bottom >= target.y or sum(top <= cut <= bottom for top, bottom in spans) > 1:
            continue
        if not min(heights[wire.id]) <= cut <= max(heights[wire.id]):
            continue
        # The second column runs upwards, where a frame has no room for its title. So frames must start in the first.
        split = [
            box for box in boxes if tall.boxes[box.id].bottom > cut and (box.is_frame or tall.boxes[box.id].y < cut)
        ]
        if not split:
            yield _turned(tall, wire, cut, None)
        elif len(split) == 1 and _can_widen(split[0], wire, tall, boxes, wires):
            yield _turned(tall, wire, cut, split[0].id)


def _can_widen(
    frame: DiagramBox, turn: Wire, tall: Placement, boxes: Sequence[DiagramBox], wires: Sequence[Wire]
) -> bool:
    """Whether it can hold both columns without taking in anything else."""
    at = tall.boxes[frame.id]
    beside = [box for box in boxes if tall.boxes[box.id].bottom > at.y and tall.boxes[box.id].y < at.bottom]
    inside = all(box.is_within(frame) for box in (*beside, turn.source, turn.target))
    return inside and not any(frame is wire.source or frame is wire.target for wire in wires)


def _turned(tall: Placement, turn: Wire, cut: float, frame: str | None) -> Placement:
    boxes = {name: at for name, at in tall.boxes.items() if name != frame}
    curves = {name: curve for name, curve in tall.curves.items() if name != turn.id}
    points = _corners(boxes.values(), curves.values())
    shift = max(x for x, y in points if y < cut) + _GAP - min(x for x, y in points if y > cut)
    mirror = 2 * cut if frame is None else tall.boxes[frame].y + tall.boxes[frame].bottom
    for name, at in boxes.items():
        if at.y > cut:
            boxes[name] = at._replace(x=at.x + shift, y=mirror - at.bottom)
    curves = {name: [(x + shift, mirror - y) if y > cut else (x, y) for x, y in each] for name, each in curves.items()}
    floor = max(cut, mirror - cut) + _DEPTH / 2
    curves[turn.id] = _bend(boxes[turn.source.id], boxes[turn.target.id], floor)
    if frame is not None:
        at = tall.boxes[frame]
        boxes[frame] = at._replace(width=at.width + shift, height=floor + MARGIN - at.y)
    return _in_its_corner(boxes, curves)


def _bend(source: Bounds, target: Bounds, floor: float) -> list[XY]:
    """Down from the source, along the floor, and up into the target."""
    left, right, corner = source.x + source.width / 2, target.x + target.width / 2, _DEPTH / 2
    tip = target.bottom + _CLEARANCE
    down = [(left, source.bottom), (left, source.bottom), (left, floor - corner), (left, floor - corner)]
    along = [(left, floor), (left, floor), (left + corner, floor), *[(right - corner, floor)] * 3]
    up = [(right, floor), (right, floor), (right, floor - corner), *[(right, tip + _ARROW)] * 3]
    return [*down, *along, *up, (right, tip)]


def _corners(boxes: Iterable[Bounds], curves: Iterable[list[XY]]) -> list[XY]:
    of_boxes = [corner for at in boxes for corner in ((at.x, at.y), (at.right, at.bottom))]
    return [*of_boxes, *(point for curve in curves for point in curve)]


def _in_its_corner(boxes: dict[str, Bounds], curves: dict[str, list[XY]]) -> Placement:
    xs, ys = zip(*_corners(boxes.values(), curves.values()), strict=True)
    across, down = MARGIN - min(xs), MARGIN - min(ys)
    return Placement(
        max(xs) + across + MARGIN,
        max(ys) + down + MARGIN,
        {name: at._replace(x=at.x + across, y=at.y + down) for name, at in boxes.items()},
        {name: [(x + across, y + down) for x, y in curve] for name, curve in curves.items()},
    )
