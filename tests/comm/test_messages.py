import math
import runpy

import pytest

import quaysim as qs


class Radio(qs.CommUser):
    def __init__(self, position=None, **limits):
        self.position = position
        vars(self).update(limits)


def world(*users, models=(), **defaults):
    sim = qs.Simulator()
    for model in (*models, qs.Comm(**defaults)):
        sim.add_model(model)
    return sim, *map(sim.register, users)


def heard(user):
    return [message.contents for message in user.device.read()]


def counts(sim):
    measures = sim.result()["Comm"].measures
    return tuple(measures[f"messages_{name}"].value for name in ("sent", "delivered", "lost"))


def test_defaults_come_from_the_model_unless_the_user_has_its_own():
    class Beacon(qs.CommUser):
        range = 0
        reliability = 0.25

    _, *users = world(Radio(), Beacon(), Radio(range=math.inf), range=5, reliability=0.5)
    assert [(user.device.range, user.device.reliability) for user in users] == [(5, 0.5), (0, 0.25), (math.inf, 0.5)]
    _, plain = world(Radio())
    assert (plain.device.range, plain.device.reliability) == (math.inf, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("range", -1), ("range", math.nan), ("range", "far"), ("reliability", 1.1), ("reliability", -0.1)],
)
def test_bad_limits_are_refused_everywhere(name, value):
    with pytest.raises(qs.ModelError, match=f"{name} of a Comm"):
        qs.Comm(**{name: value})
    sim, good = world(Radio(range=1, reliability=1))
    bad = Radio(**{name: value})
    with pytest.raises(qs.ModelError, match=f"{name} of a Radio"):
        sim.register(bad)
    with pytest.raises(qs.ModelError, match=f"{name} of a Radio"):
        setattr(good.device, name, value)
    assert (hasattr(bad, "device"), sim.result()["Comm"].entered, getattr(good.device, name)) == (False, 1, 1)


def test_a_user_has_exactly_one_device():
    sim, user = world(Radio())
    with pytest.raises(qs.ModelError, match="of its own"):
        sim.register(Radio(device="phone"))
    with pytest.raises(qs.ModelError, match="another simulator"):
        world(user)
    with pytest.raises(qs.ModelError, match=r"qs\.Comm\(\)"):
        qs.Simulator().register(Radio())


def test_a_user_that_another_model_refuses_leaves_nothing_behind():
    class Car(qs.Mover, qs.CommUser):
        speed = 1

    sim = qs.Simulator()
    comm = sim.add_model(qs.Comm())
    sim.add_model(qs.PlaneRoads(10, 10))
    car = Car(at=(11, 0))
    with pytest.raises(qs.ModelError, match="outside"):
        sim.register(car)
    assert (hasattr(car, "device"), car in comm, sim.result()["Comm"].entered) == (False, False, 0)


def test_the_outbox_can_be_inspected_and_cleared():
    sim, a, b = world(Radio(), Radio())
    a.device.send("one", b)
    a.device.broadcast("all")
    assert [(m.sender, m.contents, m.to) for m in a.device.outbox] == [(a, "one", b), (a, "all", None)]
    a.device.clear_outbox()
    sim.step()
    assert (a.device.outbox, heard(b), counts(sim)) == ([], [], (0, 0, 0))


def test_refused_messages_are_not_queued():
    _, a = world(Radio((0, 0)), range=5)
    _, stranger = world(Radio())
    with pytest.raises(qs.ModelError, match="itself"):
        a.device.send("hi", a)
    for unknown in (Radio(), stranger, "b", None):
        with pytest.raises(qs.ModelError, match="never been registered"):
            a.device.send("hi", unknown)
    with pytest.raises(qs.ModelError, match="at most its device's range of 5"):
        a.device.broadcast("hi", range=5.1)
    assert a.device.outbox == []


def test_a_broadcast_skips_the_sender_and_may_be_shorter():
    sim, *users = world(Radio((0, 0)), Radio((2, 0)), Radio((4, 0)), range=5)
    users[0].device.broadcast("far")
    users[0].device.broadcast("near", range=2)
    sim.step()
    assert list(map(heard, users)) == [[], ["far", "near"], ["far"]]


