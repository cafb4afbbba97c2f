import pytest

import quaysim as qs
from network.building import at, counts

ZERO_TIME = {
    "map": lambda flow: flow.then_map("Node", lambda _: None),
    "queue": lambda flow: flow.then_queue("Node"),
    "delay": lambda flow: flow.then_delay("Node", 0),
    "service": lambda flow: flow.then_queue("Queue").then_service("Node", 0),
}


def repeat(yard, flow, body, is_done):
    """Send items through `body` until `is_done` says so."""
    back = yard.network.connection()
    again, out = body(qs.join("Join", [flow, back])).then_fork("Check", 2, by=lambda item: int(is_done(item)))
    again.then_connect(back)
    return out


def ring(yard, flow, room=0):
    """Two servers that feed each other. It jams once every place is taken."""
    back = yard.network.connection()
    served = qs.join("Join", [flow, back]).then_service("Crane", 1).then_queue("Buffer", room).then_service("Truck", 2)
    served.then_connect(back)


def test_reworked_items_queue_again_and_keep_their_age(yard):
    def body(flow):
        return flow.then_queue("Queue").then_service("Gate", 2).then_map("Stamp", lambda item: item + "x")

    assert yard.outcome(repeat(yard, yard.send(a=0, b=1), body, lambda item: len(item) == 3)) == at(axx=6, bxx=8)
    result = yard.sim.result()
    assert (result["Gate"].entered, result["Out"].time.mean) == (4, 6.5)


def test_a_closed_network_runs_on_its_initial_contents(yard):
    back = yard.network.connection("Laps")
    crane = back.then_queue("Quay", initial=["a", "b"]).then_service("Crane", 2)
    crane.then_delay("Haul", 3).then_connect(back)
    loaded = yard.record(crane.node.on_leave)
    result = yard.run(12)
    assert loaded == [("a", 2), ("b", 4), ("a", 7), ("b", 9), ("a", 12)]
    assert counts(result["Laps"]) == (4, 4, 0, 0)


@pytest.mark.parametrize("node", ZERO_TIME)
def test_a_finite_loop_may_take_no_time(yard, node):
    def body(flow):
        return ZERO_TIME[node](flow).then_map("Count", lambda count: count + 1)

    flow = repeat(yard, yard.network.arrivals("In", times=[3, 3], item=0), body, lambda count: count == 3000)
    assert yard.outcome(flow) == [(3000, 3), (3000, 3)]


@pytest.mark.parametrize("node", ZERO_TIME)
def test_an_endless_loop_that_takes_no_time_fails_and_names_its_nodes(yard, node):
    flow = repeat(yard, yard.send(a=2).then_delay("Approach", 1), ZERO_TIME[node], lambda _: False)
    with pytest.raises(qs.RunError, match=r"at 3 min.*takes no time.*'Join'.*'Node'.*'Check'.*above zero") as caught:
        yard.outcome(flow, until=10)
    assert "Approach" not in str(caught.value)


def test_a_closed_loop_that_takes_no_time_fails(yard):
    back = yard.network.connection()
    back.then_queue("Quay", initial=2).then_connect(back)
    with pytest.raises(qs.RunError, match=r"takes no time.*'Quay'"):
        yard.run(1)


@pytest.mark.skipif(not qs.compiled, reason="it takes many items")
def test_many_items_passing_a_connection_at_one_instant_are_no_endless_loop(yard):
    ahead = yard.network.connection()
    ahead.then_sink("Out")
    yard.network.stock("Stock", 300_000, policy="tokens").then_connect(ahead)
    assert yard.run()["Out"].entered == 300_000


@pytest.mark.parametrize("room", [0, 1])
def test_a_deadlock_is_reported_with_its_cycle(yard, room):
    ring(yard, yard.network.stock("Stock", 2 + room), room)
    cycle = "'Crane' -> 'Buffer' -> 'Truck' -> 'Crane'" if room else "'Crane' -> 'Truck' -> 'Crane'"
    with pytest.raises(qs.DeadlockError, match=f"since 3 min.*{cycle}.*more room"):
        yard.run(100)


def test_a_server_that_feeds_itself_is_a_deadlock(yard):
    flow = repeat(yard, yard.send(a=0), lambda flow: flow.then_service("Gate", 1), lambda _: False)
    with pytest.raises(qs.DeadlockError, match="'Gate' -> 'Gate'"):
        yard.outcome(flow)


def test_a_deadlock_is_reported_while_the_rest_keeps_going(yard):
    ring(yard, yard.network.arrivals("Jammed", every=1).then_queue("Outside"))
    yard.network.arrivals("Others", every=1).then_delay("Road", 3).then_sink("Out")
    with pytest.raises(qs.DeadlockError, match="'Crane' -> 'Truck' -> 'Crane'"):
        yard.run(1_000_000)
    assert yard.sim.now < 100_000


def test_items_that_must_reenter_a_full_subnetwork_to_leave_it_are_a_deadlock(yard):
    def body(flow):
        return flow.then_subnetwork("Site", lambda inner: inner.then_delay("Road", 1), capacity=1)

    with pytest.raises(qs.DeadlockError, match="Site/Road"):
        yard.outcome(repeat(yard, yard.send(a=0), body, lambda _: False))


def test_taking_two_resources_in_opposite_orders_is_a_deadlock(yard):
    returns = [yard.network.connection() for _ in range(2)]
    pools = [back.then_queue(f"Pool {i}", initial=1).then_pull_fork(f"Share {i}", 2) for i, back in enumerate(returns)]
    freed = [[], []]
    for job in range(2):
        flow = yard.send(f"In {job}", a=0).then_match(f"First {job}", pools[job][0]).then_delay(f"Work {job}", 1)
        flow = flow.then_match(f"Second {job}", pools[1 - job][1])
        for pool in range(2):
            flow, token = flow.then_split(f"Free {pool} after {job}", lambda item: (item, 0))
            freed[pool].append(token)
        flow.then_sink(f"Out {job}")
    for pool, back in enumerate(returns):
        qs.join(f"Return {pool}", freed[pool]).then_connect(back)
    with pytest.raises(qs.DeadlockError, match="'Work 0' -> 'Work 1' -> 'Work 0'"):
        yard.run()


def test_a_ring_with_one_free_place_is_no_deadlock(yard):
    ring(yard, yard.network.stock("Stock", 2), room=1)
    for until in range(1, 42):
        result = yard.run(until)
    assert result["Truck"].left == 20


def test_a_full_ring_with_a_slow_way_out_is_no_deadlock(yard):
    back = yard.network.connection()
    flow = qs.join("Join", [yard.send(a=0, b=0, c=0).then_queue("Outside"), back]).then_service("Crane", 1)
    out, again = flow.then_service("Truck", 1).then_fork("Fork", 2, "first")
    again.then_connect(back)
    yard.network.arrivals("Others", every=1, limit=50_000).then_sink("Elsewhere")
    done = yard.outcome(out.then_service("Gate", 100_000), until=60_000)
    yard.run()
    # The last item laps the ring every 2 minutes, and just misses the gate.
    assert done == at(a=100_002, b=200_002, c=300_003)


def test_waiting_for_a_partner_that_never_comes_is_no_deadlock(yard):
    flow = yard.send(a=0, b=0).then_delay("Road", 1).then_match("Load", yard.network.stock("Stack", 1))
    assert (yard.outcome(flow), yard.network["Road"].items) == (at(a=1), ["b"])
