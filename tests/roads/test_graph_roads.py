import pytest

import quaysim as qs
from roads.worlds import GRAPHS, METRES, graph_of, lapse, on_graph, xy

on_each = pytest.mark.parametrize("model", GRAPHS)


def road(length=100, **edge):
    return graph_of({"A": (0, 0), "B": (length, 0)}, "AB", **edge)


def bypass():
    """S to A to B is 130 long, or 150 by way of C."""
    return graph_of({"S": (-50, 0), "A": (0, 0), "B": (80, 0), "C": (40, 30)}, "SAB", "ACB", two_way=True)


@on_each
def test_worked_example_6_limits_apply_edge_by_edge(model):
    graph = graph_of({"A": (0, 0), "B": (30, 0), "C": (30, 40)}, "BC")
    graph.add_edge("A", "B", speed_limit=5)
    sim, roads = on_graph(model, graph)
    car = sim.register(qs.Mover("A", 10))
    assert (roads.move_to(car, "C", lapse(8)).distance, xy(car)) == (pytest.approx(50), pytest.approx((30, 20)))


@on_each
def test_worked_example_7_coordinates_follow_the_declared_length(model):
    graph = graph_of({"A": (0, 0), "B": (100, 0)}, "AB", length=200)
    sim, roads = on_graph(model, graph)
    car = sim.register(qs.Mover("A", 10))
    roads.move_to(car, "B", lapse(5))
    assert (xy(car), car.position.edge, car.position.offset) == (pytest.approx((25, 0)), ("A", "B"), pytest.approx(50))


@on_each
def test_worked_example_8_no_u_turns(model):
    sim, roads = on_graph(model, road(two_way=True))
    car = sim.register(qs.Mover(roads.point_on("A", "B", 30), 10))
    for behind in ("A", roads.point_on("A", "B", 29), roads.point_on("B", "A", 10)):
        with pytest.raises(qs.ModelError, match="next waypoint"):
            roads.follow_path(car, [behind], lapse(60))
    assert roads.move_to(car, "A", lapse(60)).distance == 170


@pytest.mark.parametrize(("by", "minutes"), [("length", 36), ("time", 18)])
def test_worked_example_9_shortest_and_fastest(by, minutes):
    graph = graph_of({"A": (0, 0), "B": (12, 0), "C": (6, 5)}, "ACB", length=9, speed_limit=60)
    graph.add_edge("A", "B", speed_limit=20)
    sim = qs.Simulator(time_unit="min")
    roads = sim.add_model(qs.GraphRoads(graph, route_by=by))
    sim.register(qs.Mover("A", 60)).drive_to("B")
    assert (roads.route("A", "B", 60).time, sim.run().duration) == (pytest.approx(minutes), minutes)


@on_each
@pytest.mark.parametrize(("target", "length"), [(("A", "B", 70), 40), (("A", "B", 20), 190), (("B", "A", 70), 140)])
def test_routes_between_points_inside_edges(model, target, length):
    sim, roads = on_graph(model, road(two_way=True))
    car, point = sim.register(qs.Mover(roads.point_on("A", "B", 30), 10)), roads.point_on(*target)
    assert roads.route(car, point).length == roads.move_to(car, point, lapse(60)).distance == length
    assert car.position == point


def test_a_path_goes_one_edge_at_a_time():
    sim, roads = on_graph(qs.GraphRoads, bypass())
    car = sim.register(qs.Mover("S", 10))
    with pytest.raises(qs.ModelError, match="one edge away"):
        roads.follow_path(car, ["B"], lapse(60))
    assert roads.follow_path(car, ["S", "A", roads.point_on("A", "C", 5), "C"], lapse(60)).distance == 100


def test_opposite_edges_are_not_confused_and_vehicles_pass_through_each_other():
    sim, roads = on_graph(qs.GraphRoads, road(two_way=True))
    out, back = sim.register(qs.Mover("A", 10)), sim.register(qs.Mover("B", 10))
    start, end = sim.register(qs.RoadUser("A")), sim.register(qs.RoadUser("B"))
    roads.move_to(out, "B", lapse(5))
    roads.move_to(back, "A", lapse(5))
    assert (xy(out), roads.objects_at(out)) == (pytest.approx(xy(back)), [])
    assert roads.objects_on("A", "B") == [out, start, end]
    assert roads.move_to(out, "B", lapse(5)).arrived


@on_each
def test_an_unreachable_target_names_both_ends(model):
    sim, roads = on_graph(model, road())
    with pytest.raises(qs.NoRouteError, match="from 'B' to 'A'"):
        roads.move_to(sim.register(qs.Mover("B", 1)), "A", lapse(1))


