"""Small correct programs that between them pass the public arguments. `misuse.py` spoils one argument at a time."""

import numpy as np

import quaysim as qs


def network_in(**settings):
    sim = qs.Simulator(**settings)
    return sim, sim.add_model(qs.Network())


def triangle():
    graph = qs.Graph()
    for node, x, y in [("a", 0, 0), ("b", 30, 0), ("c", 30, 40), ("d", 0, -20)]:
        graph.add_node(node, x, y)
    graph.add_path(["d", "a", "b", "c", "a"], two_way=True)
    return graph


def rng():
    return np.random.default_rng(1)


def use_as_time(time):
    sim, network = network_in()
    network.arrivals("In", times=[0, 1]).then_delay("Wait", time).then_sink("Out")
    sim.run()


def program_distributions():
    use_as_time(qs.exponential(2))
    use_as_time(qs.erlang(2, 3))
    use_as_time(qs.gamma(2, 1))
    use_as_time(qs.lognormal(2, 1))
    use_as_time(qs.normal(5, 1, 1, 9, clamp=False, keep_mean=False))
    use_as_time(qs.uniform(1, 2))
    use_as_time(qs.uniform_int(1, 2))
    use_as_time(qs.triangular(1, 2, 3))
    use_as_time(qs.weibull(2, 3))


def program_suppliers():
    use_as_time(qs.empirical([1, 2]))
    use_as_time(qs.choice({1: 2}))
    use_as_time(qs.constant(1))
    use_as_time(qs.in_turn([1, 2]))
    use_as_time(qs.rounded(qs.uniform(1, 2)))
    use_as_time(qs.checked(qs.uniform(1, 2), lambda value: True, 5))
    qs.exponential(1).sample(rng())
    qs.exponential(1).samples(rng(), 2)
    qs.empirical([1]).samples(rng(), 2)
    qs.exponential(1)(5)


def program_clock():
    sim = qs.Simulator(seed=1, replication=1, generator=np.random.PCG64, time_unit="s", tick=1, start="2020-01-01")
    sim.until = 3
    sim.at(1, lambda: None)
    sim.after(1, lambda: None)
    sim.submit(lambda: None)
    sim.random("name").random()
    sim.model(qs.TimeModel).after(1, lambda: None, 0)
    sim.events.subscribe(lambda event: None, qs.Started)
    sim.step()
    str(sim.date)
    sim.run(5, 2)
    qs.Simulator(real_time=2)


def program_models():
    class Listener(qs.TickListener, qs.RandomUser):
        def tick(self, lapse):
            lapse.consume(0.5)

    sim = qs.Simulator()
    sim.add_model(qs.TimeModel("s", 1, "2020-01-01"))
    sim.add_model(qs.RandomModel(1, np.random.PCG64, 0))
    sim.add_model(qs.WrappingModel(qs.Model()))
    listener = sim.register(Listener())
    sim.model(qs.RandomModel).stream("a")
    sim.model(qs.RandomModel).shared_stream("a")
    sim.model(qs.RandomModel).derive("a")
    sim.at(2, lambda: sim.stop())
    sim.run(until=3)
    sim.unregister(listener)
    qs.TimeLapse(0, 1, "s").consume(0.5)
    qs.TimeWindow(0, 1)


def program_own_figures():
    sim = qs.Simulator()
    sim.counter("Count", "t").add(1)
    sim.tally("Tally", "t").add(1)
    level = sim.level("Level", 1, "t")
    level.set(2)
    level.add(1)
    sim.measure("Cost", lambda result: 1, "EUR")
    str(sim.run(until=3))
    qs.Estimate.of([1, 2]).quantile(0.5)


def program_queues():
    sim, network = network_in()
    flow = network.arrivals("In", every=1, item=lambda: 1, limit=6, when_blocked="lose")
    flow.node.on_emit(lambda item: None)
    flow.node.on_lose(lambda item: None)
    flow = flow.then_queue("A", 9, "fifo", 1, lambda item: 1, patience=9, balk=5)
    flow.node.on_enter(lambda item: None)
    flow.node.on_leave(lambda item: None)
    flow.node.split_by(lambda item: "key")
    flow = flow.then_service("B", lambda item: 2, 1)
    flow.node.on_enter(lambda item: None)
    flow.node.on_leave(lambda item: None)
    flow = flow.then_queue("C", policy=lambda items: 0, patience=lambda item: 9, balk=lambda item, length: False)
    flow = flow.then_service("D", 3).then_delay("E", 1).then_map("F", lambda item: item)
    flow.then_sink("Out").on_enter(lambda item: None)
    sim.trace(lambda row: None)
    sim.run(until=30)
    str(network["A"].items)


