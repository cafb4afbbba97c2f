"""Nodes written in plain Python on the public bases."""

import gc
import weakref

import pytest

import quaysim as qs


class Booth(qs.ContainerNode):
    """A single server, for comparison with the built-in one."""

    def __init__(self, label, time):
        super().__init__(label)
        self.time = time

    def receive(self, visit):
        self.input.close()
        self.after(self.time(visit.item), self.output.offer, visit)

    def departed(self, visit):
        self.input.open()


class Relay(qs.ContainerNode):
    def receive(self, visit):
        self.output.offer(visit)


class Ferry(qs.Node):
    """Every `headway`, takes up to `room` of the waiting items that pass a test."""

    def __init__(self, label, headway, room, fits=None):
        super().__init__(label)
        self.input, self.output = qs.PullInput(self), qs.PushOutput(self)
        self.headway, self.room, self.fits = headway, room, fits or (lambda item: True)

    def start(self):
        self.after(self.headway, self.sail)

    def sail(self):
        for _ in range(self.room):
            if self.input.has(self.fits):
                self.output.send(self.input.pull(self.fits))
        self.start()


class Saturated(qs.SourceNode):
    def start(self):
        while self.output.is_open:
            self.emit("job")

    opened = start


class Stamp(qs.PassthroughNode):
    """A match, written by hand."""

    def __init__(self, label):
        super().__init__(label)
        self.side = qs.PullInput(self, on_ready=self.changed)

    def allows(self, item):
        return self.side.is_ready

    def transform(self, item):
        return item, self.side.pull().item


def record(sim, flow):
    seen = []
    flow.then_sink("Out").on_enter(lambda item: seen.append((sim.now, item)))
    return seen


def test_a_hand_written_server_gives_the_figures_of_the_built_in_one():
    def run(serve):
        sim = qs.Simulator()
        queue = sim.add_model(qs.Network()).arrivals("In", every=qs.exponential(4), limit=500).then_queue("Queue")
        serve(queue, lambda number: 1 + number % 5).then_service("Slow", qs.exponential(3)).then_sink("Out")
        return sim.run()

    own = run(lambda flow, time: flow.then(Booth("Booth", time)))
    built_in = run(lambda flow, time: flow.then_service("Booth", time))
    assert own["Booth"].blocked.mean > 0
    for label in ("Queue", "Booth", "Out"):
        for figure in ("entered", "left", "time", "occupancy", "blocked"):
            assert getattr(own[label], figure) == getattr(built_in[label], figure)


def test_a_node_pulls_chosen_items_out_of_turn(sim, network):
    seen = record(sim, network.stock("Quay", [1, 2, 3, 4, 6]).then(Ferry("Ferry", 10, 2, lambda n: n % 2 == 0)))
    result = sim.run(until=30)
    assert seen == [(10, 2), (10, 4), (20, 6)]
    assert network["Quay"].items == [1, 3]
    assert result["Out"].time.max == 20


def test_a_source_that_is_told_of_each_opening_keeps_a_server_busy(sim, network):
    network.flow_from(Saturated("Jobs")).then_service("Server", 2, servers=3).then_sink("Out")
    result = sim.run(until=20)
    assert (result["Out"].entered, result["Server"].utilization.mean) == (30, 1)


@pytest.mark.parametrize("way_on", [lambda flow: flow, lambda flow: flow.then_fork("F", 1, by=lambda pair: 0)[0]])
def test_a_passthrough_node_waits_for_its_side(sim, network, way_on):
    stamp = Stamp("Stamp")
    stamped = network.arrivals("Letters", times=[0, 1, 9]).then_queue("Handoff").then(stamp)
    network.arrivals("Stamps", times=[3, 4, 5], item="s").then_queue("Drawer").then_connect(stamp.side)
    seen = record(sim, way_on(stamped).then_service("Post", 2))
    result = sim.run()
    assert seen == [(5, (0, "s")), (7, (1, "s")), (11, (2, "s"))]
    assert (result["Stamp"].entered, result["Stamp"].left, result["Drawer"].left) == (3, 3, 3)


def test_a_compound_node_is_a_bounded_group(sim, network):
    class Lock(qs.CompoundNode):
        def build(self, flow):
            return flow.then_delay("Chamber", 5)

    seen = record(sim, network.stock("Ships", 3).then(Lock("Lock", capacity=2)))
    assert sim.run()["Lock"].occupancy.max == 2
    assert seen == [(5, 0), (5, 1), (10, 2)]


def test_an_item_lost_inside_a_group_gives_its_place_back(sim, network):
    class Customs(qs.ContainerNode):
        def receive(self, visit):
            self.after(1, self.discard, visit, True) if visit.item % 2 else self.output.offer(visit)

    network.stock("Ships", 6).then_subnetwork("Port", lambda flow: flow.then(Customs("C")), 1).then_sink("Out")
    result = sim.run()
    assert (result["Port"].left, result["Port"].lost, result["C"].lost, sim.now) == (3, 3, 3, 3)


