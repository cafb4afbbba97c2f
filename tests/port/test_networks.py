"""The parts of the waterside in a network: berths, passages, crane work and their causes of waiting."""

import math
import runpy
from dataclasses import dataclass
from pathlib import Path

import pytest

import quaysim as qs


@dataclass(frozen=True)
class Ship:
    name: str = "Anna"
    length: float = 200
    draught: float = 9
    hours: float = 1
    moves: int = 0


def ships_at(*entries):
    """Each entry is a time and a ship."""
    sim = qs.Simulator(time_unit="h", seed=1)
    return sim, sim.add_model(qs.Network()).arrivals("Ships", source=entries)


def leaving(sim, flow):
    times = []
    flow.then_sink("Sailed").on_enter(lambda ship: times.append((ship.name, pytest.approx(sim.now, abs=1e-6))))
    return times


def bar(**options):
    return qs.Fairway("Bar", 14.5, qs.Tide(range=4, period=12.42), **options)


def sail(ships, fairway, direction="in", **options):
    return ships.then_sail(direction, fairway, direction, time=1.5, draught=lambda ship: ship.draught, **options)


@pytest.mark.parametrize(
    ("metres", "overtake", "mean", "longest"),
    [
        (1000, False, 59.728239, 191.45),
        (1000, True, 12.679154, 109.816667),
        (1200, False, 1.794135, 37.183333),
        (1200, True, 1.761494, 37.183333),
    ],
)
def test_a_year_of_real_calls(shared, metres, overtake, mean, longest):
    sim, quay = qs.Simulator(time_unit="h"), qs.Quay("Quay", metres, margin=20, overtake=overtake)
    log = qs.read_log(shared / "data" / "port_calls" / "container_calls_2021.csv", time="arrival")
    ships = sim.add_model(qs.Network()).arrivals("Ships", log=log).then_queue("Anchorage")
    berth = quay.berth(length=lambda ship: ship["length_m"])
    ships.then_delay("Alongside", lambda ship: ship["departure"] - ship["arrival"], needs=berth).then_sink("Sailed")
    result = sim.run()
    assert (result["Anchorage"].time.mean, result["Anchorage"].time.max) == pytest.approx((mean, longest))
    assert result["Quay"].measures["wait_over_service"].value == pytest.approx(mean / result["Alongside"].time.mean)


def test_the_wait_of_a_ship_counts_from_its_arrival_and_not_from_the_head_of_the_queue():
    sim, ships = ships_at(*[(0, Ship())] * 4)
    quay = qs.Quay("Quay", 300)
    ships.then_queue("Anchorage").then_delay("Alongside", 1.5, needs=quay.berth(200)).then_sink("Sailed")
    assert sim.run()["Quay"].measures["berthed_on_arrival"].value == 0.5


def test_a_ship_that_shifts_berth_may_use_the_stretch_that_it_leaves():
    sim, ships = ships_at((0, Ship()))
    quay = qs.Quay("Quay", 300)
    shifted = ships.then_delay("First", 1, needs=quay.berth(200)).then_delay("Second", 1, needs=quay.berth(200, at=80))
    positions = []
    shifted.node.on_enter(lambda ship: positions.append(quay.position_of(ship)))
    assert (leaving(sim, shifted), sim.run().duration, positions) == ([("Anna", 2)], 2, [80])


def test_poisson_arrivals_wait_for_the_tide():
    # Of each 12.42 h, 9.78 are closed, and a ship that comes then waits for half of that.
    sim = qs.Simulator(time_unit="h", seed=1)
    ships = sim.add_model(qs.Network()).arrivals("Ships", rate=0.3, item=Ship(draught=15.5)).then_queue("Anchorage")
    sail(ships, bar()).then_sink("In port")
    result = sim.run(until=8000)
    assert result["Anchorage"].time.mean == pytest.approx(9.78**2 / 2 / 12.42, abs=0.2)
    assert result["Anchorage"].waited_for == pytest.approx({"Tide": result["Anchorage"].time.mean})
    assert result["Tide"].wait.mean == pytest.approx(result["Anchorage"].time.mean)