def program_arrivals():
    sim, network = network_in()
    network.arrivals("A", rate=1, per="s", limit=3).then_sink("a")
    network.arrivals("B", times=[1, 2]).then_sink("b")
    network.arrivals("C", source=[(1, "x")]).then_sink("c")
    network.arrivals("D", log=[{"at": "2020-01-01"}], time="at", item=lambda row: 1).then_sink("d")
    network.arrivals("E", every=lambda: 1, limit=3).then_sink("e")
    network.stock("F", 2, "fifo").then_pump("Pump").then_sink("f")
    booking = qs.Appointments(2, 1, no_show=0.1, early=1, late=1)
    network.arrivals("G", every=1, limit=3, appointments=booking).then_sink("g")
    sim.run(until=9)


def program_forks():
    sim, network = network_in()
    flow = network.arrivals("In", every=1, limit=4).then_queue("Queue")
    flow = qs.join("a", flow.then_fork("A", 2, "random", weights=[1, 2]))
    flow = qs.join("b", flow.then_fork("B", priorities=[1, 2]))
    flow = qs.join("c", flow.then_fork("C", shares=[0.5, 0.5]))
    flow = qs.join("d", flow.then_fork("D", 2, by=lambda item: 0))
    flow = qs.join("e", flow.then_fork("E", 2, lambda item, lanes: lanes[0])).then_queue("Again")
    flow = qs.join("f", flow.then_pull_fork("F", 2), lambda ready: ready[0]).then_service("S", 2).then_queue("Last")
    flow = qs.join("g", flow.then_pull_fork("G", 2), weights=[1, 2])
    connection = network.connection("Back")
    flow.then_connect(connection)
    shut, way = connection.then_fork("H", 2)
    shut.then_dead_end("Shut")
    way.then_sink("Out")
    sim.run(until=20)


def program_matches():
    sim, network = network_in()
    flow = network.arrivals("In", every=1, limit=4).then_queue("Queue")
    flow = flow.then_match("A", network.stock("Side", 4), lambda a, b: a, (lambda a: 1, lambda b: 1))
    flow.node.on_match(lambda a, b: None)
    flow, side = flow.then_split("B", lambda item: (item, item))
    flow.node.on_split(lambda a, b: None)
    side.then_sink("Aside")
    flow = flow.then_subnetwork("C", lambda inner: inner.then_delay("Wait", 2), 1)
    flow.then_sink("Out")
    sim.run(until=20)


def program_cargo():
    sim, network = network_in()
    flow = network.arrivals("In", every=1, limit=4).then_queue("Queue").then_batch("A", 2, 3).then_unbatch("B")
    flow = flow.then_load("C", network.stock("Cars", 4), 2, 1, 1, lambda ship, cars: ship)
    flow, cars = flow.then_unload("D")
    cars.then_sink("Cars off")
    flow = flow.then_load("E", network.stock("Vans", 4), lambda ship: 2, lambda van: 1, lambda ship: 1)
    flow = flow.then_each("F", 2, lambda parts: parts.then_delay("Wait", 1), False)
    flow.then_each("G", lambda ship: 2, lambda parts: parts.then_delay("Wait", 1)).then_sink("Out")
    sim.run(until=20)


def program_operations():
    sim, network = network_in()
    level = network.add(qs.Level("Level", 1, unit="t"))
    level.set(2)
    pool = network.add(qs.Pool("Pool", 2, overtake=False, unit="m"))
    failures = qs.Breakdowns(every=3, repair=1, by="clock")
    flow = network.arrivals("In", every=1, limit=5).then_gate("A", level, lambda item, value: True, patience=9)
    flow = flow.then_service(
        "B", 2, level, on_shift_end="resume", breakdowns=failures, priority=lambda item: -item, preempt=True
    )
    flow.node.on_enter(lambda item: None)
    flow.node.on_leave(lambda item: None)
    flow = flow.then_queue("C", level).then_service("D", 1, needs={pool: 1})
    flow = flow.then_delay("E", 1, needs={pool: lambda item: 1})
    flow.then_subnetwork("F", lambda inner: inner.then_delay("Wait", 1), level, needs=pool).then_sink("Out")
    sim.run(until=3)
    level.add(1)
    level.set(1)
    sim.run(until=20)


