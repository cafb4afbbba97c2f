"""What the built-in models show of themselves."""

import math
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import RandomNetwork
from network.random_operations import RandomOperations
from quaysim.network.analysis.shape import main_inputs
from quaysim.network.engine.items import NO_ITEM
from quaysim.viewer.display.frames import Frames
from viewer.watching import Watched

METRES = {"distance_unit": "m", "speed_unit": "m/s"}


def live(sim, kind):
    return [record for record in sim.live() if isinstance(record, kind)]


def statuses(sim, until):
    sim.run(until)
    return {status.path: status for status in live(sim, qs.Status)}


@pytest.fixture
def sim():
    return qs.Simulator()


def test_a_full_line_is_closed_and_blocks_what_feeds_it(sim):
    boxes = sim.add_model(qs.Network()).arrivals("In", times=[0] * 6).then_queue("Queue")
    boxes.then_service("Fast", 1, servers=2).then_map("Stamp", str).then_service("Slow", 100).then_sink("Out")
    assert statuses(sim, 10) == {
        "In": qs.Status("In", 6, None, "arrived"),
        "Queue": qs.Status("Queue", 3, None, "waiting", is_stopped=True),
        "Fast": qs.Status("Fast", 2, 2, "busy", blocked=2, is_closed=True),
        "Stamp": qs.Status("Stamp", 1, None, "passed", is_closed=True),
        "Slow": qs.Status("Slow", 1, 1, "busy", is_closed=True),
        "Out": qs.Status("Out", 0, None, "done"),
    }


def test_a_fork_is_closed_only_once_all_its_lanes_are(sim):
    lanes = sim.add_model(qs.Network()).arrivals("In", times=[1, 2]).then_fork("Fork", 2)
    qs.join("Join", [lane.then_service(f"Lane {i}", 10) for i, lane in enumerate(lanes)]).then_sink("Out")
    assert [statuses(sim, time)["Fork"].is_closed for time in (1, 2, 11)] == [False, True, False]


def test_a_full_subnetwork_is_closed(sim):
    outside = sim.add_model(qs.Network()).arrivals("In", times=[1, 2]).then_queue("Outside")
    outside.then_subnetwork("Site", lambda flow: flow.then_delay("Stay", 10), capacity=2).then_sink("Out")
    assert statuses(sim, 1)["Site"] == qs.Status("Site", 1, 2)
    assert statuses(sim, 2)["Site"] == qs.Status("Site", 2, 2, is_closed=True)


def test_a_users_node_shows_like_a_built_in_one(sim):
    class Lock(qs.ContainerNode):
        def receive(self, visit):
            self.output.offer(visit)
            if self.inside == 2:
                self.input.close()

    ships = sim.add_model(qs.Network()).arrivals("In", times=[1, 2, 3])
    ships.then(Lock("Lock")).then_service("Berth", 100).then_sink("Out")
    assert statuses(sim, 5)["Lock"] == qs.Status("Lock", 2, blocked=2, is_closed=True)


def test_gates_shifts_pools_and_levels(sim):
    network = sim.add_model(qs.Network())
    is_open, staff, quay = qs.Level("Open", False), qs.Level("Staff", 0), qs.Pool("Quay", 300, unit="m")
    network.add(qs.Level("Direction", "inbound"))
    ships = network.arrivals("In", times=[1]).then_gate("Gate", is_open)
    ships.then_service("Berth", 100, servers=staff, needs={quay: 120}).then_sink("Out")
    sim.at(5, lambda: (is_open.set(True), staff.set(2)))

    before, after = statuses(sim, 2), statuses(sim, 6)
    assert before["Gate"] == qs.Status("Gate", 1, None, "waiting, shut", is_stopped=True)
    assert before["Berth"][1:4] == (None, 0, "off duty")
    assert after["Berth"] == qs.Status("Berth", 1, 2, "busy")
    assert after["Quay"] == qs.Status("Quay", 120, 300, "m in use")
    assert (after["Staff"].amount, after["Direction"].word) == (2, "inbound")


def test_a_batch_is_open_while_it_gathers(sim):
    boxes = sim.add_model(qs.Network()).arrivals("In", times=[1, 2, 3, 4])
    boxes.then_batch("Batch", 2).then_service("Oven", 100).then_sink("Out")
    assert statuses(sim, 3)["Batch"] == qs.Status("Batch", 1, None, "gathered")
    assert statuses(sim, 4)["Batch"] == qs.Status("Batch", 2, None, "gathered", blocked=2, is_closed=True)


@settings(max_examples=150)
@given(st.sampled_from([RandomNetwork, RandomOperations]), st.integers(0, 10_000), st.integers(1, 40))
def test_closed_is_what_a_node_would_answer_if_it_were_asked(kind, seed, time):
    model = kind(seed)
    with suppress(qs.DeadlockError):  # a network that is stuck is shown too
        model.sim.run(time)
    shown = {status.path: status for status in live(model.sim, qs.Status)}
    for path, node in model.network.nodes.items():
        links = [port.link for port in main_inputs(node)]
        if shown[path].is_closed and not any(link.depends_on_item for link in links):
            assert not any(link.accepts(NO_ITEM, None) for link in links), path


