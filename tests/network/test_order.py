import pytest

import quaysim as qs
from network.building import Yard, at, lasting, order


def test_an_item_that_comes_exactly_when_the_server_frees_is_not_lost(yard):
    flow = yard.network.arrivals("In", every=0.1, limit=1000, when_blocked="lose").then_service("Gate", 0.1)
    assert len(yard.outcome(flow)) == 1000


def test_an_item_that_comes_exactly_when_the_server_frees_does_not_wait(yard):
    # The second arrival is scheduled before the service that it ties with has begun.
    flow = qs.join("Join", [yard.send("Late", b=5), yard.send("Early", a=2)]).then_queue("Queue", capacity=0)
    assert yard.outcome(flow.then_service("Gate", 3)) == at(a=5, b=8)


def test_delays_that_end_at_one_instant_end_in_the_order_scheduled(yard):
    assert order(yard.outcome(yard.send(c=0, a=1, b=2).then_delay("Road", lasting(c=5, a=4, b=3)))) == "cab"


def test_arrivals_at_one_instant_come_in_the_order_scheduled(yard):
    flow = qs.join("Join", [yard.send("North", a=0, c=2, f=5), yard.send("South", b=0, d=2, e=2)])
    assert order(yard.outcome(flow)) == "abcdef"


def test_maxima_ignore_levels_that_last_no_time(yard):
    flow = yard.send(a=1, b=1, c=1).then_queue("Queue").then_service("Gate", lasting(a=0, b=0, c=2))
    flow.then_delay("Road", 0).then_sink("Out")
    result = yard.run()
    assert [result[label].occupancy.max for label in ("Queue", "Gate", "Road")] == [0, 1, 0]


def test_a_run_includes_the_events_at_its_end_and_leaves_the_clock_there(yard):
    done = yard.outcome(yard.send(a=0, b=5, c=5.001).then_delay("Road", lasting(a=5, b=0, c=0)), until=5)
    assert (done, yard.sim.now) == (at(a=5, b=5), 5)
    assert yard.run(9).duration == 9


def test_with_no_until_a_run_ends_at_its_last_event(yard):
    yard.send(a=2).then_delay("Road", 5).then_sink("Out")
    assert yard.run().duration == 7


def test_cutting_a_run_into_pieces_changes_nothing():
    def site(flow):
        lanes = flow.then_fork("Fork", 3)
        queues = [lane.then_queue(f"Queue {i}", 2, "random") for i, lane in enumerate(lanes)]
        return qs.join("Join", queues).then_service("Gate", qs.erlang(1.8, 2), servers=2)

    def build():
        yard = Yard(seed=3)
        flow = yard.network.arrivals("In", rate=1).then_queue("Outside").then_subnetwork("Site", site, 6)
        return yard, yard.finish(flow.then_service("Exit", qs.exponential(0.6)))

    (whole, done), (cut, done_in_pieces) = build(), build()
    for until in [0, 0, 0.001, *range(1, 400, 7)]:
        cut.run(until)
    for _ in range(25):
        cut.sim.step()
    assert cut.run(1000) == whole.run(1000)
    assert done_in_pieces == done


def side_exit(flow, i):
    on, off = flow.then_fork(f"Fork {i}", 2, by=lambda _: 0)
    off.then_sink(f"Off {i}")
    return on


@pytest.mark.parametrize(
    "link",
    [
        pytest.param(lambda flow, i: flow.then_queue(f"Queue {i}"), id="queues"),
        pytest.param(lambda flow, i: flow.then_queue(f"Queue {i}", capacity=1), id="bounded queues"),
        pytest.param(lambda flow, i: flow.then_queue(f"Queue {i}", capacity=0), id="queues without room"),
        pytest.param(lambda flow, i: flow.then_map(f"Map {i}", str), id="maps"),
        pytest.param(lambda flow, i: flow.then_fork(f"Fork {i}", 1)[0], id="forks"),
        pytest.param(side_exit, id="routes"),
        pytest.param(lambda flow, i: flow.then_service(f"Gate {i}", 0), id="services"),
    ],
)
def test_1200_nodes_in_a_row_pass_items_on_at_one_instant(yard, link):
    flow = yard.send(a=1, b=1, c=1).then_queue("Outside")
    for i in range(1200):
        flow = link(flow, i)
    assert yard.outcome(flow.then_service("Last", 2)) == at(a=3, b=5, c=7)


def test_forks_that_rejoin_again_and_again_are_not_searched_path_by_path(yard):
    class Inspector(qs.PassthroughNode):
        asked = 0

        def allows(self, item):
            self.asked += 1
            return True

    flow, inspector = yard.send(a=1, b=1).then_queue("Outside"), Inspector("Inspector")
    for i in range(12):
        flow = qs.join(f"Join {i}", flow.then_fork(f"Fork {i}", 2))
    assert yard.outcome(flow.then(inspector).then_service("Last", 2)) == at(a=3, b=5)
    assert inspector.asked < 2**12 / 4
