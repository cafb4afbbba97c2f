import quaysim as qs
from quaysim.report.table import summary


def table(*parts):
    return summary("A run", list(parts), "min", (), True)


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