def test_a_pull_output_is_ready_while_it_has_an_item_on_offer(sim, network):
    class Shelf(qs.Node):
        def __init__(self, label):
            super().__init__(label)
            self.gone = []
            self.output = qs.PullOutput(self, on_gone=lambda visit: self.gone.append((self.now, visit.item)))

        def start(self):
            self.after(2, self.output.offer, "box")

    shelf = Shelf("Shelf")
    network.arrivals("Truck", times=[5]).then_match("Load", network.flow_from(shelf.output)).then_sink("Out")
    sim.run(until=4)
    assert (shelf.output.is_ready, shelf.items) == (True, ["box"])
    assert sim.run()["Shelf"].blocked.mean == 3
    assert (shelf.output.is_ready, shelf.gone) == (False, [(5, "box")])


def test_each_end_can_follow_the_state_of_the_other(sim, network):
    relay, ferry, opens, readies = Relay("Relay"), Ferry("Ferry", 10, 1), [], []
    network.arrivals("In", times=[1]).then(relay).then_service("Server", 2).then_queue("Q").then(ferry).then_sink("Out")
    relay.output.on_change(lambda is_open: opens.append((sim.now, is_open)))
    ferry.input.on_change(lambda is_ready: readies.append((sim.now, is_ready)))
    sim.run(until=15)
    assert (opens, readies) == ([(1, False), (3, True)], [(3, True), (10, False)])


def test_admits_lets_a_fork_route_round_a_node(sim, network):
    class EvenOnly(Relay):
        def admits(self, item):
            return item % 2 == 0

    first, second = network.stock("In", 5).then_fork("Fork", 2, "first")
    seen = record(sim, first.then(EvenOnly("Even")))
    second.then_sink("Rest")
    sim.run()
    assert [item for _, item in seen] == [0, 2, 4]


def test_sending_on_a_closed_channel_fails_and_keeps_the_item(sim, network):
    network.stock("Quay", 2).then(Ferry("Ferry", 10, 2)).then_service("Ramp", 5).then_sink("Out")
    with pytest.raises(qs.ClosedChannelError, match=r"'Ferry' at 10 s.*'Ramp' is closed.*offer"):
        sim.run(until=20)
    assert network["Ferry"].items == [1]


def test_pulling_from_a_channel_that_is_not_ready_fails(sim, network):
    ferry = Ferry("Ferry", 10, 1)
    network.stock("Quay", 0).then(ferry).then_sink("Out")
    sim.at(3, ferry.input.pull)
    with pytest.raises(qs.ClosedChannelError, match=r"'Ferry' at 3 s.*is_ready"):
        sim.run(until=5)


def test_a_visit_cannot_be_sent_twice(sim, network):
    class Twice(qs.ContainerNode):
        def receive(self, visit):
            self.output.send(visit)
            self.output.send(visit)

    network.stock("In", 1).then(Twice("Twice")).then_sink("Out")
    with pytest.raises(qs.RunError, match=r"'Twice'.*not in this node's hands"):
        sim.run()


def test_a_long_chain_of_own_nodes_runs(sim, network):
    flow = network.stock("In", 3)
    for index in range(1200):
        flow = flow.then(Relay(f"Relay {index}"))
    seen = record(sim, flow)
    sim.run()
    assert seen == [(0, 0), (0, 1), (0, 2)]


def test_a_loop_of_own_nodes_that_takes_no_time_is_named(sim, network):
    back = network.connection()
    qs.join("Merge", [network.arrivals("In", times=[1]), back]).then(Relay("A")).then(Relay("B")).then_connect(back)
    with pytest.raises(qs.RunError, match=r"takes no time.*'A', 'B'"):
        sim.run(until=2)


def test_a_push_flow_cannot_feed_a_node_that_pulls(network):
    with pytest.raises(qs.ModelError, match=r"'Ferry' pulls.*then_queue"):
        network.arrivals("In", every=1).then(Ferry("Ferry", 1, 1))


def test_a_forgotten_super_init_is_named(network):
    class Careless(qs.ContainerNode):
        def __init__(self):
            pass

    with pytest.raises(qs.ModelError, match=r"Careless.__init__ must call super"):
        network.arrivals("In", every=1).then(Careless())


def test_the_channels_of_a_built_in_node_are_not_the_users_to_close(network):
    queue = network.arrivals("In", every=1).then_queue("Queue").node
    with pytest.raises(qs.ModelError, match="built-in queue"):
        queue.input.close()


def test_a_simulator_is_freed_even_if_its_items_and_nodes_refer_to_it():
    sim = qs.Simulator()
    flow = sim.add_model(qs.Network()).arrivals("In", every=1, item=lambda sim=sim: [sim])
    lanes = flow.then_queue("Queue").then(Booth("Booth", lambda item: 3)).then_fork("Fork", 2)
    qs.join("Join", lanes).then_delay("Delay", 500).then_sink("Out")
    sim.run(until=1000)
    freed = weakref.ref(sim)
    del sim, flow, lanes
    gc.collect()
    assert freed() is None
