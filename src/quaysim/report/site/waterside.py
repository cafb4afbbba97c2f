"""Water, fairways, the anchorage, ships and the tide as glyphs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from quaysim.report.site.glyphs import Glyph, Label, Pose, Stroke, bounds, corners, line, polygon, rectangle, share
from quaysim.report.site.landside import with_facts
from quaysim.report.site.layout import BERTH_POCKET, FAIRWAY_WIDTH, SiteLayout
from quaysim.report.text.spelling import count
from quaysim.report.text.time_spans import spelled_duration
from quaysim.scene.live import XY, Details
from quaysim.scene.marks import FairwayMark, ShipMark, TideMark

USUAL_LENGTH = 200
_SHARE_BETWEEN_SHIPS = 0.02
_FENDERS = 3
_STATES = {"alongside": "alongside", "anchor": "at anchor", "inbound": "sailing in", "outbound": "sailing out"}


def water_glyphs(layout: SiteLayout) -> Iterator[Glyph]:
    """A straight shore has open sea before it. Quays that lie any other way each have their own basin."""
    shore, far = layout.shore, 30 * layout.width
    poses = [layout.poses[quay.path] for quay in layout.quays]
    if all(pose.angle == shore.angle and abs(shore.local(pose.point(0, 0))[1]) < 1 for pose in poses):
        yield Glyph("sea", shore, [Stroke(rectangle(-far, 0, far, far), "water")])
        return
    for quay, pose in zip(layout.quays, poses, strict=True):
        yield Glyph(f"basin {quay.path}", pose, [Stroke(rectangle(0, 0, quay.length, 2 * BERTH_POCKET), "water")])


def fairway_glyph(fairway: FairwayMark, points: Sequence[XY]) -> Glyph:
    half = FAIRWAY_WIDTH / 2
    banks = [[pose.point(u, v) for pose, length in _legs(points) for u in (0, length)] for v in (-half, half)]
    strokes = [
        Stroke(polygon([*banks[0], *banks[1][::-1]]), "fairway"),
        Stroke(line(banks[0]) + line(banks[1]), "waiting" if fairway.is_closed else "buoys", 1.2, is_dashed=True),
    ]
    name = fairway.path + " (closed)" * fairway.is_closed
    label = Label([name], _along(points, 0.1).point(0, 0), sum(length for _, length in _legs(points)), is_minor=True)
    details = with_facts(fairway.details, "closed" if fairway.is_closed else "open")
    return Glyph(f"fairway {fairway.path}", Pose(), strokes, [label], fairway.path, details, fairway.path)


def _legs(points: Sequence[XY]) -> list[tuple[Pose, float]]:
    return [
        (Pose(*start, math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))), math.dist(start, end))
        for start, end in pairwise(points)
    ]


def _along(points: Sequence[XY], part: float) -> Pose:
    legs = _legs(points)
    way = part * sum(length for _, length in legs)
    for pose, length in legs[:-1]:
        if way <= length:
            return pose.moved(way, 0)
        way -= length
    return legs[-1][0].moved(way, 0)


def _beam(length: float) -> float:
    return min(length / 7 + 2, 62)


def berthed_ship(ship: ShipMark, quay: Pose) -> Glyph:
    length = ship.length or USUAL_LENGTH
    pose = quay.moved((ship.position or 0) + length / 2, _FENDERS + _beam(length) / 2)
    # The name stands clear of the cranes' booms.
    return _ship(
        ship, pose, quay.point((ship.position or 0) + length / 2, max(_FENDERS + _beam(length), 46)), quay.left
    )


def sailing_ships(ships: Iterable[ShipMark], fairway: Sequence[XY]) -> Iterator[Glyph]:
    """Those that go one way. A stern starts at one end, and a bow stops at the other.

    A fairway is mostly drawn far shorter than it is, so a ship is held back rather than drawn over the one ahead.
    """
    whole, limit = sum(length for _, length in _legs(fairway)), math.inf
    for ship in sorted(ships, key=lambda ship: -(ship.position or 0)):
        taken = share(ship.length or USUAL_LENGTH, whole)
        stern = min((1 - taken) * share(ship.position or 0), limit - taken)
        pose = _along(fairway if ship.place == "inbound" else fairway[::-1], stern + taken / 2)
        yield _ship(ship, pose.moved(0, -FAIRWAY_WIDTH / 4.5))
        # Ships for which the fairway has no room left lie on each other just outside it.
        limit = max(stern - _SHARE_BETWEEN_SHIPS, 0)


def anchorage_glyphs(ships: Sequence[ShipMark], layout: SiteLayout, is_drawn: bool) -> Iterator[Glyph]:
    """Ships lie in rows, the first nearest to the shore. Those for which there is no room are only counted."""
    assert layout.anchorage is not None
    corner, length, breadth = layout.anchorage
    gap = 10.0
    lying: list[Glyph] = []
    u, v, widest = gap, gap, 0.0
    for ship in ships:
        size = ship.length or USUAL_LENGTH
        if u > gap and u + size + gap > length:
            u, v, widest = gap, v + widest + gap, 0
        if lying and v + _beam(size) > breadth - 16 * layout.stretch:
            break
        lying.append(_ship(ship, corner.moved(u + size / 2, v + _beam(size) / 2)))
        u, widest = u + size + 1.5 * gap, max(widest, _beam(size))
    hidden = ships[len(lying) :]
    if not is_drawn:
        outline = rectangle(0, 0, length, breadth)
        strokes = [Stroke(outline, "anchorage"), Stroke(outline, "buoys", 1, is_dashed=True)]
        yield Glyph("anchorage", corner, strokes, (), "Anchorage", Details(f"{len(ships):,} at anchor"))
    texts = ["Anchorage"] * (not is_drawn) + [f"{len(hidden):,} more at anchor"] * bool(hidden)
    side = corner.left if is_drawn else (-corner.left[0], -corner.left[1])
    label = Label([": ".join(texts)], corner.point(length / 2, breadth), length, side, is_minor=not hidden)
    yield Glyph("anchorage label", corner, (), [label])
    yield from lying
    yield from (Glyph(f"ship {ship.id}", corner, (), legend=_legend(ship)) for ship in hidden)


def _legend(ship: ShipMark) -> tuple[str, str, str]:
    return "Ships", _STATES[ship.place or "anchor"], "anchored" if ship.place == "anchor" else "hull"


def _ship(ship: ShipMark, pose: Pose, label_at: XY | None = None, side: XY = (0.0, 0.0)) -> Glyph:
    length = ship.length or USUAL_LENGTH
    end, half = length / 2, _beam(length) / 2
    bow = min(3 * half, 0.3 * length)
    starboard = [(-end, -0.7 * half), (0.5 * half - end, -half), (end - bow, -half), (end - 0.4 * bow, -0.68 * half)]
    hull = polygon([*starboard, (end, 0), *((u, -v) for u, v in starboard[::-1])])
    _, state, ink = legend = _legend(ship)
    first, last = 0.14 * length - end, end - bow
    strokes = [
        Stroke(hull, ink),
        Stroke(rectangle(0.06 * length - end, -0.75 * half, 0.11 * length - end, 0.75 * half), "deck"),
        Stroke(rectangle(first, -0.68 * half, last, 0.68 * half), "deck", opacity=0.3),
    ]
    done = "" if ship.progress is None else f"{share(ship.progress):.0%}"
    if ship.progress:
        reached = first + (last - first) * round(share(ship.progress), 2)
        strokes.append(Stroke(rectangle(first, -0.68 * half, reached, 0.68 * half), "done"))
    texts = [" · ".join(filter(None, (ship.name, done))), ship.name, done]
    label = Label(list(filter(None, texts)), label_at or pose.point(0, 0), 1.05 * length, side)
    size = "" if ship.length is None else f"{count(ship.length)} m"
    details = with_facts(ship.details, state, length=size, done=done)
    return Glyph(f"ship {ship.id}", pose, strokes, [label], ship.name or "Ship", details, ship.path, legend)


def tide_glyph(tide: TideMark, box: tuple[Pose, float, float], now: float, time_unit: str) -> Glyph:
    pose, width, height = box
    outline = rectangle(0, 0, width, height)
    strokes = [Stroke(outline, "empty", opacity=0.92), Stroke(outline, "line", 1)]
    trend = window = ""
    if tide.curve:
        first, low, last, high = bounds(tide.curve)
        later = next((level for time, level in tide.curve if time > now), tide.level)
        trend = ", rising" if later > tide.level else ", falling" if later < tide.level else ""

        def point(time: float, level: float) -> XY:
            across, up = share(time - first, last - first), share(level - low, high - low)
            return width * (0.05 + 0.9 * across), height * (0.28 + 0.44 * up)

        if tide.window and tide.window[0] < last:
            span = corners(*point(tide.window[0], low), *point(tide.window[1], high))
            strokes.append(Stroke(polygon(span), "working", opacity=0.3))
        strokes.append(Stroke(line(point(*each) for each in tide.curve), "buoys", 2))
    if tide.window:
        opens, closes = (spelled_duration(max(time - now, 0), time_unit) for time in tide.window)
        window = f"Next window in {opens}" if tide.window[0] > now else f"Window closes in {closes}"
    level = f"{tide.level:+.1f} m{trend}"
    labels = [
        Label([f"{tide.path} {level}", level], pose.point(width / 2, 0.86 * height), width),
        Label([window, window.removeprefix("Next ")], pose.point(width / 2, 0.14 * height), width, is_minor=True),
    ]
    details = with_facts(tide.details, ". ".join(filter(None, (level, window))))
    return Glyph(f"tide {tide.path}", pose, strokes, labels, tide.path, details, tide.path)
