"""Ships take unbroken stretches of a quay, in enough water and in their turn."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs


def berthings(quay, ships, **options):
    """Each ship is its arrival, stay, length and more for its claim. Gives when and where each has berthed."""
    sim, berthed = qs.Simulator(time_unit="h"), {}
    sim.add(quay)

    def call(number, arrival, stay, *wish):
        yield arrival
        with quay.claim(*wish, ship=f"Ship {number}") as berth:
            position = yield berth
            berthed[number] = sim.now, position
            yield stay

    for number, ship in enumerate(ships):
        sim.process(call(number, *ship))
    result = sim.run(**options)
    return [berthed[number] for number in range(len(ships))], result


def test_free_metres_that_are_split_are_of_no_use():
    ships = [(0, 1, 100), (0, 9, 100), (0, 1, 100), (2, 1, 200)]
    assert berthings(qs.Quay("Quay", 300), ships)[0] == [(0, 0), (0, 100), (0, 200), (9, 0)]


def test_the_margin_lies_between_ships_and_not_at_the_ends():
    ships = [(0, 5, 100), (0, 5, 100)]
    assert berthings(qs.Quay("Quay", 220, margin=20), ships)[0] == [(0, 0), (0, 120)]
    assert berthings(qs.Quay("Quay", 219, margin=20), ships)[0] == [(0, 0), (5, 0)]


def test_lengths_that_add_up_to_the_quay_fit_despite_rounding():
    assert [time for time, _ in berthings(qs.Quay("Quay", 0.3), [(0, 1, 0.1)] * 3)[0]] == [0, 0, 0]


def test_the_whole_ship_lies_in_enough_water():
    quay = qs.Quay("Quay", 700, depths={0: 12, 300: 17})
    ships = [(0, 5, 200, 15), (0, 5, 250, 12), (0, 5, 201, 12.1)]
    assert berthings(quay, ships)[0] == [(0, 300), (0, 0), (5, 300)]


@pytest.mark.parametrize(("overtake", "time"), [(False, 5), (True, 2)])
def test_a_small_ship_passes_only_with_overtaking(overtake, time):
    ships = [(0, 5, 200), (1, 5, 200), (2, 1, 100)]
    assert berthings(qs.Quay("Quay", 300, overtake=overtake), ships)[0][2][0] == time


@pytest.mark.parametrize(
    ("place", "at", "position"),
    [("lowest", None, 0), ("tightest", None, 400), ("lowest", 250, 200), ("lowest", 320, 400), ("lowest", 50, 50)],
)
def test_the_choice_of_position(place, at, position):
    ships = [(0, 9, 100, None, 300), (1, 1, 100, None, at)]
    assert berthings(qs.Quay("Quay", 520, place=place), ships)[0] == [(0, 300), (1, position)]


def test_a_rule_of_ones_own_places_ships():
    quay = qs.Quay("Quay", 500, margin=10, place=lambda ship, gaps: gaps[-1][1])
    assert berthings(quay, [(0, 5, 100), (0, 5, 200)])[0] == [(0, 400), (0, 190)]
    with pytest.raises(qs.ModelError, match=r"place= gave 450 .* within \[\(0.0, 400.0\)\]"):
        berthings(qs.Quay("Quay", 500, place=lambda ship, gaps: 450), [(0, 5, 100)])


@pytest.mark.parametrize(
    ("wish", "reason"),
    [((701, 5), "701 m long, but 'Quay' has only 700 m"), ((401, 13), "no stretch of 'Quay' is both that long and")],
)
def test_a_ship_that_can_never_fit_is_named(wish, reason):
    with pytest.raises(qs.RunError, match=f"Ship 0.*{reason}"):
        berthings(qs.Quay("Quay", 700, depths={0: 12, 300: 17}), [(0, 5, *wish)])


def test_the_figures_of_the_trade():
    _, result = berthings(qs.Quay("Quay", 400), [(0, 10, 300), (9, 10, 200), (12, 5, 300)])
    quay = result["Quay"]  # the ships wait 0, 1 and 8 h
    assert quay.utilization.mean == pytest.approx((3000 + 2000 + 1500) / (400 * 25))
    assert quay.wait.mean == pytest.approx(3)
    assert quay.measures["wait_over_service"].value == pytest.approx(9 / 25)
    assert quay.measures["berthed_on_arrival"].value == pytest.approx(2 / 3)
    boxes = {layer.name: (layer.labels, layer.x, layer.y) for layer in quay.charts[0].layers}
    assert boxes["Had to wait"] == (("Ship 2",), (20, 25), (0, 300))


def test_the_figures_leave_out_the_warm_up():
    _, result = berthings(qs.Quay("Quay", 400), [(0, 10, 300), (0, 10, 300), (30, 5, 300)], warmup=25, until=40)
    assert [measure.value for measure in result["Quay"].measures.values()] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"length": 0}, "length must be a finite number above zero"),
        ({"margin": -1}, "margin must be"),
        ({"depths": {100: 12}}, "begin at metre 0"),
        ({"depths": {0: 12, 500: 14}}, "the quay ends at 500"),
        ({"depths": [12, 14]}, "the depth from each metre on"),
        ({"place": "tight"}, "Did you mean 'tightest'"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(qs.ModelError, match=f"'Quay'.*{message}"):
        qs.Quay("Quay", **{"length": 500} | arguments)


def test_a_quay_with_depths_needs_draughts():
    with pytest.raises(qs.ModelError, match="give each ship's draught"):
        qs.Quay("Quay", 500, depths={0: 12}).berth(length=200)


SHIPS = st.tuples(
    st.integers(0, 30), st.integers(1, 12), st.integers(50, 400), st.integers(8, 17), st.none() | st.integers(0, 900)
)


@settings(max_examples=40)
@given(st.lists(SHIPS, min_size=2, max_size=14), st.sampled_from(["lowest", "tightest"]), st.booleans())
def test_ships_never_overlap_or_lie_in_too_little_water(ships, place, overtake):
    depths = {0: 12, 300: 17, 750: 14}
    ships = sorted(ships, key=lambda ship: ship[0])
    berthed, _ = berthings(qs.Quay("Quay", 900, 15, depths, overtake, place=place), ships)
    boxes = [(time, time + ship[1], at, at + ship[2]) for (time, at), ship in zip(berthed, ships, strict=True)]
    for (*_, low, high), ship in zip(boxes, ships, strict=True):
        assert 0 <= low < high <= 900
        assert all(
            (12 if metre < 300 else 17 if metre < 750 else 14) >= ship[3] for metre in range(int(low), int(high))
        )
    for one, other in combinations(boxes, 2):
        assert one[1] <= other[0] or other[1] <= one[0] or one[3] + 15 <= other[2] or other[3] + 15 <= one[2]
    assert overtake or [time for time, _ in berthed] == sorted(time for time, _ in berthed)
