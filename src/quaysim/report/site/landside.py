"""Areas, quays, cranes, blocks, stockpiles and chargers as glyphs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from quaysim.report.site.glyphs import (
    Glyph,
    Label,
    Pose,
    Stroke,
    bounds,
    circle,
    line,
    polygon,
    rectangle,
    rungs,
    share,
)
from quaysim.report.site.layout import (
    APRON,
    CHARGER_SIDE,
    MOST_CHARGERS_DRAWN,
    STOCKPILE_RADIUS,
    OnLand,
    outline_of,
    size_of,
)
from quaysim.report.text.spelling import count, with_unit
from quaysim.scene.live import XY, Details
from quaysim.scene.marks import BlockMark, ChargerMark, CraneMark, QuayMark, SiteArea, StockpileMark

_BELOW, _SECOND_LINE_BELOW = (0.0, -1.0), (0.0, -2.2)
_ROOM_FOR_A_LABEL = 180


def with_facts(details: Details, state: str, **facts: str) -> Details:
    """What the mark itself shows, as far as its details do not say it."""
    known = {name: text for name, text in facts.items() if text}
    return details._replace(state=details.state or state, facts={**known, **details.facts})


def area_glyph(area: SiteArea, number: int) -> Glyph:
    outline = polygon(outline_of(area))
    left, bottom, right, top = bounds(area.points)
    strokes = [Stroke(outline, area.ground, opacity=0.75 if area.ground == "area" else 1)]
    if area.ground not in ("water", "land"):
        strokes.append(Stroke(outline, "line", 1, is_dashed=area.ground != "building"))
    middle = (left + right) / 2, (bottom + top) / 2
    is_on_top = len(area.points) == 2 and area.ground in ("area", "anchorage")
    at, side = ((middle[0], top), _BELOW) if is_on_top else (middle, (0.0, 0.0))
    labels = [Label([area.label], at, 1.5 * (right - left), side, is_minor=True)]
    return Glyph(f"area {number}", Pose(), strokes, labels, area.label)


def quay_glyph(quay: QuayMark, pose: Pose, has_cranes: bool, has_roads: bool) -> Glyph:
    step = 100 * math.ceil(quay.length / 3_000)
    strokes = [
        Stroke(rectangle(0, -APRON, quay.length, 0), "apron"),
        Stroke(rungs(0, step, int(quay.length // step) + 1, -6, 0), "line", 1),
        Stroke(line([(0, 0), (quay.length, 0)]), "edge", 2.5),
    ]
    if has_cranes:
        strokes += [Stroke(line([(0, v), (quay.length, v)]), "line", 0.6) for v in (-8, -30)]
    depths = ", ".join(f"{count(depth)} m from {count(metre)} m" for metre, depth in quay.depths.items())
    length = f"{count(quay.length)} m"
    # Where vehicles drive behind it, its name stands in the water off its end.
    at, side = ((quay.length, 14), (1, 0)) if has_roads else ((quay.length / 2, -APRON), (0, -1))
    towards = Pose(angle=pose.angle).point(*side)
    label = Label([f"{quay.path}, {length}", quay.path], pose.point(*at), quay.length, towards)
    details = with_facts(quay.details, "", length=length, depth=depths)
    return Glyph(f"quay {quay.path}", pose, strokes, [label], quay.path, details, quay.path)


def quay_cranes(
    cranes: Sequence[CraneMark], quay: QuayMark, pose: Pose, berths: Mapping[Hashable, XY]
) -> Iterator[Glyph]:
    """`berths` has the first and the last metre of each ship."""
    at_ship: dict[Hashable, list[int]] = defaultdict(list)
    known = {-1: 0.0, len(cranes): quay.length}
    for index, crane in enumerate(cranes):
        if crane.position is not None:
            known[index] = crane.position
        elif crane.ship in berths:
            at_ship[crane.ship].append(index)
    for ship, indices in at_ship.items():
        first, last = berths[ship]
        known |= {index: first + (last - first) * (rank + 1) / (len(indices) + 1) for rank, index in enumerate(indices)}
    for crane, metre in zip(cranes, _spread(known, len(cranes)), strict=True):
        # A boom is lowered only over a ship that it works on.
        reach = 46 if crane.state in ("working", "waiting") else 6
        strokes = [
            Stroke(_quay_crane(reach), crane.state),
            Stroke(rectangle(-4.5, -25, 4.5, -13), "apron"),
        ]
        yield _crane(crane, pose.moved(metre, 0), strokes)


def block_cranes(cranes: Sequence[CraneMark], block: BlockMark, pose: Pose) -> Iterator[Glyph]:
    length, breadth = size_of(block)
    known = {index: share(crane.position) for index, crane in enumerate(cranes) if crane.position is not None}
    for crane, along in zip(cranes, _spread({-1: 0.0, len(cranes): 1.0} | known, len(cranes)), strict=True):
        strokes = [Stroke(rectangle(-3.5, -breadth / 2 - 4, 3.5, breadth / 2 + 4), crane.state)]
        yield _crane(crane, pose.moved((along - 0.5) * length, 0), strokes)


@cache
def _quay_crane(reach: float) -> str:
    half = [(2.5, reach), (2.5, -5), (9, -5), (9, -33), (2.5, -33), (2.5, -42)]
    return polygon([*half, *((-u, v) for u, v in half[::-1])])


def _spread(known: Mapping[int, float], number: int) -> list[float]:
    """Cranes whose place is not known stand evenly between their neighbours."""
    indices = sorted(known)
    return [float(place) for place in np.interp(range(number), indices, [known[index] for index in indices])]


def _crane(crane: CraneMark, pose: Pose, strokes: list[Stroke]) -> Glyph:
    details, legend = with_facts(crane.details, crane.state), ("Cranes", crane.state, crane.state)
    return Glyph(f"crane {crane.on} {crane.name}", pose, strokes, (), crane.name, details, crane.path, legend, True)


def land_glyphs(placed: Sequence[tuple[OnLand, Pose]], stretch: float) -> Iterator[Glyph]:
    """Of the marks of one part that stand close together, such as a row of chargers, only the first is labelled."""
    labelled: dict[str, list[XY]] = defaultdict(list)
    for number, (mark, pose) in enumerate(placed):
        glyph, others = _land_glyph(mark, pose, stretch), labelled[mark.path]
        is_crowded = any(math.dist(other, (pose.x, pose.y)) < _ROOM_FOR_A_LABEL * stretch for other in others)
        if others:
            glyph = glyph._replace(key=f"{glyph.key} {number}", labels=() if is_crowded else glyph.labels)
        if not is_crowded:
            others.append((pose.x, pose.y))
        yield glyph


def _land_glyph(mark: OnLand, pose: Pose, stretch: float) -> Glyph:
    length, breadth = size_of(mark)
    if isinstance(mark, BlockMark):
        strokes, state, brief = _block(mark, length, breadth)
    elif isinstance(mark, StockpileMark):
        strokes, state, brief = _stockpile(mark)
    else:
        strokes, state, brief = _chargers(mark, length)
    left, bottom, right, top = bounds(pose.point(u * length / 2, v * breadth / 2) for u in (-1, 1) for v in (-1, 1))
    name = mark.path.rpartition("/")[2]
    # Blocks that stand side by side have little more room than their own width.
    room = right - left + 15 if isinstance(mark, BlockMark) else _ROOM_FOR_A_LABEL * stretch
    names, at = [name, name.rpartition(" ")[2]], (pose.x, bottom)
    if top - bottom > 2 * (right - left):
        labels = [Label(names, at, room, _BELOW), Label([brief], at, room, _SECOND_LINE_BELOW, is_minor=True)]
    else:
        labels = [Label([f"{name} · {brief}", *names], at, room, _BELOW)]
    return Glyph(f"land {mark.path}", pose, strokes, labels, mark.path, with_facts(mark.details, state), mark.path)


def _held(amount: float, capacity: float | None, unit: str) -> str:
    return with_unit(count(amount) + ("" if capacity is None else f" of {count(capacity)}"), unit)


def _block(block: BlockMark, length: float, breadth: float) -> tuple[list[Stroke], str, str]:
    full = share(block.amount, block.capacity)
    outline = rectangle(-length / 2, -breadth / 2, length / 2, breadth / 2)
    # A line after every second bay, where a 40-foot box ends.
    step = 2 * length / block.bays
    bays = rungs(step - length / 2, step, min(int(block.bays - 1) // 2, 200), -breadth / 2, breadth / 2)
    strokes = [
        Stroke(outline, "empty"),
        Stroke(outline, "full", opacity=round(full, 2)),
        Stroke(bays, "empty", 0.6, 0.6),
        Stroke(outline, "line", 1),
    ]
    return strokes, f"{full:.0%} full: {_held(block.amount, block.capacity, block.unit)}", f"{full:.0%}"


def _stockpile(pile: StockpileMark) -> tuple[list[Stroke], str, str]:
    full = 0.6 * (pile.amount > 0) if pile.capacity is None else share(pile.amount, pile.capacity)
    heap = STOCKPILE_RADIUS * math.sqrt(full)
    strokes = [
        Stroke(circle(STOCKPILE_RADIUS), "empty"),
        Stroke(circle(heap), "bulk"),
        *(Stroke(circle(heap * part), "empty", opacity=0.16) for part in (0.66, 0.33)),
        Stroke(circle(STOCKPILE_RADIUS), "line", 1),
    ]
    return strokes, _held(pile.amount, pile.capacity, pile.unit), _held(round(pile.amount), None, pile.unit)


def _chargers(chargers: ChargerMark, length: float) -> tuple[list[Stroke], str, str]:
    half = CHARGER_SIDE / 2
    drawn = min(int(chargers.size), MOST_CHARGERS_DRAWN)
    lit = math.ceil(drawn * share(chargers.in_use, chargers.size))
    strokes = [Stroke(rectangle(-length / 2 - 1, -half - 1, length / 2 + 1, half + 1), "edge")]
    for index in range(drawn):
        left = index * CHARGER_SIDE - length / 2
        bay = rectangle(left + 0.7, 0.7 - half, left + CHARGER_SIDE - 0.7, half - 0.7)
        strokes.append(Stroke(bay, "working" if index < lit else "empty"))
    brief = _held(chargers.in_use, chargers.size, "")
    return strokes, f"{brief} in use" + f", {count(chargers.waiting)} waiting" * bool(chargers.waiting), brief
