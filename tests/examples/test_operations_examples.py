import math

import pytest

import quaysim as qs
from quaysim.examples.channel import channel
from quaysim.examples.ferry import LANE_METRES, ferry
from quaysim.examples.quay import FLEET, TIDE_HOURS, quay
from quaysim.examples.stockpile import GRADES, TRAIN_TONNES, stockpile


def test_ships_move_only_with_water_under_them_and_within_the_quay():
    sim = quay().start()
    network, clearances, lengths = sim.model(qs.Network), [], []

    def note(ship):
        clearances.append(14.5 + 2 * math.cos(math.tau * sim.now / TIDE_HOURS) - ship.draught)
        lengths.append(sum(other.metres for other in network["Call"].items))

    for tow in (network["Tow in"], network["Tow out"]):
        tow.on_enter(note)
        tow.on_leave(note)
    result = sim.run()
    assert min(clearances) == pytest.approx(0, abs=1e-6)
    assert 1100 < max(lengths) <= 1200
    tug_hours = 2.5 * sum(ship.tugs * weight for ship, weight in FLEET.items()) / 10
    assert result["Tugs"].utilization.mean == pytest.approx(24 / 168 * tug_hours / 4, rel=0.05)


def test_no_ferry_is_overfilled_and_one_in_twenty_is_inspected():
    sim = ferry().start()
    network, decks = sim.model(qs.Network), {}
    network["Loading"].on_load(lambda ship, vehicle: decks.setdefault(ship, []).append(LANE_METRES[vehicle]))
    result = sim.run(until="7d")
    assert 2600 - 18 < max(map(sum, decks.values())) <= 2600
    assert result["Inspection"].entered / result["Check-in"].left == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize("tipplers", [1, 2])
def test_the_stockpiles_hold_what_came_less_what_went(tipplers):
    sim = stockpile(tipplers=tipplers, room=250_000).start()
    result = sim.run(until="200d", warmup=0)
    for grade, share in GRADES.items():
        pile, figures = sim.model(qs.Network)[grade], result[grade]
        filled, drawn = figures.measures["filled"].value, figures.measures["drawn"].value
        assert pile.amount == pytest.approx(share * 125_000 + filled - drawn)
        assert 0 <= filled - TRAIN_TONNES * result[f"Tip {grade.lower()}"].left + 1e-3 <= TRAIN_TONNES
        assert 0 <= figures.value.min < figures.value.max <= share * 250_000
    assert result["Sailed"].entered == pytest.approx(100, abs=25)
    assert result["Demurrage"].value.mean > 0


def test_convoys_never_meet_and_both_directions_get_their_turn():
    sim = channel().start()
    network, oncoming = sim.model(qs.Network), []
    network["Channel in"].on_enter(lambda _: oncoming.append(network["Channel out"].inside))
    network["Channel out"].on_enter(lambda _: oncoming.append(network["Channel in"].inside))
    result = sim.run(until="100d")
    assert set(oncoming) == {0}
    assert result["At sea"].entered == pytest.approx(20 * 100, rel=0.1)
    assert result["Wait in"].time.mean == pytest.approx(result["Wait out"].time.mean, rel=0.2)


def test_the_coal_terminals_plan_has_its_ships_and_its_findings_name_the_piles():
    sim = stockpile(room=250_000).start()
    result = sim.run(until="200d")
    places = [ship.place for ship in sim.site_plan().of_kind(qs.ShipMark)]
    assert (places.count("alongside"), places.count("anchor")) == (result["Berth"].inside, result["Anchorage"].inside)
    assert places
    assert "for 'Thermal coal' or 'Coking coal'" in " ".join(str(result).split())
