import pytest

import quaysim as qs
from quaysim.examples.charging import BatteryPowered, Charging, charging


def test_two_vehicles_take_turns_at_one_charger():
    sim, done = qs.Simulator(time_unit="min"), []
    sim.add_model(qs.PlaneRoads())
    station = sim.add_model(Charging(chargers=1, kilowatts=120))
    for _ in range(2):
        vehicle = sim.register(BatteryPowered((0, 0), 60))
        vehicle.drive_to((3, 4), lambda vehicle=vehicle: station.charge(vehicle, lambda: done.append(sim.now)))
    chargers = sim.run()["Chargers"]
    # Each drives 5 km in 5 minutes, and then takes 20 kWh in 10.
    assert (done, chargers.time.mean, chargers.measures["energy"].value) == ([15, 25], 15, pytest.approx(40))


def test_the_energy_is_that_of_the_distance_less_what_the_batteries_lack():
    result = charging().run()
    lacking = 4 * result["Roads"].measures["distance"].value - result["Chargers"].measures["energy"].value
    assert 0 < lacking < 12 * 100


def test_with_a_charger_each_nobody_waits():
    stays = charging(chargers=12).run()["Chargers"].time
    assert 80 / 300 * 60 < stays.min < stays.max < 100 / 300 * 60


def test_it_needs_a_charger():
    with pytest.raises(qs.ModelError, match="needs a charger"):
        charging(chargers=0).run()
