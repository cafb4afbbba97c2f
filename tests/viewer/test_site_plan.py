"""The site plan as data, as a drawing and in the report."""

import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import quaysim as qs
from quaysim.report.site.drawing import draw_site
from quaysim.report.site.layout import SiteLayout, size_of
from quaysim.scene.site import SitePlan
from viewer.made_up_port import jam, port


def poses(*marks, road_map=None):
    glyphs = draw_site(SitePlan.of(marks, road_map), 0, "h").glyphs
    return {glyph.name: pytest.approx(tuple(glyph.pose)) for glyph in glyphs if glyph.name}


def test_what_several_parts_know_of_a_ship_is_put_together():
    [ship] = SitePlan.of(
        [
            qs.ShipMark(7, "Tern", 200, "alongside", "Quay", 50, details=qs.Details("berthed", facts={"a": "1"})),
            qs.ShipMark(7, progress=0.25, details=qs.Details(job="300 moves")),
            qs.ShipMark(7, place="anchor", details=qs.Details(waits_for="high water", since=3)),
            qs.ShipMark(8, "Nowhere"),
        ]
    ).marks
    assert (ship.name, ship.length, ship.place, ship.progress) == ("Tern", 200, "anchor", 0.25)
    assert ship.details == qs.Details("", "300 moves", "high water", 3, {"a": "1"})


def test_ships_and_cranes_lie_along_a_quay_that_is_turned():
    at = poses(
        qs.QuayMark("Quay", 1000),
        qs.SitePosition("Quay", (100, 200), angle=90),
        qs.ShipMark(1, "Tern", 210, "alongside", position=300),
        qs.CraneMark("A", "Quay", ship=1),
        qs.CraneMark("B", "Quay", ship=1),
        qs.CraneMark("C", "Quay"),
    )
    # The water is to the west. The ship has a beam of 32 m, and lies 3 m off.
    assert at["Tern"] == (100 - 3 - 16, 200 + 300 + 105, 90)
    assert [at[name] for name in "ABC"] == [(100, 570, 90), (100, 640, 90), (100, 200 + (440 + 1000) / 2, 90)]


def test_a_node_of_a_map_in_kilometres_is_a_place():
    road_map = qs.RoadMap((0, 0), (2, 1), "km", nodes={"Depot": (2, 0.5)})
    assert poses(qs.BlockMark("Yard/Depot", 0, 100), road_map=road_map)["Yard/Depot"].expected[0] == 2000
    assert poses(qs.ChargerMark("Chargers", 2, at="Depot"), road_map=road_map)["Chargers"] == (2000, 500, 0)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 300), st.integers(1, 30)), max_size=12), st.floats(50, 4000))
def test_what_is_laid_out_is_on_land_and_overlaps_nothing(blocks, length):
    marks = [qs.BlockMark(str(number), 0, 1, bays, rows) for number, (bays, rows) in enumerate(blocks)]
    marks += [qs.StockpileMark("Coal", 1), qs.ChargerMark("Chargers", 3)]
    shed = qs.SiteArea("Shed", [(100, -200), (300, -100)], "building")
    layout = SiteLayout(SitePlan.of([qs.QuayMark("Quay", length), shed, *marks]))
    boxes = [(*layout.poses[mark.path][:2], *size_of(mark)) for mark in marks] + [(200, -150, 200, 100)]
    assert all(y + breadth / 2 < 0 for _, y, _, breadth in boxes)
    for one, other in combinations(boxes, 2):
        assert any(2 * abs(one[axis] - other[axis]) >= one[axis + 2] + other[axis + 2] for axis in (0, 1))


def test_ships_for_which_the_anchorage_has_no_room_are_still_counted():
    plan = SitePlan.of(qs.ShipMark(number, length=300, place="anchor") for number in range(50))
    glyphs = draw_site(plan, 0, "h").glyphs
    drawn = sum(glyph.name == "Ship" for glyph in glyphs)
    assert sum(glyph.legend is not None for glyph in glyphs) == 50
    assert f"Anchorage: {50 - drawn} more at anchor" in [
        text for glyph in glyphs for label in glyph.labels for text in label.texts
    ]


