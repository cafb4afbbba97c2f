"""What a fleet does with its jobs. Every expected time is a distance over a speed, plus the handling."""

import runpy

import pytest

import quaysim as qs
from fleets.yards import KINDS, UNITS, Yard, at, holds, line, measures
from quaysim.examples.haul import haul


def stacking_times(scenario, tick):
    sim = qs.Simulator(tick=tick)
    scenario.__wrapped__(sim)
    times = []
    sim.model(qs.Network)["Stacked"].on_enter(lambda _: times.append(sim.now))
    sim.run(until="10h")
    return times


@pytest.mark.parametrize("tick", [0.1, 1, 7])
def test_haul_gives_its_known_answer_at_any_tick(tick):
    assert stacking_times(haul, tick) == [190 + 300 * box for box in range(120)]


@pytest.mark.parametrize("tick", [0.1, 1, 7])
def test_the_reference_model_runs_unchanged(shared, tick):
    reference = runpy.run_path(shared / "models" / "haul.py")["haul"]
    assert stacking_times(reference, tick) == [190 + 300 * box for box in range(120)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tick", [0.3, 7])
def test_a_lone_vehicle_keeps_exact_time_on_every_road_model(kind, tick):
    yard = Yard(kind, tick)
    result = yard.run(yard.carry(yard.boxes([1, 2]), origin=20, destination=50, load=4, unload=5))
    assert yard.times == pytest.approx([1 + 20 + 4 + 30 + 5, 60 + 30 + 4 + 30 + 5], abs=1e-5)
    assert holds(result, empty_time=50, loaded_time=60, handling_time=18, held_up_time=0)
    assert holds(result, distance=110, loaded_distance=60, wait_for_vehicle=29, wait_for_pickup=(20 + 88) / 2)
    assert result["Fleet"].busy_time == pytest.approx(128)
    assert tuple(yard.fleet.vehicles[0].position) == at(50)


def test_a_trip_costs_a_few_events_however_long_it_is():
    yard = Yard(tick=0.001)
    yard.finish(yard.carry(yard.boxes([0]), origin=50, destination=100, load=1, unload=1))
    events = sum(1 for _ in iter(yard.sim.step, False))
    assert (yard.times, events <= 6) == ([102], True)


def test_speed_limits_and_units_apply():
    graph = qs.Graph()
    for node, kilometres in (("A", 0), ("B", 1), ("C", 3)):
        graph.add_node(node, kilometres, 0)
    graph.add_edge("A", "B", speed_limit=10)
    graph.add_edge("B", "C")
    yard = Yard(qs.GraphRoads(graph), at="A", speed=40)
    yard.run(yard.carry(yard.boxes([0]), origin="A", destination="C"))
    assert yard.times == [3600 / 10 + 2 * 3600 / 40]


@pytest.mark.parametrize("kind", ["PlaneRoads", "GraphRoads"])
def test_vehicles_are_on_the_road_model(kind):
    yard = Yard(kind, at=[at(0), at(100)])
    yard.run(yard.carry(yard.boxes([0], ["box"]), load=5), until=30)
    first, second = yard.fleet.vehicles
    assert (first.number, first.state, first.item) == (0, "driving loaded", "box")
    assert (second.state, second.item) == ("idle", None)
    assert tuple(yard.roads.position(first)) == pytest.approx(at(25))
    assert yard.roads.within((25, 1), 2) == [first]
    assert yard.roads.objects(qs.FleetVehicle) == [first, second]
    assert yard.sim.result().distance == pytest.approx(25)
    markers = [record for record in yard.sim.live() if isinstance(record, qs.Marker)]
    assert [(marker.name, round(marker.x)) for marker in markers] == [("Fleet", 25), ("Fleet", 100)]
    for meddle in (first.stop, lambda: first.drive_to(at(0)), lambda: yard.roads.remove(second)):
        with pytest.raises(qs.ModelError, match="goes where its network sends it"):
            meddle()


@pytest.mark.parametrize("kind", ["PlaneRoads", "GraphRoads"])
@pytest.mark.parametrize(
    ("dispatch", "pickup"),
    [("nearest", 10), ("longest_idle", 40), (lambda box, idle: max(idle, key=lambda one: one.position.x), 60)],
)
def test_dispatch_rules(kind, dispatch, pickup):
    yard = Yard(kind, at=[at(0), at(100), at(30)], dispatch=dispatch)
    yard.run(yard.carry(yard.boxes([0]), origin=40, destination=50))
    assert yard.times == [pickup + 10]


def test_nearest_goes_by_the_road_and_passes_over_those_that_are_cut_off():
    graph = qs.Graph()
    for node, x in (("Quay", 0), ("Island", 1), ("Over the river", 2), ("Far", 50), ("By tunnel", 90)):
        graph.add_node(node, x, 0)
    for start, length in (("Over the river", 500), ("Far", 50), ("By tunnel", 20)):
        graph.add_edge(start, "Quay", length)
    yard = Yard(qs.GraphRoads(graph, **UNITS), at=["Island", "Over the river", "Far", "By tunnel"])
    yard.run(yard.carry(yard.boxes([0, 0, 0]), origin="Quay", destination="Quay"))
    assert yard.times == [20, 50, 500]


def test_places_and_times_may_be_functions_or_distributions():
    yard = Yard()
    ends = {"origin": lambda box: at(box), "destination": lambda box: qs.choice({at(box + 10): 1})}
    yard.run(yard.carry(yard.boxes([0, 0], [20, 70]), **ends, load=lambda box: box / 10, unload=qs.choice({3: 1})))
    assert yard.times == [20 + 2 + 10 + 3, 35 + 40 + 7 + 10 + 3]


def test_places_are_drawn_in_their_shares():
    yard = Yard()
    result = yard.run(yard.carry(yard.boxes([0] * 2000), destination=qs.choice({at(10): 3, at(90): 1})))
    assert measures(result)["loaded_distance"] / 2000 == pytest.approx(0.75 * 10 + 0.25 * 90, abs=3)


def test_a_place_may_be_an_object_or_inside_an_edge():
    yard = Yard()
    flow = yard.carry(
        yard.boxes([0]), origin=(post := qs.RoadUser(at=at(20))), destination=yard.roads.point_on(at(40), at(50), 5)
    )
    yard.sim.register(post)
    result = yard.run(flow)
    assert yard.times == [45]
    assert result.edges()["passed"].sum() == 4


def test_a_blocked_item_stays_on_its_vehicle():
    yard = Yard()
    yard.finish(yard.carry(yard.boxes([0, 0, 0]), destination=10).then_service("Stack", 100))
    yard.sim.run(until=50)
    assert (yard.fleet.vehicles[0].state, yard.network["Haul"].items, yard.network["Boxes waiting"].items) == (
        "blocked",
        [1],
        [2],
    )
    result = yard.sim.run()
    assert yard.times == [110, 210, 310]
    assert holds(result, blocked_time=80 + 80, idle_time=100)
    assert (result["Haul"].blocked.max, result["Fleet"].busy_time) == (80, 50)


def test_a_crane_is_blocked_until_a_vehicle_is_free():
    yard = Yard()
    result = yard.run(yard.carry(yard.boxes([0, 0, 0]).then_service("Crane", 5), destination=10))
    assert yard.times == [15, 35, 55]
    assert (result["Crane"].blocked.max, result["Crane"].left) == (15, 3)
    assert holds(result, wait_for_vehicle=round((0 + 5 + 15) / 3, 5))


def test_vehicles_wait_under_a_crane_that_loading_needs():
    yard, crane = Yard(size=3), qs.Pool("Crane", 1)
    yard.finish(
        yard.carry(yard.boxes([0, 0, 0]), origin=10, load=7, load_needs=crane, unload=2, unload_needs={crane: 1})
    )
    yard.sim.run(until=12)
    assert [vehicle.state for vehicle in yard.fleet.vehicles] == ["loading", "waiting", "waiting"]
    assert yard.network["Haul"].items == [0, 1, 2]
    result = yard.sim.run()
    assert yard.times == [10 + 7 * turn + 40 + 2 for turn in (1, 2, 3)]
    assert holds(result, waiting_time=7 + 14, handling_time=27)
    assert result["Crane"].busy_time == 27


def test_each_item_may_need_its_own_crane():
    yard, cranes = Yard(size=3), [qs.Pool(f"Crane {i}", qs.steps({0: 0, 100 * i + 1: 1})) for i in range(2)]
    needs = {crane: lambda box, i=i: int(box == i) for i, crane in enumerate(cranes)}
    yard.run(yard.carry(yard.boxes([0, 0, 0], [1, 0, 0]), destination=0, load=5, load_needs=needs))
    assert yard.done == [(6, 0), (11, 0), (106, 1)]


def test_transports_share_a_fleet_in_order_of_asking():
    yard = Yard()
    yard.finish(yard.carry(yard.boxes([0, 2], "ac", "Imports"), "In", 0, 10), "Stacked")
    yard.run(yard.carry(yard.boxes([1, 3], "bd", "Exports"), "Out", 10, 0))
    assert yard.done == [(10, "a"), (20, "b"), (30, "c"), (40, "d")]


def test_one_vehicle_can_serve_two_transports_in_a_row():
    yard = Yard()
    yard.run(yard.carry(yard.carry(yard.boxes([0]), "First", 0, 10), "Second", 20, 30))
    assert yard.times == [30]


def test_two_fleets_at_different_speeds_share_their_roads():
    yard = Yard()
    fast = yard.sim.add_model(qs.Fleet("Fast", at=at(0), speed=5))
    yard.finish(
        yard.boxes([0, 0], label="Urgent").then_transport("Rush", fast, origin=at(0), destination=at(50)), "Rushed"
    )
    result = yard.run(yard.carry(yard.boxes([0, 0])))
    assert yard.times == [10, 30, 50, 150]
    assert result.edges().filter(start=str(at(0)))["passed"].to_list() == [4]


def test_a_job_in_hand_is_finished_after_the_shift():
    yard = Yard(size=qs.steps({0: 1, 60: 0, 120: 1}))
    result = yard.run(yard.carry(yard.boxes([50, 55]), destination=30))
    assert yard.times == [80, 120 + 30 + 30]
    assert holds(result, overtime=20, idle_time=50)
    assert (result["Fleet"].busy_time, result["Fleet"].duty_time) == (90, 60 + 20 + 60)
    assert result["Fleet"].utilization.mean == pytest.approx(90 / 140)


def test_a_vehicle_that_is_off_duty_gets_no_job_however_near_it_is():
    yard = Yard(size=qs.steps({0: 2, 10: 1}), at=[at(0), at(50)])
    yard.run(yard.carry(yard.boxes([20]), origin=50, destination=60))
    assert yard.times == [80]
    assert [vehicle.state for vehicle in yard.fleet.vehicles] == ["idle", "off duty"]


def test_a_fleet_that_is_never_on_duty_has_no_utilization():
    yard = Yard(size=qs.steps({0: 0, 100: 1}))
    result = yard.run(yard.carry(yard.boxes([0])), until=50)
    assert (result["Fleet"].utilization.mean, measures(result)["wait_for_vehicle"]) == (None, None)


def test_a_level_calls_up_more_vehicles():
    drivers = qs.Level("Drivers", 1)
    yard = Yard(size=drivers)
    yard.sim.at(5, lambda: drivers.set(3))
    result = yard.run(yard.carry(yard.boxes([0, 0, 0])))
    assert yard.times == [50, 55, 55]
    assert (len(yard.fleet.vehicles), result["Fleet"].duty_time) == (3, 5 + 3 * 50)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_a_breakdown_stops_a_vehicle_where_it_is(kind):
    yard = Yard(kind, breakdowns=qs.Breakdowns(every=25, repair=100))
    yard.finish(yard.carry(yard.boxes([0]), destination=40, unload=20))
    yard.sim.run(until=60)
    [vehicle] = yard.fleet.vehicles
    assert (vehicle.state, vehicle.position.x) == ("down", pytest.approx(25))
    result = yard.sim.run()
    assert yard.times == [60 + 2 * 100]
    assert holds(result, downtime=200, breakdowns=2, loaded_time=40, handling_time=20, distance=40, held_up_time=0)
    assert result["Fleet"].busy_time == 60
    assert result.edges()["passed"].sum() == (0 if "Plane" in kind else 4)


def test_an_idle_vehicle_that_is_down_gets_no_job():
    yard = Yard(breakdowns=qs.Breakdowns(every=100, repair=30, by="clock"))
    result = yard.run(yard.carry(yard.boxes([110])))
    assert yard.times == [180]
    assert holds(result, idle_time=100, downtime=30, wait_for_vehicle=20)


def test_a_vehicle_that_fails_as_it_hands_over_to_itself_goes_on_after_the_repair():
    yard = Yard(breakdowns=qs.Breakdowns(every=10, repair=100))
    yard.run(yard.carry(yard.carry(yard.boxes([0]), "First", 0, 0, unload=10), "Second", 0, 0, unload=5))
    assert yard.times == [115]


def test_throughput_under_random_breakdowns_follows_the_availability():
    yard = Yard(size=3, breakdowns=qs.Breakdowns(every=qs.exponential(mean=90), repair=qs.exponential(mean=10)))
    boxes = yard.network.stock("Boxes", 20_000)
    result = yard.run(yard.carry(boxes, destination=10), until=50_000)
    assert result["Done"].entered == pytest.approx(3 * 0.9 * 50_000 / 20, rel=0.015)


def test_a_vehicle_finds_another_way_when_an_edge_closes():
    grid = qs.Graph.grid(4, 2, 10)
    yard = Yard(qs.DynamicGraphRoads(grid, **UNITS))
    yard.sim.at(15, lambda: yard.roads.graph.remove_edge((2, 0), (3, 0), two_way=True))
    result = yard.run(yard.carry(yard.boxes([0, 0]), origin=(0, 0), destination=(3, 0)))
    assert yard.times == [50, 150]
    assert result.edges()["passed"].sum() == 15
    assert result.edges().filter(start="(2, 1)", end="(3, 1)")["passed"].item() == 2


def test_a_warm_up_cuts_every_figure():
    yard = Yard()
    flow = yard.carry(yard.boxes([0, 0]), load=10, unload=10)
    result = yard.run(flow, until=200, warmup=35)
    assert holds(result, idle_time=10, empty_time=50, loaded_time=25 + 50, handling_time=30)
    assert holds(result, distance=125, loaded_distance=75, wait_for_vehicle=70)
    assert (result["Fleet"].busy_time, result["Fleet"].duty_time) == (155, 165)
    assert result.edges()["passed"].sum() == 3 + 5 + 5


def test_hooks_traces_shares_and_visits_see_a_transport(tmp_path):
    import polars as pl

    yard, seen, rows = Yard(), [], []
    flow = yard.carry(yard.boxes([0, 0]), destination=10)
    flow.node.on_enter(lambda box: seen.append(("in", box, yard.sim.now)))
    flow.node.on_leave(lambda box: seen.append(("out", box, yard.sim.now)))
    flow.node.split_by(lambda box: box)
    yard.sim.trace(rows.append)
    result = yard.run(flow, visits=tmp_path / "visits.parquet")
    assert seen == [("in", 0, 0), ("out", 0, 10), ("in", 1, 10), ("out", 1, 30)]
    assert [row.time for row in rows if row.event == "arrive"] == [10, 20, 30]
    assert (result["Haul [0]"].time.mean, result["Haul [1]"].time.mean) == (10, 20)
    assert pl.read_parquet(tmp_path / "visits.parquet").filter(node="Haul").height == 2


def test_the_result_is_printed_and_saved_whole(tmp_path):
    result = haul().run(until="1h")
    assert "Busiest: 'Tractors'" in str(result)
    assert "loaded distance 7,200 m" in " ".join(str(result).split())
    result.save(tmp_path / "haul.json")
    loaded = qs.load(tmp_path / "haul.json")
    assert loaded == result
    assert loaded.edges().rows() == [("Quay", "Yard", 12, 0.0), ("Yard", "Quay", 11, 0.0)]


def test_a_fleet_with_no_transport_stands_on_the_road():
    sim = qs.Simulator()
    sim.add_model(qs.Fleet("Spare", 2, at=at(10), speed=1))
    sim.add_model(line())
    result = sim.run(until=5)
    assert (result["Spare"].servers, result["Roads"].inside) == (2, 2)