def test_the_wait_is_split_into_berth_tide_tugs_pilot_and_oncoming_traffic():
    sim, ships = ships_at((1, Ship(draught=15.5)))
    quay, fairway, tugs, pilot = qs.Quay("Quay", 300), bar(one_way=True), qs.Pool("Tugs", 1), qs.Pool("Pilot", 1)
    call = ships.then_queue("Anchorage").then_subnetwork(
        "Call", lambda ships: sail(ships, fairway, needs=[tugs, pilot]), needs=quay.berth(200)
    )
    times = leaving(sim, call)

    def hold(since, until, claim):
        yield since
        with claim() as held:
            yield held
            yield until - since

    # The window is from 10.35 to 12.99 h.
    sim.process(hold(0, 3, lambda: quay.claim(200)))
    sim.process(hold(10, 10.85, lambda: fairway.claim("out", 0.85, 9)))
    sim.process(hold(9, 11.35, tugs.claim))
    sim.process(hold(9, 11.85, pilot.claim))
    waits = sim.run()["Anchorage"].waited_for
    assert times == [("Anna", 13.35)]
    shared = 1 / 3 + 0.35 / 4
    expected = {"Quay": 2, "Tide": 6 + shared, "Bar": 0.35 / 4 + 0.5 / 3, "Tugs": shared + 0.5 / 3 + 0.25}
    assert waits == pytest.approx(expected | {"Pilot": expected["Tugs"] + 0.5}, abs=1e-6)


def test_a_ship_that_waits_for_water_keeps_its_berth_and_lets_others_sail():
    sim, ships = ships_at((0, Ship("Deep", draught=15.5)), (1, Ship("Shallow")), (2, Ship("Late", length=500)))
    berth = qs.Quay("Quay", 500).berth(lambda ship: ship.length)
    times = leaving(sim, sail(ships.then_queue("Anchorage").then_delay("Alongside", 1, needs=berth), bar(), "out"))
    sim.run()
    assert times == [("Shallow", 3.5), ("Deep", 11.85), ("Late", 12.85)]


def test_a_random_passage_has_water_for_the_time_that_it_then_takes():
    sim = qs.Simulator(time_unit="h", seed=1)
    ships = sim.add_model(qs.Network()).arrivals("Ships", rate=0.3, limit=300).then_queue("Anchorage")
    tugs = qs.Pool("Tugs", 2)
    passage = ships.then_sail("In", bar(), "in", time=qs.uniform(0.5, 3.5), draught=15.5, needs=tugs)
    levels = []
    for hook in (passage.node.on_enter, passage.node.on_leave):
        hook(lambda _: levels.append(2 * math.cos(math.tau * sim.now / 12.42)))
    passage.then_sink("In port")
    assert sim.run()["In"].time.mean == pytest.approx(2, abs=0.15)
    assert min(levels) == pytest.approx(1)


def test_ships_from_two_queues_go_in_convoys():
    sim = qs.Simulator(time_unit="h")
    network, fairway = sim.add_model(qs.Network()), qs.Fairway("Channel", 20, one_way=True, headway=0.25)
    starts = {"in": [], "out": []}
    for way, times in (("in", [0, 0.2, 0.4]), ("out", [0.1, 0.3, 0.5, 1.1])):
        waiting = network.arrivals(f"Come {way}", times=times).then_queue(f"Wait {way}")
        passage = waiting.then_sail(way, fairway, way, time=1, draught=9)
        passage.node.on_enter(lambda _, way=way: starts[way].append(sim.now))
        passage.then_sink(f"Gone {way}")
    result = sim.run()
    assert starts == {"in": [0, 2.5, 2.75], "out": [1, 1.25, 1.5, 3.75]}
    assert result["Channel"].measures["ships_per_convoy"].value == 7 / 4


def test_a_gate_opens_at_the_exact_crossing():
    sim, ships = ships_at((4, Ship("Deep", draught=15.5)), (4, Ship("Less so", draught=14.5)))
    tide = qs.Tide(range=4, period=12)
    times = leaving(sim, ships.then_gate("Sill", tide, lambda ship, level: ship.draught <= 14.5 + level))
    sim.run()
    assert times == [("Less so", 9), ("Deep", 10)]