def test_what_is_sent_in_a_tick_can_be_read_in_its_after_tick():
    log = []

    class Talker(qs.CommUser, qs.TickListener):
        def tick(self, lapse):
            self.device.broadcast(("tick", lapse.start))
            assert self.device.unread == 0

        def after_tick(self, lapse):
            log.append(heard(self))
            self.device.broadcast(("after", lapse.start))

    world(Talker(), Talker())[0].run(until=2)
    assert log == [[("tick", 0)]] * 2 + [[("after", 0), ("tick", 1)]] * 2


def test_order_is_by_sender_and_then_by_sending():
    sim, a, b, c = world(Radio(), Radio(), Radio())
    b.device.broadcast(3)
    a.device.send(1, c)
    b.device.send(4, to=c)
    a.device.broadcast(2)
    sim.step()
    assert [tuple(message) for message in c.device.read()] == [(a, 1), (a, 2), (b, 3), (b, 4)]


def test_reading_empties_the_inbox_and_the_total_stays():
    sim, a, b = world(Radio(), Radio())
    for number in range(3):
        a.device.send(number, b)
        sim.step()
    assert (a.device.sent, b.device.unread, b.device.received) == (3, 3, 3)
    assert (heard(b), heard(b), b.device.unread, b.device.received) == ([0, 1, 2], [], 0, 3)


def test_example_13_only_the_senders_range_counts_and_it_is_inclusive():
    sim, origin, edge, beyond, loud = world(Radio((0, 0), range=13), Radio((5, 12)), Radio((5, 12.1)), Radio((50, 0)))
    origin.device.broadcast("all")
    for other in (edge, beyond):
        origin.device.send("you", other)
    loud.device.send("loud", origin)
    sim.step()
    assert (heard(edge), heard(beyond), heard(origin), counts(sim)) == (["all", "you"], [], ["loud"], (4, 3, 1))


def test_example_14_reliabilities_multiply():
    sim, a, b = world(Radio(reliability=0.8), Radio(reliability=0.5))
    for number in range(10_000):
        a.device.send(number, b)
    sim.step()
    arrived = len(heard(b))
    assert arrived == pytest.approx(4000, abs=200)
    assert counts(sim) == (10_000, arrived, 10_000 - arrived)


def test_limits_can_change_during_a_run():
    sim, a, b, c = world(Radio((0, 0)), Radio((3, 0)), Radio((3, 0)), range=1)
    a.device.range, c.device.reliability = 3, 0
    a.device.broadcast("hi")
    sim.step()
    assert (heard(b), heard(c)) == (["hi"], [])


def test_a_limited_sender_waits_for_a_position_and_uses_it_as_it_is_at_delivery():
    sim, a, b = world(Radio(range=1), Radio((9, 9)))
    a.device.broadcast(1)
    a.device.send(2, b)
    sim.run(until=3)
    assert (len(a.device.outbox), heard(b)) == (2, [])
    a.position = b.position = qs.Point(0, 0)
    sim.step()
    assert (a.device.outbox, heard(b)) == ([], [1, 2])


def test_a_user_with_no_position_hears_only_unlimited_messages():
    sim, near, loud, nowhere = world(Radio((0, 0), range=1e9), Radio((0, 0)), qs.CommUser())
    for sender in (near, loud):
        sender.device.broadcast("all")
        sender.device.send("you", nowhere)
    loud.device.broadcast("shorter", range=1e9)
    sim.step()
    assert [tuple(message) for message in nowhere.device.read()] == [(loud, "all"), (loud, "you")]


def test_an_unregistered_user_is_cut_off_and_gets_its_queues_back():
    sim, a, b = world(Radio(), Radio())
    device = b.device
    a.device.send("before", b)
    sim.step()
    device.send("queued", a)
    sim.unregister(b)
    for attempt in (lambda: device.send("hi", a), lambda: device.broadcast("hi")):
        with pytest.raises(qs.ModelError, match="not registered"):
            attempt()
    a.device.send("dropped", b)
    sim.step()
    assert heard(a) == []
    sim.register(b)
    sim.step()
    assert (b.device is device, heard(b), heard(a), counts(sim)) == (True, ["before"], ["queued"], (3, 2, 1))


