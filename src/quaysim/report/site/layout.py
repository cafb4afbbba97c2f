"""Where the fixed things of a site lie: where the model says or, failing that, where a port would have them."""

from collections.abc import Iterator, Sequence

from quaysim.report.site.glyphs import Pose, bounds, corners
from quaysim.scene.live import XY
from quaysim.scene.marks import (
    BlockMark,
    ChargerMark,
    FairwayMark,
    QuayMark,
    ShipMark,
    SiteArea,
    StockpileMark,
    TideMark,
)
from quaysim.scene.site import SitePlan

APRON = 45
BERTH_POCKET = 105
FAIRWAY_WIDTH = 90
STOCKPILE_RADIUS = 45
CHARGER_SIDE = 9
MOST_CHARGERS_DRAWN = 8
_SLOT = 6.5, 2.9
_BETWEEN_QUAYS = 80
_LEAST_WIDTH = 800
# Gaps are made for a site of this width, and grow with a wider one so that their labels still fit.
_USUAL_WIDTH = 1_200
# A site that reaches further inland than this share of its width would leave a screen half empty at the sides.
_DEEP_SITE = 0.15

OnLand = BlockMark | StockpileMark | ChargerMark


def size_of(mark: OnLand) -> XY:
    if isinstance(mark, BlockMark):
        return mark.bays * _SLOT[0], mark.rows * _SLOT[1]
    if isinstance(mark, ChargerMark):
        return CHARGER_SIDE * min(max(mark.size, 1), MOST_CHARGERS_DRAWN), CHARGER_SIDE
    return 2 * STOCKPILE_RADIUS, 2 * STOCKPILE_RADIUS


def outline_of(area: SiteArea) -> Sequence[XY]:
    return corners(*bounds(area.points)) if len(area.points) == 2 else area.points


