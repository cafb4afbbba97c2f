from collections import Counter
from itertools import pairwise

import pytest

import quaysim as qs
from quaysim.examples.container_terminal import container_terminal, layout

pytestmark = pytest.mark.skipif(not qs.compiled, reason="it moves thousands of boxes through traffic")


def test_every_box_is_somewhere_and_each_truck_gets_its_own():
    sim = container_terminal(dwell_days=0.5).start()
    network, came, went, pairs = sim.model(qs.Network), Counter(), Counter(), []
    network["Discharge/By crane"].on_enter(lambda box: came.update([box.number]))
    network["Set down"].on_split(lambda _, box: came.update([box.number]))
    network["Load/Parts done"].on_enter(lambda box: went.update([box.number]))
    network["Pick up"].on_match(
        lambda truck, box: (pairs.append((truck.number, box.number)), went.update([box.number]))
    )
    result = sim.run(until="3d")
    holders = [
        node for path, node in network.nodes.items() if result.nodes.get(path, qs.Figures("")).kind != "subnetwork"
    ]
    inside = Counter(item.number for node in holders for item in node.items if type(item).__name__ == "Box")
    assert came == went + inside
    assert set(came.values()) == {1}
    assert min(len(pairs), result["Load/Parts done"].entered) > 1000
    assert all(truck == box for truck, box in pairs)


def test_crane_productivity_rises_with_the_fleet_and_then_levels_off():
    rates = [
        container_terminal(vehicles_per_crane=size).run(until="2d")["Crane productivity"].value.mean
        for size in (1, 2, 3, 5, 6)
    ]
    assert all(more > 1.2 * fewer for fewer, more in pairwise(rates[:3]))
    assert rates[-1] == pytest.approx(rates[-2], rel=0.03)
    assert 0.85 * 3600 / 95 < rates[-1] < 3600 / 95


@pytest.mark.parametrize("vehicles", [48, 49, 80])
def test_a_larger_fleet_has_the_same_ways_to_drive(vehicles):
    (usual, _), (larger, parking) = layout.draw(8, 32), layout.draw(8, vehicles)
    assert len(set(parking)) == vehicles
    for ends in [(layout.crane(0), layout.waterside(7)), ("Gate", layout.landside(7))]:
        assert larger.route(*ends).length == pytest.approx(usual.route(*ends).length)


def test_a_terminal_may_have_one_crane():
    assert 0 < container_terminal(cranes=1).run(until="1d")["Crane productivity"].value.mean < 3600 / 95


@pytest.mark.parametrize("mistake", [{"quay_metres": 400}, {"boxes_per_month": 0}, {"gate_lanes": 0}])
def test_a_terminal_that_cannot_work_is_refused_at_once(mistake):
    with pytest.raises(qs.ModelError, match=r"at least 410|above zero"):
        container_terminal(**mistake).start()