def program_schedules():
    sim, network = network_in()
    week = qs.weekly({"Mon-Fri 00:00-22:00": 2}, otherwise=1)
    week.at("Tue 07:30", time_unit="s", start="2024-01-01")
    steps = qs.steps({0: 1, 2: 2}, repeat=5).map(lambda value: value) * 2
    table = qs.from_table(
        [{"at": "2024-01-01", "n": 1}, {"at": "2024-01-02", "n": 2}], "n", time="at", before=1, after=1
    )
    flow = network.arrivals("In", rate=week, limit=4).then_queue("Queue").then_service("A", 1, steps)
    flow.then_queue("B", table).then_gate("C", qs.steps({1: True}, before=False)).then_sink("Out")
    sim.run(until=9)
    qs.profile([{"at": "2024-01-01"}, {"at": "2024-01-09"}], time="at", slot="1d", start="2024-01-01", end="2024-01-10")


def program_own_nodes():
    class Hold(qs.ContainerNode):
        def receive(self, visit):
            self.after(1, lambda: self.output.offer(visit))

        def admits(self, item):
            return (lambda: self.inside < 2)()

        def departed(self, visit):
            (lambda: None)()

    class Source(qs.SourceNode):
        def start(self):
            for time in range(4):
                self.after(time, lambda: self.emit(1))

    class Stamp(qs.PassthroughNode):
        def allows(self, item):
            return (lambda: True)()

        def transform(self, item):
            return (lambda: item)()

    class Taker(qs.Node):
        def __init__(self):
            super().__init__("Taker")
            self.input = qs.PullInput(self, lambda: self.take())
            self.output = qs.PushOutput(self, lambda visit: None, lambda: None)
            self.output.on_change(lambda *_: None)

        def take(self):
            while self.input.has(lambda item: True):
                self.discard(self.input.pull(lambda item: True), False)
                self.output.send(self.create(1))

    sim, network = network_in()
    flow = network.flow_from(Source("Source")).then_queue("A").then(Stamp("Stamp")).then(Hold("Hold"))
    flow.then_service("B", 2).then_queue("C").then(Taker()).then_sink("Out")
    sim.run(until=20)


def program_graphs():
    graph = qs.Graph(distance_unit="m", speed_unit="m/s")
    graph.add_node("a", 0, 0)
    graph.add_node("b", 3, 4)
    graph.add_node("c", 9, 4)
    graph.add_edge("a", "b", 6, 2, free_flow_speed=2, two_way=True)
    graph.add_path(["b", "c"], length=7, speed_limit=2)
    graph.change_edge("a", "b", length=7, speed_limit=3)
    graph.route("a", "c", "time", default_speed=2)
    graph.point("a").distance_to(qs.Point(1, 1))
    graph.has_edge("a", "b")
    graph.edge("a", "b")
    graph.neighbours("a", incoming=True)
    graph.random_node(rng())
    graph.random_edge(rng())
    graph.merge(qs.Graph(distance_unit="m", speed_unit="m/s"))
    graph.in_units("km", "km/h")
    qs.write_dot(graph, "map.dot")
    graph.remove_edge("a", "b", two_way=True)
    graph.remove_node("a")
    qs.Graph.grid(2, 3, cell_size=1, diagonal=False, blocked=[(0, 0)], speed_limit=1)
    qs.Point(1, 2)
    qs.read_graph("map.dot", length_scale=1, distance_unit="m", speed_unit="m/s", format="dot", encoding="utf-8")


def program_plane():
    class Walker(qs.Mover):
        def tick(self, lapse):
            roads.move_to(self, (0, 0.1), lapse)
            if lapse.left:
                roads.follow_path(self, [(1, 1)], lapse)

    sim = qs.Simulator()
    roads = sim.add_model(qs.PlaneRoads(10, 10, origin=(0, 0), max_speed=9, distance_unit="m", speed_unit="m/s"))
    roads.events.subscribe(lambda event: None)
    sim.register(Walker((0, 0), 1))
    mover = sim.register(qs.Mover((1, 1), 2))
    mover.speed = 3
    mover.drive_to((4, 5), lambda: None)
    post = sim.register(qs.RoadUser((2, 2)))
    sim.run(until=4)
    roads.position(post)
    roads.destination(mover)
    roads.odometer(mover)
    roads.objects(qs.Mover, lambda entity: True)
    roads.objects_at((2, 2), qs.RoadUser)
    roads.nearest((2, 2), 2, qs.Mover, lambda entity: True)
    roads.within((2, 2), 3, qs.Mover, lambda entity: True)
    roads.in_rectangle((0, 0), (5, 5), qs.Mover, lambda entity: True)
    roads.random_position(rng())
    roads.route((0, 0), (1, 1), 2)
    roads.remove(post)
    roads.add(post, (3, 3))