class SiteLayout:
    """It depends on nothing that moves, so the plan stands still. `shore` runs along the first quay."""

    def __init__(self, plan: SitePlan) -> None:
        self._plan = plan
        self.quays = plan.of_kind(QuayMark)
        self.on_land: list[OnLand] = [mark for mark in plan.marks if isinstance(mark, OnLand)]
        self.poses: dict[str, Pose] = {}
        self.placed: list[tuple[OnLand, Pose]] = []
        """Chargers that stand apart have one path, and so are not all in `poses`."""
        self.fairways: dict[str, Sequence[XY]] = {}
        self.anchorage: tuple[Pose, float, float] | None = None
        """Its corner, its length and its breadth."""
        self.tides: list[tuple[Pose, float, float]] = []
        self.covered: list[XY] = [point for area in plan.of_kind(SiteArea) for point in outline_of(area)]
        for _, (x, y), width, height in plan.backdrops:
            self.covered += corners(x, y, x + width, y + height)
        self._built_on = corners(*bounds(plan.road_corners)) if plan.road_corners else []
        for mark in self.on_land:
            if isinstance(mark.at, tuple):
                self._put(mark, Pose(mark.at[0], mark.at[1], getattr(mark, "angle", 0.0)))
        self.has_water = any(isinstance(mark, QuayMark | FairwayMark | ShipMark | TideMark) for mark in plan.marks)
        self.shore, self.width = self._lay_quays()
        self.stretch = max(self.width / _USUAL_WIDTH, 1)
        _, bottom, _, top = bounds(map(self.shore.local, self._built_on or [self.shore.point(0, 0)]))
        if self.has_water:
            (self._lay_water_in_a_row if top - bottom > _DEEP_SITE * self.width else self._lay_water)()
        self._lay_land()
        self.covered += self._built_on

    def quay_ends(self) -> Iterator[XY]:
        return (self.poses[quay.path].point(metre, 0) for quay in self.quays for metre in (0, quay.length))

    def _put(self, mark: OnLand, pose: Pose) -> None:
        length, breadth = size_of(mark)
        self.poses[mark.path] = pose
        self.placed.append((mark, pose))
        self._built_on += [pose.point(u, v) for u, v in corners(-length / 2, -breadth / 2, length / 2, breadth / 2)]

    def _lay_quays(self) -> tuple[Pose, float]:
        placed = {quay.path: Pose(q[0], q[1], quay.angle) for quay in self.quays if isinstance(q := quay.at, tuple)}
        self.poses |= placed
        if placed:
            shore = next(iter(placed.values()))
            ends = (placed[quay.path].point(quay.length, 0) for quay in self.quays if quay.path in placed)
            free = max(shore.local(end)[0] for end in ends) + _BETWEEN_QUAYS
        else:
            left, _, _, top = bounds(self._built_on or [(0, -APRON)])
            shore, free = Pose(left, top + APRON), 0
        for quay in self.quays:
            if quay.path not in placed:
                self.poses[quay.path] = shore.moved(free, 0)
                free += quay.length + _BETWEEN_QUAYS
            outline = corners(-15, -APRON - 25, quay.length + 15, BERTH_POCKET)
            self.covered += [self.poses[quay.path].point(u, v) for u, v in outline]
        first, _, last, _ = bounds(map(shore.local, [*self.quay_ends()] or self._built_on or [shore.point(0, 0)]))
        width = max(last - first, _LEAST_WIDTH if self.has_water else _LEAST_WIDTH / 2)
        return shore.moved((first + last - width) / 2 if self.quays else first, 0), width

    def _lay_water(self) -> None:
        """From the quay outwards: the fairways, then the anchorage with the tide beside it."""
        width, stretch, tides = self.width, self.stretch, len(self._plan.of_kind(TideMark))
        out = max((self.shore.local(end)[1] for end in self.quay_ends()), default=0) + BERTH_POCKET * stretch
        out = self._lay_fairways(0, width, out)
        breadth, gauge = (165 if self.on_land or self._built_on else 235) * stretch, 0.27 * width
        for index in range(tides):
            self._lay_tide(width - gauge, gauge, out + index * (breadth + 10), breadth)
        self._lay_anchorage(0, width - (gauge + 15) * bool(tides), out, breadth)

    def _lay_water_in_a_row(self) -> None:
        """The tide, the fairways and the anchorage side by side, which leaves most of a screen to the land."""
        out = max((self.shore.local(end)[1] for end in self.quay_ends()), default=0) + BERTH_POCKET * self.stretch
        breadth, gauge, gap = 125 * self.stretch, 0.23 * self.width, 15 * self.stretch
        first, split, last = -0.14 * self.width, 0.66 * self.width, 1.14 * self.width
        for index in range(len(self._plan.of_kind(TideMark))):
            self._lay_tide(first, gauge, out + index * (breadth + gap), breadth)
        self._lay_fairways(first + (gauge + gap) * bool(self.tides), split, out + (breadth - FAIRWAY_WIDTH) / 2)
        self._lay_anchorage(split + gap, last - split - gap, out, breadth)

    def _lay_fairways(self, first: float, last: float, out: float) -> float:
        """Returns how far out they reach."""
        for fairway in self._plan.of_kind(FairwayMark):
            ends = [self.shore.point(u, out + FAIRWAY_WIDTH / 2) for u in (last, first)]
            self.fairways[fairway.path] = fairway.points or ends
            self.covered += self.fairways[fairway.path]
            out += 0 if fairway.points else FAIRWAY_WIDTH + 12 * self.stretch
        return out

    def _lay_tide(self, first: float, length: float, out: float, breadth: float) -> None:
        """Its gauge stays upright, whichever way the shore runs."""
        x, y = self.shore.point(first + length / 2, out + breadth / 2)
        self.tides.append((Pose(x - length / 2, y - breadth / 2), length, breadth))
        self.covered += corners(x - length / 2, y - breadth / 2, x + length / 2, y + breadth / 2)

    def _lay_anchorage(self, first: float, length: float, out: float, breadth: float) -> None:
        if given := [area for area in self._plan.of_kind(SiteArea) if area.ground == "anchorage"]:
            left, bottom, right, top = bounds(given[0].points)
            self.anchorage = Pose(left, bottom), right - left, top - bottom
        else:
            self.anchorage = self.shore.moved(first, out), length, breadth
            self.covered += [self.shore.point(u, out + breadth) for u in (first, first + length)]

    def _lay_land(self) -> None:
        """In rows behind the quay, and behind all that has a place of its own."""
        shore, gap = self.shore, 26 * self.stretch
        top = min([-APRON - gap / 2, *(shore.local(point)[1] for point in self._built_on)]) - gap
        used = deepest = 0.0
        areas = self._plan.of_kind(SiteArea)
        buildings = [bounds(map(shore.local, outline_of(area))) for area in areas if area.ground == "building"]
        kinds = [BlockMark, StockpileMark, ChargerMark]
        for mark in sorted(
            (mark for mark in self.on_land if mark.at is None), key=lambda mark: kinds.index(type(mark))
        ):
            length, breadth = size_of(mark)
            room = length if isinstance(mark, BlockMark) else max(length, 170 * self.stretch)
            while True:
                if used and used + room > self.width:
                    top, used, deepest = top - deepest - gap, 0, 0
                slot = used, top - breadth - gap, used + room, top
                if not (in_the_way := [box[2] for box in buildings if _overlap(box, slot)]):
                    break
                used = max(in_the_way) + gap / 2
            self._put(mark, shore.moved(used + room / 2, top - breadth / 2))
            self.covered.append(shore.point(used + room, top - breadth - gap / 2))
            used, deepest = used + room + gap / 2, max(deepest, breadth)


def _overlap(one: Sequence[float], other: Sequence[float]) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