def test_a_vehicle_moves_between_events(sim):
    sim.add_model(qs.PlaneRoads(100, 50, **METRES))
    sim.register(qs.Mover(at=(0, 0), speed=2)).drive_to((100, 0))
    with Watched.simulator(sim) as watched:
        points = [watched.do("run to", time)["map"]["points"] for time in ("5", "20")]
        cell = watched.run.frames.road_map["cell"]
    assert [x * cell for x, _ in points] == pytest.approx([10, 40])


def test_a_ticked_vehicle_is_ahead_of_the_clock():
    class Steered(qs.Mover):
        def tick(self, lapse):
            self.roads.move_to(self, (100, 0), lapse)

    sim = qs.Simulator(tick=10)
    sim.add_model(qs.PlaneRoads(100, 50, **METRES))
    sim.register(Steered(at=(0, 0), speed=1))
    sim.run(14)
    assert [(marker.x, marker.ahead) for marker in live(sim, qs.Marker)] == [(20, 6)]


def line_of_roads(*lengths, has_coordinates=True):
    graph = qs.Graph()
    for node in range(len(lengths) + 1):
        graph.add_node(node, *((sum(lengths[:node]), 0) if has_coordinates else ()))
    for node, length in enumerate(lengths):
        graph.add_edge(node, node + 1, length=length)
    return graph


def test_a_vehicle_points_along_its_road_when_it_is_first_seen(sim):
    graph = qs.Graph()
    graph.add_node("north", 0, 50)
    graph.add_node("south", 0, 0)
    graph.add_edge("north", "south")
    sim.add_model(qs.GraphRoads(graph, **METRES))
    sim.register(qs.Mover(at="north", speed=1)).drive_to("south")
    sim.run(10)
    assert Frames().pack(sim)["map"]["headings"] == [pytest.approx(-math.pi / 2, abs=0.01)]


def test_the_map_is_sent_again_only_after_an_edit(sim):
    roads = sim.add_model(qs.DynamicGraphRoads(line_of_roads(10, 10), **METRES))
    frames = Frames()
    versions = [frames.pack(sim)["map"]["version"] for _ in range(2)]
    roads.graph.remove_edge(1, 2)
    assert [*versions, frames.pack(sim)["map"]["version"]] == [1, 1, 2]
    assert frames.road_map["edges"] == [0, 1]


def test_a_graph_without_coordinates_is_sketched_in_proportion(sim):
    roads = sim.add_model(qs.GraphRoads(line_of_roads(10, 30, 20, has_coordinates=False), **METRES))
    sim.register(qs.RoadUser(at=roads.point_on(1, 2, 15)))
    (road_map,), (marker,) = live(sim, qs.RoadMap), live(sim, qs.Marker)
    whole = math.dist(road_map.nodes[0], road_map.nodes[3])
    shares = [math.dist(road_map.nodes[0], point) / whole for point in (road_map.nodes[1], (marker.x, marker.y))]
    assert (shares, road_map.scale) == (pytest.approx([10 / 60, 25 / 60], abs=0.01), None)


def test_a_vehicle_that_cannot_go_on_marks_its_edge(sim):
    sim.add_model(qs.CollisionGraphRoads(line_of_roads(20, 20), **METRES))
    sim.register(qs.Mover(at=2, speed=1))
    sim.register(qs.Mover(at=0, speed=1)).drive_to(2)
    sim.run(60)
    assert live(sim, qs.HoldUps)[0].amounts == {(1, 2): 1}


def test_parcels_vehicles_and_depots_have_their_own_looks(sim):
    sim.add_model(qs.PlaneRoads())
    delivery = sim.add_model(qs.PickupDelivery())
    van, _ = sim.register(qs.Vehicle(at=(1, 1))), sim.register(qs.Depot(at=(2, 2)))
    taken, _ = (sim.register(qs.Parcel(at=(1, 1), to=(3, 3))) for _ in range(2))
    delivery.pick_up(van, taken)
    styles = Frames().pack(sim)["map"]["styles"]
    assert sorted((style["name"], style["shape"], style["state"]) for style in styles) == [
        ("Depot", "house", ""),
        ("Parcel", "square", "available"),
        ("Vehicle", "arrow", "loaded"),
    ]


def test_messages_are_kept_only_for_a_watcher_and_only_a_few(sim):
    class Talker(qs.RoadUser, qs.CommUser, qs.TickListener):
        def tick(self, lapse):
            self.device.broadcast("hello")

    sim.add_model(qs.PlaneRoads())
    sim.add_model(qs.Comm(range=2))
    for x in (0, 1, 9):
        sim.register(Talker(at=(x, 0)))
    sim.run(5)
    assert live(sim, qs.Signal) == []
    sim.run(6)
    assert live(sim, qs.Signal) == [qs.Signal(0, 1), qs.Signal(1, 0)]
    sim.run(1_000)
    assert 0 < len(live(sim, qs.Signal)) <= 300


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([None], "must give qs.Status"),
        ([qs.Marker("a", 0, 0, "Buoy")], "needs a map"),
        ([qs.RoadMap((0, 0), (1, 1), "m"), qs.Marker("a", math.nan, 0, "Buoy")], "finite"),
    ],
)
def test_what_cannot_be_shown_is_refused(sim, records, message):
    sim.add_model(qs.Model()).live = lambda: records
    with pytest.raises(qs.ModelError, match=message):
        Frames().pack(sim)