def test_a_ship_that_is_too_deep_is_named():
    sim, ships = ships_at((0, {"ship": "Berta", "draught": 17}))
    ships.then_queue("Anchorage").then_sail("In", bar(), "in", time=1, draught=lambda row: row["draught"]).then_sink(
        "S"
    )
    with pytest.raises(qs.RunError, match=r"'In' at 0 h: .*\(Berta\) draws 17 m.*rises only to 2 m"):
        sim.run()


def crane_work(*entries, count=4, **options):
    sim, ships = ships_at(*entries)
    quay = qs.Quay("Quay", 1000)
    cranes = qs.QuayCranes("Cranes", quay, count, **{"rate": 30, "per": "h"} | options)
    berth = quay.berth(lambda ship: ship.length)
    return (
        sim,
        cranes,
        lambda work: leaving(sim, ships.then_queue("Anchorage").then_subnetwork("Call", work, needs=berth)),
    )


def moves_of(ship):
    return ship.moves


def test_cranes_work_at_their_rate():
    sim, cranes, call = crane_work((0, Ship("A", moves=300)), (1, Ship("B", moves=120)))
    times = call(lambda ships: ships.then_crane_work("Work", cranes, moves=moves_of, most=3))
    sim.run()
    assert times == [("A", 10 / 3), ("B", 35 / 9)]


def test_equal_ships_are_told_apart():
    sim, cranes, call = crane_work((0, Ship()), (0.5, Ship()))
    times = call(
        lambda ships: ships.then_map("Copy", lambda _: Ship("B")).then_crane_work("W", cranes, moves=60, most=2)
    )
    sim.run(until=0.75)
    ships = sim.site_plan().of_kind(qs.ShipMark)
    assert [(ship.position, ship.progress) for ship in ships] == [(0, 0.75), (200, 0.25)]
    sim.run()
    assert times == [("B", 1), ("B", 1.5)]


def test_crane_work_needs_a_berth():
    sim, ships = ships_at((0, Ship()))
    ships.then_crane_work("Work", qs.QuayCranes("Cranes", qs.Quay("Quay", 500), 2, 30), moves=9).then_sink("Sailed")
    with pytest.raises(qs.RunError, match=r"has no berth at 'Quay'.*needs=quay.berth"):
        sim.run()


def test_charts_stay_small_and_survive_saving(tmp_path):
    def run(days):
        sim, fairway = qs.Simulator(time_unit="h", seed=1), bar(one_way=True)
        ships = sim.add_model(qs.Network()).arrivals("Ships", every=9, item=Ship(draught=15)).then_queue("Anchorage")
        alongside = (
            sail(ships, fairway).then_queue("Wait").then_delay("Alongside", 9, needs=qs.Quay("Quay", 900).berth(200))
        )
        sail(alongside, fairway, "out").then_sink("Sailed")
        return sim.run(until=f"{days}d")

    short, long = run(20), run(200)
    long.save(tmp_path / "run.json")
    loaded = qs.load(tmp_path / "run.json")
    for label in ("Quay", "Tide", "Bar"):
        points = [sum(len(layer.x) for layer in result[label].charts[0].layers) for result in (short, long)]
        assert 0 < points[1] < 1.3 * points[0]
        assert loaded[label].charts == long[label].charts
        assert loaded.plot(label).data


def test_the_chart_of_a_quiet_fairway_reaches_back_to_earlier_ships():
    sim, ships = ships_at(*((100 * number, Ship()) for number in range(30)))
    sail(ships.then_queue("Anchorage"), bar()).then_sink("Sailed")
    inbound, _ = sim.run()["Bar"].charts[0].layers
    assert list(inbound.x[::2]) == [100 * number for number in range(10, 30)]


def test_a_direction_has_one_colour_in_both_charts_even_if_no_ship_goes_the_other_way():
    sim, ships = ships_at((0, Ship(draught=15.5)))
    ships.then_queue("Berth").then_sail("Out", bar(), "out", time=0.5, draught=15.5).then_sink("Sailed")
    result = sim.run()
    drawn = [{trace.name: trace.line.color for trace in result.plot(label).data} for label in ("Bar", "Tide")]
    assert drawn[0]["Outbound"] == drawn[1]["Outbound"] != drawn[0]["Inbound"] == drawn[1]["Inbound"]


