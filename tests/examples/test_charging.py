import math

import pytest

import quaysim as qs
from quaysim.examples.charging import BLOCKS, CRANES, charging


def test_a_move_takes_the_energy_of_its_distances():
    result = charging().run(until="1d")
    fleet = {name: measure.value for name, measure in result["Carriers"].measures.items()}
    loaded = sum(math.dist(a, b) for a in CRANES.values for b in BLOCKS.values) / 40
    assert fleet["loaded_distance"] / result["Carriers"].left == pytest.approx(loaded, rel=0.04)
    standing = fleet["idle_time"] + fleet["handling_time"]
    energy = (3 * fleet["distance"] + 2 * fleet["loaded_distance"]) / 1000 + 5 * standing / 60
    assert result["Energy per move"].value.mean == pytest.approx(energy / result["Carriers"].left)


def test_with_a_charger_each_nobody_waits():
    chargers = charging(chargers=12).run(until="1d")["Chargers"]
    assert chargers.wait.max == 0
    assert 75 / 300 * 60 < chargers.time.min < chargers.time.max < 100 / 300 * 60


def test_one_charger_limits_the_moves_to_what_its_power_pays_for():
    result = charging(chargers=1, kilowatts=200).run(until="2d")
    assert result["Carriers"].left / 36 == pytest.approx(200 / result["Energy per move"].value.mean, rel=0.05)


def test_it_needs_a_charger():
    with pytest.raises(qs.ModelError, match=r"'Chargers'.*count"):
        charging(chargers=0).run()
