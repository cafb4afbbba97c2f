"""Batteries, chargers and fuel. Every expected figure is a distance times a rate, or an energy over a power."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from fleets.lanes import Site
from fleets.test_traffic_properties import Layout
from fleets.yards import KINDS, STOPS, UNITS, Yard, at, holds, measures

# With 1,000 kWh a kilometre and 3,600 kW, a metre takes 1 kWh and a second of charging gives it back.
PER_METRE, PER_SECOND = 1000, 3600


def electric(kind=None, kwh=200, count=1, chargers=None, idle_kw=0, top_up_below=None, **fleet):
    battery = qs.Battery(kwh, per_km=PER_METRE, idle_kw=idle_kw, charge_below=0.5, top_up_below=top_up_below)
    chargers = chargers or qs.Chargers("Chargers", at=at(0), count=count, kw=PER_SECOND)
    return Yard(kind, battery=battery, chargers=chargers, **fleet)


@pytest.mark.parametrize("kind", [qs.GraphRoads, qs.DynamicGraphRoads, qs.CollisionGraphRoads])
def test_fourteen_boxes_with_one_charge(kind):
    site = qs.Graph()
    site.add_node("Quay", 0, 0)
    site.add_node("Yard", 600, 0)
    site.add_edge("Quay", "Yard", two_way=True)
    supply = {"battery": qs.Battery(20, per_km=2), "chargers": qs.Chargers("Chargers", at="Quay", kw=100.8)}
    yard = Yard(kind(site, **UNITS), at="Quay", speed=5, **supply)
    result = yard.run(yard.carry(yard.network.stock("Boxes", 14), origin="Quay", destination="Yard"), until=3840)
    assert yard.times == pytest.approx([120 + 240 * box + 600 * (box >= 7) for box in range(14)])
    assert holds(result, energy=32.4, charging_time=600, to_charger_time=120, charger_wait_time=0)
    assert holds(result, "Chargers", energy=16.8, peak_load=100.8)
    assert yard.fleet.vehicles[0].charge == pytest.approx(4.4 / 20)


def test_vehicles_queue_for_a_charger():
    yard = electric(size=3, count=2)
    yard.finish(yard.carry(yard.boxes([0] * 6), origin=60, destination=10))
    yard.sim.run(until=130)
    assert [vehicle.state for vehicle in yard.fleet.vehicles] == ["charging", "charging", "waiting to charge"]
    [mark] = yard.sim.site_plan().of_kind(qs.ChargerMark)
    assert (mark.size, mark.in_use, mark.waiting, mark.at) == (2, 2, 1, (0, 0))
    result = yard.sim.run(until=470)
    # All are at the chargers at 120, and need 120 s.
    assert yard.times == [110] * 3 + [350, 350, 470]
    assert (result["Chargers"].wait.max, measures(result, "Chargers")["peak_load"]) == (120, 2 * PER_SECOND)
    [chart] = result["Fleet"].charts
    lines = {layer.name: dict(zip(layer.x, layer.y, strict=True)) for layer in chart.layers}
    assert (lines["Grid load"][120], lines["Grid load"][240]) == (2 * PER_SECOND, PER_SECOND)
    assert lines["Mean charge"][110] == pytest.approx(45)


def test_it_takes_the_nearest_chargers_and_fleets_can_share_them():
    west, east = (qs.Chargers(label, at=at(x), kw=PER_SECOND) for label, x in (("West", 0), ("East", 100)))
    yard = electric(kwh=150, chargers=[west, east])
    other = qs.Fleet("Other", at=at(0), speed=1, battery=qs.Battery(100, per_km=PER_METRE), chargers=east)
    yard.sim.add_model(other)
    yard.sim.at(1, lambda: other.carry(at(0), at(90)))
    result = yard.run(yard.carry(yard.boxes([0]), destination=80), until=1000)
    assert (result["West"].left, result["East"].left, result["East"].wait.max) == (0, 2, 99)


def test_standing_uses_energy_and_sends_an_idle_vehicle_to_charge():
    yard = electric(idle_kw=PER_SECOND / 10)
    result = yard.run(yard.carry(yard.boxes([0]), destination=20, load=100), until=1000)
    # 30 kWh for the job, 70 more in 700 s of standing, and 20 on the way back.
    assert measures(result)["idle_time"] == pytest.approx(700 + 40, abs=1e-3)
    assert measures(result)["charging_time"] == pytest.approx(120, abs=1e-3)
    assert measures(result)["energy"] == pytest.approx(120 + 4, abs=1e-3)


def test_charging_keeps_a_run_going_only_while_jobs_wait():
    yard = electric(idle_kw=1, size=qs.steps({0: 1, 10**6: 0}, repeat=2 * 10**6))
    result = yard.run(yard.carry(yard.boxes([0, 0]), origin=60, destination=0))
    assert yard.times == [120, 360]
    assert result.duration == 360


def test_a_job_ends_a_top_up():
    yard = electric(top_up_below=0.9)
    result = yard.run(yard.carry(yard.boxes([0, 70]), destination=30), until=100)
    assert yard.times == [30, 100]
    assert holds(result, charging_time=10, wait_for_vehicle=0)
    assert yard.fleet.vehicles[0].charge == pytest.approx((200 - 90 + 10) / 200)


def test_a_top_up_gives_way_to_a_vehicle_that_must_charge():
    yard = electric(size=2, top_up_below=0.9)
    result = yard.run(yard.carry(yard.boxes([0, 0], [40, 60]), origin=at, destination=0), until=1000)
    # One tops up from 80, until the other comes at 120.
    assert holds(result, charging_time=40 + 120, charger_wait_time=0)


def test_a_low_vehicle_takes_its_item_on_through_the_next_transport():
    yard = electric(kwh=150, chargers=qs.Chargers("Chargers", at=at(100), kw=PER_SECOND))
    result = yard.run(yard.carry(yard.carry(yard.boxes([0]), "Out", 0, 80), "On", 80, 90), until=1000)
    assert yard.times == [90]
    assert result["Chargers"].left == 1


def test_an_empty_battery_names_the_vehicle_and_the_remedy():
    yard = electric(kwh=150)
    with pytest.raises(qs.RunError, match=r"battery of <vehicle 0 of 'Fleet'> is empty\. Raise charge_below"):
        yard.run(yard.carry(yard.boxes([0]), destination=100))


def test_a_battery_may_run_empty_while_its_vehicle_is_blocked():
    yard = electric(idle_kw=PER_SECOND)
    with pytest.raises(qs.RunError, match=r"at 200.*is empty"):
        yard.run(yard.carry(yard.boxes([0]), destination=10, unload=10**4))


@pytest.mark.parametrize("kind", KINDS)
def test_fuel_is_burnt_by_distance_load_and_standing_time(kind):
    yard = Yard(kind, fuel=qs.Fuel(per_km=100, per_km_loaded=300, idle_per_hour=36))
    result = yard.run(yard.carry(yard.boxes([0]), origin=20, destination=50, load=10), until=100)
    assert result["Fleet"].measures["fuel"][:2] == (pytest.approx(2 + 9 + 0.5), "l")


def test_rates_are_per_kilometre_in_any_unit_and_a_warm_up_is_cut():
    yard = Yard(qs.PlaneRoads(100, 100, distance_unit="mi", speed_unit="mph"), speed=3600, fuel=qs.Fuel(per_km=1))
    result = yard.run(yard.carry(yard.boxes([0]), destination=50), until=100, warmup=40)
    assert measures(result)["fuel"] == pytest.approx(16.09344)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: qs.Battery(0, per_km=1), "kwh"),
        (lambda: qs.Battery(9, per_km=-1), "per_km"),
        (lambda: qs.Battery(9, per_km=1, charge_below=25), "0.25 for 25%"),
        (lambda: qs.Battery(9, per_km=1, charge_to=0.2), "above charge_below"),
        (lambda: qs.Battery(9, per_km=1, top_up_below=1), "between"),
        (lambda: qs.Fuel(per_km=1, idle_per_hour=math.nan), "idle_per_hour"),
        (lambda: qs.Chargers("C", at=at(0), kw=0), "kw"),
        (lambda: qs.Chargers("C", at=[at(0)], count=2, kw=1), "2 chargers, but at= lists 1"),
        (lambda: Yard(battery=qs.Battery(9, per_km=1)), "go together"),
        (lambda: Yard(battery=9), "qs.Battery"),
        (lambda: electric(fuel=qs.Fuel(per_km=1)), "not both"),
        (lambda: electric(chargers=qs.Chargers("C", at="Nowhere", kw=1)).sim.run(), "'C'.*position"),
        (lambda: electric("CollisionGraphRoads", count=2).sim.run(), "a position of its own"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(qs.ModelError, match=message):
        make()


def check_energy(result, fleet, battery, label="Fleet"):
    spent = measures(result, label)
    lacking = sum((1 - vehicle.charge) * battery.kwh for vehicle in fleet.vehicles)
    assert spent["energy"] == pytest.approx(measures(result, "Chargers")["energy"] + lacking, abs=1e-3)
    empty = spent["distance"] - spent["loaded_distance"]
    driving = (empty * battery.per_km + spent["loaded_distance"] * battery.per_km_loaded) / 1000
    return spent, spent["energy"] - driving


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_energy_and_time_add_up(seed):
    pick, anywhere = random.Random(seed).choice, qs.empirical(list(map(at, STOPS)))
    marks = {"charge_below": 0.7, "charge_to": pick([0.9, 1]), "top_up_below": pick([None, 0.85])}
    battery = qs.Battery(1500, per_km=PER_METRE, per_km_loaded=pick([None, 1500]), idle_kw=pick([0, 360]), **marks)
    failures = qs.Breakdowns(every=qs.exponential(mean=300), repair=20, by=pick(["busy", "clock"]))
    yard = Yard(
        pick(["PlaneRoads", "GraphRoads", "DynamicGraphRoads"]),
        seed=seed,
        size=pick([1, 3]),
        assign=pick([None, "nearest_job"]),
        when_idle=pick([None, at(50), anywhere]),
        breakdowns=pick([None, failures]),
        battery=battery,
        chargers=qs.Chargers("Chargers", at=[at(0), at(30)][: pick([1, 2])], kw=5 * PER_SECOND),
    )
    boxes = yard.network.arrivals("Boxes", every=qs.exponential(mean=pick([20, 200])), limit=30).then_queue("Quay")
    result = yard.run(
        yard.carry(boxes, origin=anywhere, destination=anywhere, load=pick([0, 9])), until=pick([900, None])
    )
    spent, standing_energy = check_energy(result, yard.fleet, battery)
    times = {name: time for name, time in spent.items() if name.endswith("time")}
    assert sum(times.values()) == pytest.approx(result["Fleet"].servers * result.duration)
    standing = sum(times[f"{name}_time"] for name in ("idle", "handling"))
    assert standing_energy == pytest.approx(standing * battery.idle_kw / 3600, abs=1e-3)
    assert result["Done"].entered == 30 or result.duration == 900


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_traffic_control_keeps_its_promise_with_charging_and_parking(seed):
    rng = random.Random(seed)
    layout = Layout(rng, rng.randint(2, 6))
    battery = qs.Battery(10**4, per_km=PER_METRE, charge_below=0.97, top_up_below=rng.choice([None, 0.99]))
    site = Site(layout.graph, seed).haul(
        "Fleet",
        layout.homes,
        layout.jobs(15),
        speed=5,
        load=rng.choice([0, 10]),
        assign=rng.choice([None, "nearest_job"]),
        when_idle=rng.choice([None, layout.nodes[0], lambda vehicle: vehicle.home]),
        breakdowns=rng.choice([None, qs.Breakdowns(every=qs.exponential(mean=100), repair=10, by="clock")]),
        battery=battery,
        chargers=qs.Chargers("Chargers", at=rng.sample(layout.nodes, rng.randint(1, 2)), kw=10 * PER_SECOND),
    )
    result = site.run(until=100_000, every=1.9)
    assert check_energy(result, site.fleets["Fleet"], battery)[1] == pytest.approx(0, abs=1e-3)


def test_time_away_to_charge_counts_towards_how_busy_a_fleet_is():
    # A round is 50 s at work, 10 s back to the charger and 60 s of charging.
    yard = electric(kwh=80)
    text = " ".join(str(yard.run(yard.carry(yard.boxes([0] * 20), origin=30, destination=10), until=2400)).split())
    assert "Busiest: 'Fleet' is at work 41.7% of the time, and away to charge for another 58.3%." in text


def test_the_chart_of_a_long_run_has_every_charge_of_the_last_two_days():
    yard = electric(kwh=80)
    result = yard.run(yard.carry(yard.boxes(range(0, 864_000, 3600)), origin=30, destination=10), until=864_000)
    [chart] = result["Fleet"].charts
    (first, last), load = chart.x_range, chart.layers[-1]
    assert (first, last) == (239 * 3600 + 120 - 2 * 86_400, 239 * 3600 + 120)
    assert sum(kw > 0 for time, kw in zip(load.x, load.y, strict=True) if time > first) == 48


def test_chargers_that_stand_apart_are_each_on_the_plan():
    yard = electric(kwh=80, chargers=qs.Chargers("Chargers", at=[at(0), at(100)], kw=PER_SECOND))
    yard.run(yard.carry(yard.boxes([0]), origin=30, destination=10), until=100)
    marks = yard.sim.site_plan().of_kind(qs.ChargerMark)
    assert [(mark.at, mark.size, mark.in_use) for mark in marks] == [((0, 0), 1, 1), ((100, 0), 1, 0)]


def test_of_chargers_that_stand_apart_it_drives_only_to_the_nearest():
    yard = electric(kwh=100, chargers=qs.Chargers("Chargers", at=[at(0), at(50), at(100)], kw=PER_SECOND))
    result = yard.run(yard.carry(yard.boxes([0]), origin=0, destination=60), until=200)
    assert holds(result, to_charger_time=10, charging_time=70)
