"""A site plan as a list of glyphs, from the bottom up."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from quaysim.report.site import landside, waterside
from quaysim.report.site.glyphs import Glyph, bounds
from quaysim.report.site.layout import SiteLayout
from quaysim.scene.live import XY
from quaysim.scene.marks import BlockMark, CraneMark, FairwayMark, ShipMark, SiteArea, TideMark
from quaysim.scene.site import SitePlan


class SiteDrawing(NamedTuple):
    glyphs: list[Glyph]
    low: XY
    high: XY


def draw_site(plan: SitePlan, now: float, time_unit: str) -> SiteDrawing:
    layout = SiteLayout(plan)
    left, bottom, right, top = bounds(layout.covered or [(0, 0), (100, 100)])
    glyphs = [*_ground(plan, layout), *_ships(plan, layout), *_cranes(plan, layout)]
    for tide, box in zip(plan.of_kind(TideMark), layout.tides, strict=True):
        glyphs.append(waterside.tide_glyph(tide, box, now, time_unit))
    return SiteDrawing(glyphs, (left, bottom), (max(right, left + 1), max(top, bottom + 1)))


def _ground(plan: SitePlan, layout: SiteLayout) -> Iterator[Glyph]:
    areas, rails = plan.of_kind(SiteArea), {crane.on for crane in plan.of_kind(CraneMark)}
    if layout.has_water and not plan.backdrops and all(area.ground != "water" for area in areas):
        yield from waterside.water_glyphs(layout)
    yield from (landside.area_glyph(area, number) for number, area in enumerate(areas))
    yield from (waterside.fairway_glyph(way, layout.fairways[way.path]) for way in plan.of_kind(FairwayMark))
    has_roads = bool(plan.road_corners) and len(layout.quays) == 1
    for quay in layout.quays:
        yield landside.quay_glyph(quay, layout.poses[quay.path], quay.path in rails, has_roads)
    yield from landside.land_glyphs(layout.placed, layout.stretch)


def _ships(plan: SitePlan, layout: SiteLayout) -> Iterator[Glyph]:
    if not layout.has_water:
        return
    ships, shore = plan.of_kind(ShipMark), layout.shore
    is_drawn = any(area.ground == "anchorage" for area in plan.of_kind(SiteArea))
    yield from waterside.anchorage_glyphs([ship for ship in ships if ship.place == "anchor"], layout, is_drawn)
    usual_way = next(iter(layout.fairways.values()), (shore.point(layout.width, 90), shore.point(0, 90)))
    usual_quay = layout.poses[layout.quays[0].path] if layout.quays else shore
    sailing: dict[tuple[str, str | None], list[ShipMark]] = defaultdict(list)
    for ship in ships:
        if ship.place == "alongside":
            yield waterside.berthed_ship(ship, layout.poses.get(ship.path, usual_quay))
        elif ship.place != "anchor":
            sailing[ship.path, ship.place].append(ship)
    for (path, _), one_way in sailing.items():
        yield from waterside.sailing_ships(one_way, layout.fairways.get(path, usual_way))


def _cranes(plan: SitePlan, layout: SiteLayout) -> Iterator[Glyph]:
    rails: dict[str, list[CraneMark]] = {}
    for crane in plan.of_kind(CraneMark):
        rails.setdefault(crane.on, []).append(crane)
    berths = {
        ship.id: (ship.position or 0, (ship.position or 0) + (ship.length or waterside.USUAL_LENGTH))
        for ship in plan.of_kind(ShipMark)
        if ship.place == "alongside"
    }
    for quay in layout.quays:
        yield from landside.quay_cranes(rails.get(quay.path, ()), quay, layout.poses[quay.path], berths)
    for block in plan.of_kind(BlockMark):
        yield from landside.block_cranes(rails.get(block.path, ()), block, layout.poses[block.path])