def notes_of(sim, path, times):
    for time in times:
        sim.run(time)
        yield next(each for each in live(sim, qs.Status) if each.path == path)


def test_a_gate_says_when_it_next_opens_or_what_its_value_is(sim):
    daylight, calm = qs.steps({0: False, 6: True, 18: False}, repeat=24), qs.steps({0: False, 20: True})
    ships = sim.add_model(qs.Network()).arrivals("Ships", times=[1])
    ships = ships.then_gate("Lock", [daylight, calm]).then_gate("Bar", qs.steps({0: 12.5, 40: 14}), lambda *_: True)
    ships.then_sink("In")
    assert [each[-2:] for each in notes_of(sim, "Lock", (1, 7, 30))] == [("opens", 30), ("opens", 30), ("shuts", 42)]
    assert [each[-2:] for each in notes_of(sim, "Bar", (31, 40))] == [("12.5, changes", 40), ("14", None)]


def test_a_load_says_how_full_it_is_and_when_it_leaves(sim):
    network = sim.add_model(qs.Network())
    cars = network.arrivals("Cars", times=[2, 3, 4]).then_queue("Lanes")
    network.arrivals("Ferries", times=[1]).then_queue("Off").then_load("Board", cars, room=8, until=20).then_sink(
        "Gone"
    )
    [status] = notes_of(sim, "Board", [5])
    assert (status.amount, status.of, status.note, status.note_time) == (3, 8, "leaves", 21)


def test_a_vehicle_says_its_job_and_since_when_it_has_been_held_up_by_whom(sim):
    roads = sim.add_model(qs.CollisionGraphRoads(line_of_roads(100, 100, 100), **METRES))
    fleet = sim.add_model(qs.Fleet("AGV", at=[0], speed=5))
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", times=[0], item=lambda: "MSKU 1").then_queue("Quay")
    boxes.then_transport("Haul", fleet, origin=0, destination=3, load=10).then_sink("Yard")
    sim.register(qs.Mover(at=2, speed=1)).name = "Sweeper"
    sim.run(600)
    card = Frames().pack(sim, None)["map"]["cards"][str(roads.marker_id(fleet.vehicles[0]))]
    lines = dict(card["lines"])
    # It sets off at 10 s, and stops somewhere on the second edge.
    assert re.fullmatch(r"Day 1, Mon 00:00:(3\d|4\d|50) \(9 min.*\)", lines.pop("since"))
    assert card["name"] == "AGV 0"
    assert lines == {"state": "held up", "job": "Haul", "waits for": "Sweeper", "item": "MSKU 1", "bound for": "3"}


def test_a_gate_with_a_test_says_when_one_of_those_who_wait_will_pass(sim):
    draughts = iter([15, 14])
    ships = sim.add_model(qs.Network()).arrivals("Ships", times=[1, 5], item=lambda: next(draughts))
    depth = qs.steps({0: 12, 10: 13, 20: 14, 30: 15, 40: None})
    ships.then_gate("Bar", depth, lambda draught, depth: draught <= depth).then_sink("In")
    notes = [each[-2:] for each in notes_of(sim, "Bar", (2, 6, 21))]
    assert notes == [("12, opens", 30), ("12, opens", 20), ("14, opens", 30)]


def test_a_gate_on_the_tide_says_when_there_will_be_water():
    sim = qs.Simulator(time_unit="h")
    ships = sim.add_model(qs.Network()).arrivals("Ships", times=[5])
    ships.then_gate("Bar", qs.Tide(range=4, period=12), lambda _, level: level >= 1).then_sink("In")
    [status] = notes_of(sim, "Bar", [6])
    # 2 cos(2 pi t / 12) is 1 again at 10 h.
    assert (status.note, status.note_time) == ("-2, opens", pytest.approx(10, abs=0.04))


def test_a_vehicle_names_what_it_needs_to_be_loaded(sim):
    roads = sim.add_model(qs.GraphRoads(line_of_roads(100), **METRES))
    fleet = sim.add_model(qs.Fleet("AGV", 2, at=0, speed=5))
    needs = [qs.Pool("Quay crane", 1), qs.Pool("Lashers", 9)]
    boxes = sim.add_model(qs.Network()).stock("On board", 2)
    boxes.then_transport("Haul", fleet, origin=0, destination=1, load=60, load_needs=needs).then_sink("Yard")
    sim.run(30)
    cards = Frames().pack(sim, None)["map"]["cards"]
    waits = [dict(cards[str(roads.marker_id(vehicle))]["lines"]).get("waits for") for vehicle in fleet.vehicles]
    assert waits == [None, "Quay crane, to be loaded"]