def test_events_figures_and_the_trace():
    sim, events, rows = qs.Simulator(), [], []
    sim.add_model(qs.Comm()).events.subscribe(events.append)
    sim.trace(rows.append)
    a, b, deaf = map(sim.register, (Radio(), Radio(), Radio(reliability=0)))
    a.device.broadcast("hi")
    sim.step()
    sim.unregister(b)
    assert events == [qs.UserAdded(a), qs.UserAdded(b), qs.UserAdded(deaf), qs.UserRemoved(b)]
    assert rows[2:] == [
        (0, "Comm", "enter", "Radio#2", None),
        (1, "Comm", "send", "Radio#0", "hi"),
        (1, "Comm", "receive", "Radio#1", "hi"),
        (1, "Comm", "lose", "Radio#2", "hi"),
        (1, "Comm", "leave", "Radio#1", None),
    ]
    figures = sim.result()["Comm"]
    assert (figures.entered, figures.left, figures.inside, counts(sim)) == (3, 1, 2, (1, 1, 1))


def straight_road():
    graph = qs.Graph()
    graph.add_node("a", 0, 0)
    graph.add_node("b", 10, 0)
    graph.add_edge("a", "b")
    return qs.GraphRoads(graph, distance_unit="m", speed_unit="m/s")


def plane():
    return qs.PlaneRoads(10, 10, distance_unit="m", speed_unit="m/s")


@pytest.mark.parametrize("make_roads", [plane, straight_road])
@pytest.mark.parametrize("bases", [(qs.Mover, qs.CommUser), (qs.CommUser, qs.Mover)])
def test_a_coasting_mover_is_heard_from_where_it_is_at_the_end_of_the_tick(bases, make_roads):
    car = type("Car", bases, {})(at=(0, 0), speed=1)
    sim, _, mast = world(car, Radio((5, 0)), models=[make_roads()], range=1.5)
    car.drive_to((10, 0))
    for second in range(1, 11):
        car.device.broadcast(second)
        sim.step()
    assert heard(mast) == [4, 5, 6]


def test_a_road_user_has_no_position_while_it_is_off_the_road():
    class Box(qs.RoadUser, qs.CommUser):
        pass

    roads = plane()
    sim, box, mast = world(Box(at=(0, 0)), Radio((0, 0)), models=[roads], range=1)
    changes = [lambda: None, lambda: roads.remove(box), lambda: roads.add(box, (5, 5)), lambda: None]
    for number, change in enumerate(changes):
        change()
        mast.position = (5, 5) if number == 3 else (0, 0)
        mast.device.broadcast(number)
        sim.step()
    assert heard(box) == [0, 3]


def test_a_position_property_of_the_users_own_beats_that_of_the_road():
    class Relay(qs.RoadUser, qs.CommUser):
        position = property(lambda self: (9, 9))

    sim, relay, mast = world(Relay(at=(0, 0)), Radio((9, 9)), models=[plane()], range=1)
    relay.device.broadcast("hi")
    sim.step()
    assert heard(mast) == ["hi"]


def test_a_position_that_cannot_be_used_names_the_user():
    sim, user = world(Radio("quay 4"), range=1)
    user.device.broadcast("hi")
    with pytest.raises(qs.ModelError, match="position of a Radio"):
        sim.step()


def test_a_range_cannot_be_measured_on_a_map_without_coordinates():
    graph = qs.Graph()
    graph.add_node("a")
    car = type("Car", (qs.Mover, qs.CommUser), {})(at="a", speed=1)
    sim, _ = world(car, models=[qs.GraphRoads(graph)], range=1)
    car.device.broadcast("hi")
    with pytest.raises(qs.ModelError, match="no coordinates"):
        sim.step()


def test_the_reference_model_hears_every_neighbour(shared):
    sim = runpy.run_path(str(shared / "models" / "radio.py"))["radio"](vehicles=150).start()
    greeters, pairs = sim.model(qs.PlaneRoads).objects(), 0
    for _ in range(5):
        sim.step()
        points = [tuple(greeter.position) for greeter in greeters]
        pairs += sum(math.dist(a, b) <= 0.5 for a in points for b in points) - len(points)
    assert sum(greeter.heard for greeter in greeters) == pairs > 0