def program_crowded_plane():
    sim = qs.Simulator()
    roads = sim.add_model(qs.CollisionPlaneRoads(10, 10, radius=0.5, distance_unit="m", speed_unit="m/s"))
    sim.register(qs.Mover((1, 1), 2)).drive_to((4, 5), lambda: None)
    roads.is_occupied((1, 1))
    sim.run(until=4)


def program_streets():
    class Walker(qs.Mover):
        def tick(self, lapse):
            roads.move_to(self, "b", lapse)

    sim = qs.Simulator()
    roads = sim.add_model(qs.DynamicGraphRoads(triangle(), distance_unit="m", speed_unit="m/s", route_by="length"))
    roads.events.subscribe(lambda event: None)
    sim.register(Walker(roads.point_on("a", "b", 1), 10))
    mover = sim.register(qs.Mover("a", 20))
    mover.drive_to("c", lambda: None)
    roads.objects_on("a", "b", qs.Mover)
    roads.route("a", "c", 2)
    sim.run(until=4)


def program_crowded_streets():
    sim = qs.Simulator()
    roads = qs.CollisionGraphRoads(triangle(), vehicle_length=2, min_distance=1, distance_unit="m", speed_unit="m/s")
    sim.add_model(roads)
    sim.register(qs.Mover("a", 20)).drive_to("c", lambda: None)
    roads.is_occupied("a")
    sim.run(until=4)


def program_messages():
    sim = qs.Simulator()
    comm = sim.add_model(qs.Comm(range=5, reliability=1))
    comm.events.subscribe(lambda event: None)
    first, second = qs.CommUser(), qs.CommUser()
    first.position = (0, 0)
    second.position = (1, 0)
    first.range = 4
    first.reliability = 1
    sim.trace(lambda row: None)
    sim.register(first)
    sim.register(second)
    second.device.range = 3
    second.device.reliability = 1
    first.device.send("Hello", second)
    first.device.broadcast("Hello", 2)
    sim.run(until=2)
    second.device.read()


def program_delivery():
    sim = qs.Simulator()
    sim.add_model(qs.PlaneRoads(10, 10, distance_unit="m", speed_unit="m/s"))
    delivery = sim.add_model(qs.PickupDelivery("tardy_allowed", 20))
    delivery.events.subscribe(lambda event: None)
    sim.register(qs.Depot((5, 5), 1))
    van = sim.register(qs.RouteVehicle((5, 5), 5, 1, (0, 20)))
    terms = {"pickup_window": (0, 9), "delivery_window": (0, 9), "pickup_duration": 1, "delivery_duration": 1}
    box = sim.register(qs.Parcel((2, 1), (8, 9), size=1, announced_at=0, **terms))
    van.route = [box, box]
    sim.run(until=8)
    delivery.parcels("available")
    delivery.count("available")
    delivery.is_home(van)


def program_services():
    sim = qs.Simulator()
    roads = sim.add_model(qs.PlaneRoads(10, 10))
    delivery = sim.add_model(qs.PickupDelivery())
    van = sim.register(qs.Vehicle((1, 1), 5, 1, (0, 20)))
    box = sim.register(qs.Parcel((1, 1), (1, 1), size=1, pickup_duration=1))
    delivery.can_pick_up(van, box, None)
    delivery.pick_up(van, box, None, then=lambda: None)
    sim.run(until=2)
    delivery.drop(van, box, None, then=lambda: None)
    sim.run(until=4)
    roads.remove(box)
    delivery.put_in(van, box)
    delivery.can_deliver(van, box, None)
    delivery.deliver(van, box, None, then=lambda: None)
    sim.run(until=6)