def test_ships_far_back_at_anchor_are_drawn_at_their_own_length():
    sim, ships = ships_at(*((0, {"loa": metres}) for metres in (300, 140, 366, 90)))
    berth = qs.Quay("Quay", 400).berth(lambda ship: ship["loa"])
    ships.then_queue("Anchorage").then_delay("Alongside", 10, needs=berth).then_sink("Sailed")
    sim.run(until=1)
    assert sorted(ship.length for ship in sim.site_plan().of_kind(qs.ShipMark)) == [90, 140, 300, 366]


def test_a_report_gives_shares_in_per_cent_and_no_wait_for_the_services():
    sim = qs.Simulator(time_unit="h")
    services = qs.LinerServices("Services", [{"window": "Mon 06:00"}, {"window": "Mon 10:00"}])
    ships = sim.add_model(qs.Network()).arrivals("Ships", source=services).then_queue("Anchorage")
    ships.then_delay("Alongside", 10, needs=qs.Quay("Quay", 300).berth(200)).then_sink("Sailed")
    sim.key_figure("On arrival", "Quay", "berthed_on_arrival", at_least=80)
    result = sim.run(until=100)
    assert (result.key_figures["On arrival"].value, result.key_figures["On arrival"].is_met) == (50, False)
    assert "on window 100%; mean wait after window 3 h" in str(result)
    assert "wait for 'Services'" not in str(result)


def test_the_site_plan_shows_every_ship_where_it_is():
    names = ["Alongside", "Deep", "First at anchor", "Second at anchor"]
    sim, ships = ships_at(
        *((time, Ship(name, draught=15.5 if name == "Deep" else 9)) for time, name in enumerate(names))
    )

    def call(ships):
        return sail(ships.then_queue("Wait"), bar()).then_delay("Work", 50)

    ships.then_queue("Anchorage").then_subnetwork("Call", call, needs=qs.Quay("Quay", 500).berth(200)).then_sink(
        "Sailed"
    )
    sim.run(until=5)
    plan = sim.site_plan()
    assert {ship.name: (ship.place, ship.details.waits_for) for ship in plan.of_kind(qs.ShipMark)} == {
        "Alongside": ("alongside", ""),
        "Deep": ("anchor", "the tide"),
        "First at anchor": ("anchor", "a berth"),
        "Second at anchor": ("anchor", "its turn"),
    }
    assert plan.of_kind(qs.TideMark)[0].window == pytest.approx((10.35, 12.99))


def test_a_crane_says_since_when_it_has_waited_for_a_vehicle():
    sim = qs.Simulator()
    sim.add_model(qs.PlaneRoads(600, 400, distance_unit="m", speed_unit="m/s"))
    tractor = sim.add_model(qs.Fleet("Tractor", 1, at=(0, 0), speed=5))
    quay = qs.Quay("Quay", 600)
    cranes = qs.QuayCranes("Cranes", quay, 1, rate=60, per="h")

    def discharge(moves):
        return moves.then_transport("Carry", tractor, origin=(0, 0), destination=(500, 0), load_needs=cranes.lift())

    ships = sim.add_model(qs.Network()).arrivals("Ships", times=[0])
    ships.then_subnetwork(
        "Call", lambda ship: ship.then_crane_work("Work", cranes, moves=9, under=discharge), needs=quay.berth(300)
    ).then_sink("Sailed")
    # The first cycle ends at 60 s, and the tractor is back at 200.
    sim.run(until=150)
    (crane,) = sim.site_plan().of_kind(qs.CraneMark)
    assert (crane.details.waits_for, crane.details.since) == ("a vehicle", 60)
    assert str(next(look for look in sim.live() if isinstance(look, qs.Look)).details.facts["item"]) == "box 1"


def test_ships_pass_one_that_waits_for_water_before_it_has_a_berth():
    sim, ships = ships_at((1, Ship("Deep", draught=15.5)), (2, Ship("Shallow")))
    berth = qs.Quay("Quay", 300).berth(200)
    times = leaving(
        sim, ships.then_queue("Anchorage").then_subnetwork("Call", lambda ships: sail(ships, bar()), needs=berth)
    )
    sim.run()
    assert times == [("Shallow", 3.5), ("Deep", 11.85)]