@pytest.mark.parametrize(
    ("mark", "message"),
    [
        ("Gate", "takes marks such as"),
        (qs.SiteArea("Gate", [(0, 0)]), "SiteArea 'Gate': points needs at least two"),
        (qs.SiteArea("Gate", (0, 0, 5, 5)), "0 is no place"),
        (qs.SiteArea("Gate", [(0, 0), (5, 5)], "bulding"), "Did you mean 'building'"),
        (qs.QuayMark("Quay", float("nan")), "length must be a finite number above 0"),
        (qs.SiteImage("missing.png", 100), "missing.png cannot be read"),
        (qs.SiteImage(__file__, 100), "Give a PNG or JPEG"),
    ],
)
def test_a_bad_mark_is_refused_at_once(mark, message):
    with pytest.raises(qs.QuaysimError, match=message):
        qs.Simulator().draw(mark)


def test_a_mistake_that_shows_late_does_not_cost_the_result():
    sim = port().start()
    sim.draw(qs.SitePosition("Quai", (0, 0)))
    result = sim.run()
    assert result["Ships"].entered == 5
    assert "Did you mean 'Quay'" in result.warnings[-1]


def test_a_saved_result_keeps_its_plan_and_its_image(tmp_path):
    Image.new("RGB", (40, 10)).save(tmp_path / "air.png")
    sim = port("<b>Tern</b>").start()
    sim.draw(qs.SiteImage(tmp_path / "air.png", 2000))
    result = sim.run()
    result.save(tmp_path / "run.json")
    (tmp_path / "air.png").unlink()
    loaded = qs.load(tmp_path / "run.json")
    assert loaded == result
    assert loaded.site.backdrops[0].height == 500
    loaded.report(tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Tern&lt;/b&gt; · 50%" in page
    assert '<image href="data:image/webp' in page

    saved = json.loads((tmp_path / "run.json").read_text())
    saved["site"]["marks"][1]["length"] = "long"
    (tmp_path / "run.json").write_text(json.dumps(saved))
    with pytest.raises(qs.InputError, match=r"damaged .*site plan"):
        qs.load(tmp_path / "run.json")


def test_the_report_names_the_edge_where_vehicles_were_held_up_longest(tmp_path):
    sim = qs.Simulator()
    jam(sim)
    sim.run(500).report(tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "<b>Bend → Yard</b> (7 min" in page
    assert "stroke:var(--site-hold-up-3)" in page


@pytest.mark.parametrize("inland", [60, 500])
@pytest.mark.parametrize("position", [0, 1])
def test_a_ship_in_the_fairway_is_clear_of_the_tide_and_the_anchorage(inland, position):
    marks = [qs.QuayMark("Quay", 1000), qs.SitePosition("Quay", (0, 0)), qs.FairwayMark("Bar"), qs.TideMark("Tide", 0)]
    marks += [qs.BlockMark(str(y), 0, 1, at=(100, -y)) for y in (60, inland)]
    layout = SiteLayout(SitePlan.of(marks))
    x, y, _ = poses(*marks, qs.ShipMark(1, "Tern", 400, "inbound", position=position))["Tern"].expected
    for corner, length, _ in (*layout.tides, layout.anchorage):
        assert x + 200 < corner.x or x - 200 > corner.x + length or y + 30 < corner.y


def test_ships_close_behind_each_other_in_a_fairway_do_not_overlap():
    ships = [qs.ShipMark(n, f"Ship {n}", 200, "inbound", position=0.9 - n / 100) for n in range(3)]
    drawn = poses(qs.FairwayMark("Channel", [(0, 0), (1000, 0)]), *ships)
    first, second, third = (drawn[f"Ship {n}"].expected[0] for n in range(3))
    assert first == pytest.approx(100 + 0.9 * 800)
    assert min(first - second, second - third) > 200
