"""A model's description drawn as SVG, which assets/diagram.css styles."""

import math
import re
from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

from rich.cells import cell_len

from quaysim.report import ASSETS
from quaysim.report.diagram.folding import DiagramBox, Folds, Wire
from quaysim.report.diagram.geometry import Bounds
from quaysim.report.diagram.placement import FRAME_TITLE, place_boxes, wind
from quaysim.report.text.spelling import html_text, shortened
from quaysim.scene.description import Description
from quaysim.scene.live import XY
from quaysim.stats.traits import Trait

_LONGEST_LABEL = 34
# Text is not measured, as the reader's font is not known. These are generous for the usual ones.
_LABEL_LETTER, _CAPTION_LETTER = 7.5, 6.2
_WIDE_LETTER = re.compile(r"[A-Zmw<>=+%&@#…]")
_TEXT_START, _TEXT_END = 34, 12
_CARD, _PILL = (176, 44), (64, 26)
_ARROW_HALF_WIDTH = 3.6
# Each is drawn in a square of 16. A kind that is not here borrows one by its traits, or gets a plain one.
_ICONS = {
    "arrivals": "M1 8h10M7 4l4 4-4 4M14 2v12",
    "queue": "M1 3h14v10H1M11.5 3v10M8 3v10M4.5 3v10",
    "service": "M8 1.500a6.5 6.5 0 1 0 .01 0M6.5 5.500v5l4-2.500z",
    "delay": "M8 1.500a6.5 6.5 0 1 0 .01 0M8 4.500V8l2.5 1.5",
    "sink": "M3 15V2h10l-2.5 3.500L13 9H3",
    "subnetwork": "M1.5 2.500h13v11h-13zM4.5 6.500h2.500v3H4.500zM9 6.500h2.500v3H9z",
    "fork": "M1 8h5l5-5h4M6 8h9M6 8l5 5h4",
    "join": "M15 8h-5L5 3H1M10 8H1M10 8l-5 5H1",
    "gate": "M2.5 14V4M2.5 7l12-4M1 14h3M13.5 14V9",
    "batch": "M2 9h5v5H2zM9 9h5v5H9zM5.5 2h5v5h-5z",
    "pool": "M8 1.5a2.5 2.5 0 1 0 .01 0M3.8 9a2.5 2.5 0 1 0 .01 0M12.2 9a2.5 2.5 0 1 0 .01 0",
    "level": "M3 1.5v13h10v-13M3 8c3-3 7 3 10 0",
    **dict.fromkeys(("fleet", "transport", "drive"), "M1 11V3h9v8zM10 6h3l2 3v2h-5M3 13.5h2M11 13.5h2"),
    "dead end": "M1 8h11M12 2v12",
}
_ICON_OF_TRAIT = {
    Trait.WAITS: "queue",
    Trait.MOVES: "fleet",
    Trait.SERVES: "service",
    Trait.DELAYS: "delay",
    Trait.STORES: "level",
    Trait.SHARED: "pool",
    Trait.ENDS: "sink",
}
_PLAIN_ICON = "M8 1.500l6 3.200v6.600l-6 3.2-6-3.200V4.700z"


class Caption(NamedTuple):
    """What a box says under its label."""

    text: str = ""
    fill: float | None = None
    """How much of its bar is filled, from 0 to 1, or None for no bar."""
    badge: str = ""
    """A word that singles it out."""


class Diagram(NamedTuple):
    svg: str
    boxes: list[DiagramBox]
    wires: list[Wire]
    folded: frozenset[str]
    width: float
    height: float


def _kind_of(box: DiagramBox) -> Caption:
    return Caption(box.kind)


def draw(
    description: Description,
    folded: Set[str] | None = None,
    caption: Callable[[DiagramBox], Caption] = _kind_of,
    room: XY = (1000, 700),
    most: int = 150,
    focus: str = "",
    is_wound: bool = False,
) -> Diagram:
    """Lay the model out to suit a room of so many pixels. `folded` holds boxes' folds, and None picks the usual ones.

    More than `most` boxes could not be read, so then only the stretch round the part `focus` is drawn.
    `is_wound` asks for columns, which a diagram with an unfolded subnetwork cannot have.
    """
    folds = Folds(description)
    folded = folds.usual() if folded is None else frozenset(folded)
    boxes, wires = folds.arrange(folded, most, focus)
    if not boxes:
        return Diagram("", [], [], folded, 0, 0)
    captions = {box.id: caption(box) for box in boxes}
    lay_out = wind if is_wound and not any(box.is_frame for box in boxes) else place_boxes
    layout = lay_out(boxes, wires, {box.id: _size(box, captions[box.id]) for box in boxes}, room)
    width, height = math.ceil(layout.width), math.ceil(layout.height)
    drawn = {box.id: "".join(_box(box, layout.boxes[box.id], captions[box.id])) for box in boxes}
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="diagram" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" role="group" aria-label="Diagram of the model">',
        *(drawn[box.id] for box in boxes if box.is_frame),
        *(_wire(wire, layout.curves[wire.id]) for wire in wires),
        *(drawn[box.id] for box in boxes if not box.is_frame),
        "</svg>",
    ]
    return Diagram("\n".join(svg), boxes, wires, folded, width, height)