@on_each
def test_a_map_with_no_coordinates(model):
    sim, roads = on_graph(model, graph_of(dict.fromkeys("ABC", ()), "ABC", length=40))
    car, sign = sim.register(qs.Mover("A", 10)), sim.register(qs.RoadUser("C"))
    car.drive_to(sign)
    sim.run(until=5)
    assert (car.position.edge, car.position.offset) == (("B", "C"), pytest.approx(10))
    for call in (lambda: car.position.x, lambda: roads.nearest(car), lambda: roads.within("A", 5)):
        with pytest.raises(qs.ModelError, match="no coordinates"):
            call()
    sim.run()
    assert roads.objects_at("C") == [car, sign]


def test_a_graph_with_units_is_converted_and_edited_through_the_model():
    graph = qs.Graph(distance_unit="km", speed_unit="km/h")
    graph.merge(road(2, speed_limit=36))
    sim, roads = on_graph(qs.DynamicGraphRoads, graph)
    with pytest.raises(qs.ModelError, match=r"Edit roads\.graph"):
        graph.remove_edge("A", "B")
    sim.register(qs.Mover("A", 50)).drive_to("B")
    assert (sim.run().duration, roads.graph.edge("A", "B").length) == (200, 2000)


def test_a_static_graph_cannot_be_edited():
    with pytest.raises(qs.ModelError, match="frozen"):
        qs.GraphRoads(road()).graph.remove_edge("A", "B")


@pytest.mark.parametrize("model", GRAPHS[1:])
class TestEdits:
    def test_the_next_move_and_snapshot_follow_an_edit(self, model):
        sim, roads = on_graph(model, bypass())
        car = sim.register(qs.Mover("S", 10))
        roads.move_to(car, "B", lapse(1))
        before = roads.snapshot()
        roads.graph.remove_edge("A", "B")
        assert (before.route("S", "B").length, roads.snapshot().route("S", "B").length) == (130, 150)
        assert roads.move_to(car, "B", lapse(60)).distance == pytest.approx(140)

    @pytest.mark.parametrize(
        ("edit", "arrival"),
        [
            (lambda graph: graph.remove_edge("A", "B"), 15),
            (lambda graph: graph.change_edge("A", "B", speed_limit=4), 5 + 20),
            (lambda graph: graph.change_edge("A", "B", length=20), 7),
            (lambda graph: graph.remove_node("C"), 13),
        ],
    )
    def test_a_trip_follows_an_edit(self, model, edit, arrival):
        sim, roads = on_graph(model, bypass())
        arrivals = []
        sim.register(qs.Mover("S", 10)).drive_to("B", then=lambda: arrivals.append(sim.now))
        sim.at(2.5, lambda: edit(roads.graph))
        sim.run()
        assert arrivals == [arrival]

    def test_a_trip_that_is_cut_off_fails(self, model):
        sim, roads = on_graph(model, bypass())
        car = sim.register(qs.Mover("S", 10))
        car.drive_to("B")
        sim.at(2, lambda: [roads.graph.remove_edge("A", end) for end in "BC"])
        with pytest.raises(qs.NoRouteError, match="from 'A' to 'B'"):
            sim.run()
        assert xy(car) == pytest.approx((-30, 0))

    def test_a_refused_trip_to_an_earlier_target_does_not_begin(self, model):
        sim, roads = on_graph(model, graph_of({"A": (0, 0), "B": (50, 0), "C": (90, 0)}, "ABC"))
        car = sim.register(qs.Mover("A", 10))
        roads.move_to(car, "C", lapse(1))
        roads.graph.remove_edge("B", "C")
        with pytest.raises(qs.NoRouteError):
            car.drive_to("C")
        assert not car.is_driving

    @pytest.mark.parametrize(
        "edit",
        [
            lambda graph: graph.remove_edge("A", "S", two_way=True),
            lambda graph: graph.change_edge("S", "A", speed_limit=1),
            lambda graph: graph.remove_node("A"),
            lambda graph: graph.remove_node("C"),
        ],
    )
    def test_what_is_in_use_cannot_be_edited(self, model, edit):
        sim, roads = on_graph(model, bypass())
        arrivals = []
        sim.register(qs.RoadUser("C"))
        sim.register(qs.Mover("S", 10)).drive_to("B", then=lambda: arrivals.append(sim.now))
        sim.run(until=2)
        with pytest.raises(qs.ModelError, match="while a"):
            edit(roads.graph)
        sim.run()
        assert (len(roads.graph.edges), arrivals) == (8, [13])

    def test_a_node_with_an_object_keeps_its_last_edge(self, model):
        sim, roads = on_graph(model, road(two_way=True))
        sim.register(qs.RoadUser("B"))
        roads.graph.remove_edge("A", "B")
        with pytest.raises(qs.ModelError, match="'B' would lose its last edge"):
            roads.graph.remove_edge("B", "A")

    def test_without_the_check_a_vehicle_drives_out_of_a_removed_edge(self, model):
        sim, roads = on_graph(model, bypass(), check_edits=False)
        arrivals = []
        sim.register(qs.Mover("S", 10)).drive_to("B", then=lambda: arrivals.append(sim.now))
        sim.at(2, lambda: roads.graph.remove_edge("S", "A"))
        sim.run()
        assert arrivals == [13]


