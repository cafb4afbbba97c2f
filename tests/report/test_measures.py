import quaysim as qs
from quaysim.report.tables.table import summary
from quaysim.scene.description import Description


def table(*parts):
    return summary("A run", list(parts), "min", (), True, Description())


def test_measures_follow_the_table_with_their_units():
    measures = {"driving_time": qs.Measure(1234.5, "min"), "home": qs.Measure(3), "overtime": qs.Measure(None, "min")}
    text = table(qs.Figures("Vans", entered=3, occupancy=qs.Estimate.of([3]), measures=measures))
    assert text.endswith("---\n\nVans: driving time 1,234 min; home 3")


def test_a_part_with_only_totals_needs_no_table():
    roads = qs.Figures("Roads", "roads", entered=1000, inside=1000, measures={"distance": qs.Measure(50.25, "km")})
    assert table(roads) == "A run\n\nRoads: entered 1,000; distance 50.2 km"


def test_long_lists_break_between_measures():
    measures = {f"figure_{n}": qs.Measure(n, "km\x1b") for n in range(30)}
    lines = table(qs.Figures("Vans", measures=measures)).splitlines()[2:]
    assert max(map(len, lines)) <= 100
    assert all(line.startswith("      figure") for line in lines[1:])
    assert " ".join(line.strip() for line in lines) == "Vans: " + "; ".join(
        rf"figure {n} {n} km\x1b" for n in range(30)
    )


def test_long_distances_are_in_kilometres_and_a_mean_says_that_it_is_one():
    measures = {"distance": qs.Measure(1.46e8, "m"), "loaded_distance": qs.Measure(500, "m")}
    fleet = qs.Figures("Vans", measures=measures | {"wait_for_pickup": qs.Measure(3, "min", is_total=False)})
    assert table(fleet).endswith("Vans: distance 146,000 km; loaded distance 0.500 km; mean wait for pickup 3 min")


def test_a_part_with_a_row_lists_no_measures_if_all_are_zero():
    assert "overtime" not in table(qs.Figures("Gate", time=qs.Estimate.of([1]), measures={"overtime": qs.Measure(0)}))


def test_the_measures_of_like_lanes_are_added_up_under_a_path_that_covers_them():
    lanes = [qs.Figures("Lift", group=f"Bay {i}", lane_set="x", measures={"moves": qs.Measure(i)}) for i in (1, 2, 3)]
    assert table(*lanes).endswith("Bay 1-3/Lift (3 lanes), in all: moves 6")