def test_arrivals_can_follow_the_tide():
    sim, times = qs.Simulator(time_unit="h", seed=1), []
    rate = qs.Tide(range=4, period=12).map(lambda level: 20 * (level > 1))
    sim.add_model(qs.Network()).arrivals("Boats", rate=rate).then_sink("Come").on_enter(lambda _: times.append(sim.now))
    sim.run(until=240)
    assert len(times) == pytest.approx(20 * 80, rel=0.08)
    assert not any(2 < time % 12 < 10 for time in times)


def test_the_berth_study_takes_40_lines_from_the_raw_file(shared, tmp_path, monkeypatch):
    script = Path(__file__).parents[2] / "benchmarks" / "barcelona.py"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [script.name, str(shared / "data" / "port_calls" / "barcelona_2021.csv")])
    assert runpy.run_path(str(script), run_name="__main__")["result"]["Sailed"].left == 1276
    assert "Berth chart" in (tmp_path / "barcelona.html").read_text(encoding="utf-8")
    assert len(script.read_text(encoding="utf-8").splitlines()) <= 40


def test_a_ship_with_no_draught_is_refused_at_a_quay_with_depths():
    sim, ships = ships_at((0, Ship(draught=None)))
    berth = qs.Quay("Quay", 300, depths={0: 5}).berth(200, lambda ship: ship.draught)
    ships.then_delay("Alongside", 1, needs=berth).then_sink("Sailed")
    with pytest.raises(qs.ModelError, match=r"Anna.*has no draught"):
        sim.run()


@pytest.mark.parametrize("has_basin", [False, True])
def test_ships_that_must_wait_in_a_fairway_are_named(has_basin):
    sim, ships = ships_at((0, Ship()), (2, Ship()))
    ships = sail(ships, bar())
    ships = ships.then_queue("Basin") if has_basin else ships
    ships.then_delay("Alongside", 10, needs=qs.Quay("Quay", 300).berth(200)).then_sink("Sailed")
    said = "".join(sim.run().warnings)
    assert ("1 of the passages through 'Bar' did not end on time" in said and "up to 8 h" in said) != has_basin


def test_a_process_splits_its_wait_among_water_traffic_and_tugs_as_an_item_does():
    """The deep ship comes at 1 h, and has water from 10.35 h. The other ship is through at 10.5 h."""

    def ship(comes, direction, draught):
        yield comes
        with fairway.claim(direction, 1.5, draught, needs=tugs) as passage:
            yield passage
            yield 1.5

    def other_tow():
        yield 10.5
        with tugs.claim(priority=0) as turn:
            yield turn
            yield 0.5

    sim = qs.Simulator(time_unit="h")
    fairway, tugs = sim.add(bar(one_way=True)), sim.add(qs.Pool("Tugs", 1))
    sim.process(ship(1, "in", 15.5), "Deep")
    sim.process(ship(9, "out", 9))
    sim.process(other_tow())
    result = sim.run()
    with_water, without = (10.5 - 10.35) / 2, (10.35 - 9) / 3
    split = {"Tide": 8 + without, "Bar": without + with_water, "Tugs": without + with_water + 0.5}
    assert result["Deep"].waited_for == pytest.approx(split)
    assert {label: result[label].wait.max for label in split} == pytest.approx(split)


def test_a_run_can_start_with_a_ship_under_the_cranes():
    def forecast(**state):
        sim, ships = ships_at((1, Ship("Berta", moves=60)))
        quay = qs.Quay("Quay", 500)
        cranes = qs.QuayCranes("Cranes", quay, 2, rate=30)
        berth = quay.berth(200, at=lambda ship: 150 if ship.name == "Anna" else None)

        def work(alongside):
            return alongside.then_crane_work("Work", cranes, moves=lambda ship: ship.moves)

        times = leaving(sim, ships.then_queue("Anchorage").then_subnetwork("Call", work, needs=berth))
        sim.model(qs.Network).start_with("Work", Ship(moves=180), spent=5, **state)
        return times, sim.run()

    times, result = forecast()
    assert times == [("Anna", 3), ("Berta", 4)]  # Anna lies in the middle, and leaves no room on either side
    assert result["Work"].time.max == 5 + 3
    with pytest.raises(qs.ModelError, match="moves that are left"):
        forecast(left=2)