def program_problems():
    events = [
        qs.AddDepot(-1, (0, 0)),
        qs.AddVehicle(-1, (0, 0), 30, 1, (0, 20), True),
        qs.AddParcel(-1, (1, 1), (1, 0), 1, (1, 9), (1, 19), 1, 1, (1, 2)),
        qs.TimeOut(20),
    ]
    area = qs.PlaneArea(5, 5, (0, 0), distance_unit="km", speed_unit="km/h")
    problem = qs.Problem(events, area, (0, 20), qs.TimeLimit(20), "min", "a", "b", False, (1, 1, 1), 1, False)
    qs.Problem.from_json(problem.to_json(), ())
    problem.events_of(qs.AddParcel)
    qs.check_routes(problem, [[1, 2]])
    sim = qs.Simulator(time_unit="min", tick=1)
    problem.add_to(sim, handlers={}, vehicle=qs.RouteVehicle)
    sim.add_model(qs.Dispatcher("insertion", hard_windows=False))
    sim.run(until=21)


def program_problem_parts():
    qs.Dispatcher("improve", seconds=1, iterations=None, timeout=1)
    qs.FixedRoutes([[1, 2]])
    qs.MatrixArea([[0, 1], [1, 0]], distance_unit="km", speed_unit="km/h")
    qs.MapArea.of(triangle(), distance_unit="m", speed_unit="m/s", route_by="length")
    qs.MultiplyLimit(1, "a", "b", 2)
    qs.dynamism([1, 2, 3], 5)
    qs.generate_problem(
        1,
        length="4h",
        orders=2,
        arrivals=qs.SineRate("1h", 0.5, 0),
        roads=qs.PlaneArea(),
        locations=None,
        depot=(1, 1),
        vehicles=1,
        speed=50,
        capacity=1,
        size=1,
        pickup_duration=1,
        delivery_duration=1,
        urgency=1,
        pickup_window=1,
        delivery_window=1,
    )


def program_solvers():
    def solver(snapshot):
        schedule = qs.cheapest_insertion(snapshot)
        qs.validate_schedule(snapshot, schedule)
        qs.evaluate_schedule(snapshot, schedule)
        return (lambda: schedule)()

    sim = qs.Simulator(time_unit="min", tick=1)
    sim.add_model(qs.PlaneRoads(5, 5))
    sim.add_model(qs.PickupDelivery())
    sim.add_model(qs.Dispatcher(solver))
    sim.register(qs.Depot((0, 0)))
    sim.register(qs.RouteVehicle())
    sim.register(qs.Parcel((1, 1), (2, 2)))
    sim.run(until=3)


def program_fleets():
    sim, network = network_in()
    sim.add_model(qs.GraphRoads(triangle(), distance_unit="m", speed_unit="m/s"))
    fleet = sim.add_model(qs.Fleet("Fleet", 2, at="a", speed=9, dispatch=lambda item, vehicles: vehicles[0]))
    flow = network.arrivals("In", every=1, limit=3).then_queue("Queue")
    flow = flow.then_transport("Haul", fleet, origin="a", destination=lambda item: "b", load=1, unload=lambda item: 1)
    flow.node.on_leave(lambda item: None)
    flow.then_drive("Drive", origin="a", destination="c", speed=9).then_sink("Out")
    sim.run(until=30)


def program_results():
    @qs.scenario(time_unit="s", until=9, tick=1, start="2020-01-01")
    def model(sim, gap=1):
        sim.add_model(qs.Network()).arrivals("In", every=gap, limit=9).then_delay("Wait", 1).then_sink("Out")

    model(gap=1).start(1, 0)
    result = model().run(9, 1, 1, replication=0, precision=0.1, of=("Out", "time"), visits=None, overwrite=False)
    result["Out"].time.quantile(0.5)
    result.series("Wait")
    result.table(True)
    result.save("result.json", overwrite=True)
    qs.load("result.json")


def program_experiments():
    @qs.scenario(until=9)
    def model(sim, gap=1, time=1):
        sim.add_model(qs.Network()).arrivals("In", every=gap, limit=9).then_delay("Wait", time).then_sink("Out")

    experiment = qs.Experiment(
        model,
        vary={"gap": [1, 2]},
        replications=2,
        seed=1,
        until=9,
        warmup=1,
        fixed={"time": 2},
        configurations=[qs.Configuration("Plain", models=(), handlers={}, parameters={})],
        repeats=1,
        post_process=None,
        retries=0,
        time_limit=None,
        inputs=(),
        show=(),
    )
    experiment.run_alone(0, 0)