def lane(graph=None):
    return on_graph(qs.CollisionGraphRoads, graph or road(20, two_way=True), vehicle_length=3, min_distance=1)


@pytest.mark.parametrize(("offset", "held"), [(0, "A"), (3.9, "A"), (4, ""), (16, ""), (16.1, "B"), (20, "B")])
def test_worked_example_10_which_nodes_are_held(offset, held):
    sim, roads = lane()
    car = sim.register(qs.Mover("A", 1))
    roads.move_to(car, roads.point_on("A", "B", offset), lapse(60))
    assert "".join(filter(roads.is_occupied, "AB")) == held


def test_worked_example_11_a_follower_keeps_its_distance():
    sim, roads = lane()
    sim.register(qs.Mover(roads.point_on("A", "B", 12), 1))
    sim.register(qs.RoadUser(roads.point_on("A", "B", 5)))
    follower, budget = sim.register(qs.Mover("A", 2)), lapse(10)
    roads.move_to(follower, "B", budget)
    assert (follower.position.offset, budget.used) == (8, 4)
    assert (roads.move_to(follower, "B", budget).distance, budget.used) == (0, 4)


def test_worked_example_12_meeting_head_on():
    sim, roads = lane()
    sim.register(qs.Mover(roads.point_on("A", "B", 6), 1))
    other = sim.register(qs.Mover("B", 1))
    with pytest.raises(qs.DeadlockError, match="'B' -> 'A'"):
        roads.move_to(other, "A", lapse(1))
    assert other.position.node == "B"


def test_a_short_edge_holds_both_ends_until_the_vehicle_is_removed():
    sim, roads = lane(road(6))
    car = sim.register(qs.Mover(roads.point_on("A", "B", 3), 1))
    for node in "AB":
        with pytest.raises(qs.ModelError, match="held by another"):
            sim.register(qs.Mover(node, 1))
    sim.unregister(car)
    sim.register(qs.RoadUser("A"))
    assert not any(map(roads.is_occupied, "AB"))


def test_whoever_moves_first_wins_a_junction():
    sim, roads = lane(graph_of({"W": (-20, 0), "N": (0, 20), "X": (0, 0)}, "WX", "NX"))
    west, north = sim.register(qs.Mover("W", 17)), sim.register(qs.Mover("N", 100))
    roads.move_to(west, "X", lapse(1))
    assert roads.move_to(north, "X", lapse(1)).distance == 16


def full_triangle():
    sim, roads = lane(graph_of({"A": (0, 0), "B": (4, 0), "C": (2, 3), "Out": (-9, 0)}, "ABCA", ["A", "Out"]))
    return roads, [sim.register(qs.Mover(node, 1)) for node in "ABC"]


def test_a_circular_wait_names_its_vehicles():
    roads, (a, b, c) = full_triangle()
    roads.move_to(a, "B", lapse(1))
    roads.move_to(b, "C", lapse(1))
    with pytest.raises(qs.DeadlockError, match=r"Mover 2 at <node 'C'>, Mover 0 at <node 'A'>, Mover 1 at <node 'B'>"):
        roads.move_to(c, "A", lapse(1))


def test_a_vehicle_that_has_turned_elsewhere_is_in_no_circular_wait():
    roads, (a, b, c) = full_triangle()
    roads.move_to(a, "B", lapse(1))
    roads.move_to(b, "C", lapse(1))
    a.drive_to("Out")
    assert roads.move_to(c, "A", lapse(1)).distance == 0


def test_default_sizes_are_converted_to_the_distance_unit():
    roads = qs.CollisionGraphRoads(road(1))
    assert (roads.vehicle_length, roads.min_distance) == (0.002, 0.00025)


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (road(1.9), {}),
        (graph_of({"A": (0, 0), "B": (1, 0)}, "AB", length=9), {}),
        (graph_of({"A": (0, 0), "B": (9, 0)}, "AB", length=1), {}),
        (road(), {"vehicle_length": 0}),
        (road(), {"min_distance": 2.1}),
    ],
)
def test_vehicles_must_fit(graph, options):
    with pytest.raises(qs.ModelError, match=r"vehicle.length"):
        qs.CollisionGraphRoads(graph, **METRES, **options)


def test_vehicles_must_fit_after_an_edit():
    _, roads = lane()
    with pytest.raises(qs.ModelError, match="'A' -> 'B' is 2 m long"):
        roads.graph.change_edge("A", "B", length=2)
    assert roads.graph.edge("A", "B").length == 20