def draw_for_a_page(
    description: Description, caption: Callable[[DiagramBox], Caption] = _kind_of, focus: str = "", height: int = 650
) -> Diagram:
    """With no more boxes than suit a page on which nothing unfolds."""
    return draw(description, None, caption, (1000, height), 60, focus)


def standalone_svg(description: Description) -> str:
    """The diagram with its style inside, for a notebook or a file."""
    opening, rest = draw_for_a_page(description).svg.split("\n", 1)
    return f"{opening}<style>{(ASSETS / 'diagram.css').read_text(encoding='utf-8')}</style>{rest}"


def _is_pill(box: DiagramBox) -> bool:
    return bool(box.traits & (Trait.PASSES | Trait.CONNECTS))


def _icon(box: DiagramBox) -> str:
    borrowed = (_ICONS[name] for trait, name in _ICON_OF_TRAIT.items() if trait in box.traits)
    return _ICONS.get(box.kind) or next(borrowed, _PLAIN_ICON)


def _label_width(box: DiagramBox) -> float:
    label = shortened(box.label, _LONGEST_LABEL)
    return (cell_len(label) + 0.4 * len(_WIDE_LETTER.findall(label))) * _LABEL_LETTER


def _size(box: DiagramBox, caption: Caption) -> XY:
    label, figure = _label_width(box), cell_len(caption.text) * _CAPTION_LETTER
    if box.is_frame:
        return max(label, figure) + _TEXT_END, FRAME_TITLE
    least, height = _PILL if _is_pill(box) else _CARD
    return max(least, _TEXT_START + (label if _is_pill(box) else max(label, figure)) + _TEXT_END), height


def _box(box: DiagramBox, at: Bounds, caption: Caption) -> Iterator[str]:
    shape = "frame" if box.is_frame else "pill" if _is_pill(box) else "card"
    classes = ["box", shape, *["folded"] * box.is_folded, *["marked"] * bool(caption.badge)]
    fill = "" if caption.fill is None else f' style="--fill:{min(max(caption.fill, 0), 1):.3f}"'
    fold = f' data-fold="{html_text(box.fold)}"' if box.fold else ""
    yield (
        f'<g class="{" ".join(classes)}" data-box="{box.id}" data-kind="{html_text(box.kind)}"{fold}{fill}'
        f' transform="translate({at.x:.1f} {at.y:.1f})"><title>{html_text(box.label)} ({html_text(box.kind)})</title>'
    )
    size = f'width="{at.width:.1f}" height="{at.height:.1f}" rx="{at.height / 2 if shape == "pill" else 7:.0f}"'
    if box.is_folded or len(box.paths) > 1:
        yield f'<rect class="stack" x="4" y="4" {size}/>'
    yield f'<rect class="body" {size}/>'
    x = 10 if box.is_frame else _TEXT_START
    if not box.is_frame:
        yield f'<path class="icon" transform="translate(10 {at.height / 2 - 8:.0f})" d="{_icon(box)}"/>'
    yield f'<text class="label" x="{x}" y="17.5">{html_text(shortened(box.label, _LONGEST_LABEL))}</text>'
    if shape != "pill":
        yield f'<text class="figure" x="{x}" y="32">{html_text(caption.text)}</text>'
    if shape == "card":
        bar = f'x="{x}" y="37" width="{at.width - x - _TEXT_END:.1f}" height="3"'
        yield f'<rect class="track" {bar}/><rect class="meter" {bar}/>'
    if caption.badge:
        width = cell_len(caption.badge) * _CAPTION_LETTER + 10
        yield (
            f'<g class="badge" transform="translate({at.width - width - 4:.1f} -8)"><rect width="{width:.0f}"'
            f' height="14" rx="7"/><text x="{width / 2:.0f}" y="10.5">{html_text(caption.badge)}</text></g>'
        )
    yield "</g>"


def _wire(wire: Wire, points: Sequence[XY]) -> str:
    *curve, (tip_x, tip_y) = points
    x, y = curve[-1]
    scale = _ARROW_HALF_WIDTH / (math.hypot(tip_x - x, tip_y - y) or 1)
    across, down = (tip_y - y) * scale, (x - tip_x) * scale
    head = [(tip_x, tip_y), (x + across, y + down), (x - across, y - down)]
    link = wire.links[0]
    return (
        f'<g class="wire {html_text(link.kind)}{" side" * link.is_side}" data-wire="{wire.id}">'
        f'<path class="line" d="M{_spelled(curve[:1])}C{_spelled(curve[1:])}"/>'
        f'<path class="head" d="M{_spelled(head)}z"/></g>'
    )


def _spelled(points: Sequence[XY]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
