"""The container terminal against sums by hand, which docs/validation.md explains."""

from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

import quaysim as qs
from quaysim.examples import container_terminal as package
from quaysim.examples.container_terminal import container_terminal, timetable

pytestmark = pytest.mark.skipif(not qs.compiled, reason="it moves thousands of boxes")

MOVES_A_DAY = 100_000 / 30
CEILING = 38


@cache
def electric():
    """Three whole weeks, by when nearly all boxes of the start have left."""
    return container_terminal(chargers=4, free_flow=True).run(until="35d", warmup="14d")


def measures(result, label):
    return {name: measure.value for name, measure in result[label].measures.items()}


def test_every_box_is_in_one_place_and_leaves_as_it_should():
    sim = container_terminal(boxes_per_month=60_000).start()
    network, came, went, loaded = sim.model(qs.Network), Counter(), Counter(), []
    yard = next(setting for setting in network["Set down"]._wiring.uses if isinstance(setting, qs.Yard))

    def in_the_yard():
        return Counter(box for block in yard.blocks for pile in yard.piles(block) for box in pile.boxes)

    came += in_the_yard()
    network["Discharge"].on_leave(lambda move: came.update([move.box]))
    network["Set down"].on_leave(lambda box: came.update([box]))
    network["Pick up"].on_leave(lambda box: went.update([box]))
    network["On board"].on_enter(lambda move: (went.update([move.box]), loaded.append(move)))
    sim.run(until="3d", warmup=0)
    hanging = {move.box for move in network["Discharge"].items} | set(network["Set down"].items)
    fetched = {move.box for move in network["Load"].items}
    assert set(came.values()) == set(went.values()) == set(in_the_yard().values()) == {1}
    assert set(came) - fetched == (set(went) | set(in_the_yard())) - hanging - fetched
    assert not set(went) & set(in_the_yard())
    assert min(len(loaded), len(went) - len(loaded)) > 1000
    assert all(move.box.call == timetable.call_before(move.ship.window) for move in loaded)


def test_the_cranes_move_the_boxes_that_were_asked_for():
    assert electric()["Crane moves"].value.mean == pytest.approx(21 * MOVES_A_DAY, rel=0.03)


def test_the_yard_holds_what_littles_law_gives():
    result = electric()
    teu_a_minute = 0.85 * MOVES_A_DAY * 1.6 / 1440
    assert result["Yard"].occupancy.mean == pytest.approx(teu_a_minute * result["Yard"].time.mean, rel=0.03)
    import_days = 2 + result["Due for collection"].time.mean / 1440
    planned = MOVES_A_DAY * 1.6 * (0.35 * import_days + 0.15 * 4 + 0.27 * 3 + 0.08 * 7)
    assert result["Yard"].occupancy.mean == pytest.approx(planned, rel=0.08)


def test_a_box_is_driven_a_third_of_the_quay_and_to_the_middle_of_its_block():
    metres = measures(electric(), "Vehicles")["loaded_distance"] / electric()["Crane moves"].value.mean
    assert metres == pytest.approx(1000 / 3 + 200, rel=0.1)


def test_energy_per_move_follows_from_distances_and_hours():
    result = electric()
    fleet, moves = measures(result, "Vehicles"), result["Crane moves"].value.mean
    km, loaded_km = fleet["distance"] / 1000, fleet["loaded_distance"] / 1000
    standing_hours = 32 * 21 * 24 - km / 21.6 - (fleet["charging_time"] + fleet["charger_wait_time"]) / 60
    by_hand = 3.2 * loaded_km + 2.2 * (km - loaded_km) + 3 * standing_hours
    assert result["Energy per move"].value.mean == pytest.approx(by_hand / moves, rel=1e-4)
    # What the grid gave differs by no more than the batteries hold.
    assert measures(result, "Chargers")["energy"] == pytest.approx(by_hand, abs=32 * 160)


def test_crane_productivity_rises_with_the_fleet_up_to_the_cranes_ceiling():
    rates = [
        container_terminal(vehicles_per_crane=size).run(until="3d", warmup=0)["Crane productivity"].value.mean
        for size in (1, 2, 4, 6)
    ]
    assert all(more > 1.05 * fewer for fewer, more in pairwise(rates[:3]))
    # So the vehicles are not what limits the default design.
    assert rates[-1] == pytest.approx(rates[-2], rel=0.03)
    assert 0.95 * CEILING < rates[-1] < CEILING


def test_higher_stacks_need_more_rehandles_and_hold_trucks_longer():
    results = [container_terminal(tiers=tiers, free_flow=True).run(until="5d", warmup=0) for tiers in (1, 3, 6)]
    rehandles = [measures(result, "Yard")["rehandles_per_retrieval"] for result in results]
    assert 0 == rehandles[0] < rehandles[1] < rehandles[2]
    assert results[1]["Pick up"].time.mean < results[2]["Pick up"].time.mean


def test_dual_cycling_saves_empty_driving():
    def empty_metres_a_move(dual_cycling):
        result = container_terminal(dual_cycling=dual_cycling, free_flow=True).run(until="4d", warmup=0)
        fleet = measures(result, "Vehicles")
        return (fleet["distance"] - fleet["loaded_distance"]) / result["Crane moves"].value.mean

    assert empty_metres_a_move(True) < 0.9 * empty_metres_a_move(False)


def test_appointments_cap_the_trucks_of_an_hour():
    sim, hours = container_terminal(truck_quota=120, free_flow=True).start(), Counter()
    sim.model(qs.Network)["Gate queue"].on_enter(lambda _: hours.update([sim.now // 240]))
    sim.run(until="1d", warmup=0)
    # Without a quota, 190 an hour would come by day. Lateness can shift a third of an hour's trucks.
    assert 4 * 110 < max(hours.values()) <= 4 * 120 + 40


@pytest.mark.parametrize(
    "design", [{"cranes": 1}, {"quay_metres": 410}, {"quay_metres": 1500, "vehicles_per_crane": 10}, {"chargers": 1}]
)
def test_other_designs_work_in_traffic(design):
    assert 0 < container_terminal(**design).run(until="1d", warmup=0)["Crane productivity"].value.mean < CEILING


def test_an_overloaded_terminal_works_on_when_its_export_blocks_are_full():
    result = container_terminal(vehicles_per_crane=1, free_flow=True).run(until="28d", warmup="21d")
    assert result["Set down"].inside > 1000
    assert result["Vehicles"].utilization.mean > 0.9
    # A round takes a vehicle less than ten minutes.
    assert result["Crane moves"].value.mean > 8 * 7 * 24 * 6


@pytest.mark.parametrize("mistake", [{"quay_metres": 400}, {"boxes_per_month": 0}, {"gate_lanes": 0}, {"chargers": 0}])
def test_a_terminal_that_cannot_work_is_refused_at_once(mistake):
    with pytest.raises(qs.ModelError, match=r"at least 410|above zero"):
        container_terminal(**mistake).start()


def test_it_can_be_read_in_one_sitting():
    assert sum(len(file.read_text().splitlines()) for file in Path(package.__file__).parent.glob("*.py")) <= 450
