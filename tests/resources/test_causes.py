"""What items wait for. Every expected value is worked out by hand, or is a formula's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.building import lasting
from network.random_networks import HORIZON, RandomNetwork
from network.random_operations import RandomOperations


def waits(yard, flow, label):
    yard.outcome(flow)
    return yard.sim.result()[label].waited_for


def test_a_gate_that_never_shuts_is_not_blamed_for_the_tug(yard):
    flow = yard.network.arrivals("Ships", rate=0.4).then_gate("Gate", qs.steps({0: True}))
    flow.then_delay("Tow", 2, needs=qs.Pool("Tugs", 1)).then_sink("In")
    result = yard.run(until=30_000)
    assert result["Gate"].waited_for == {"Tugs": pytest.approx(result["Gate"].time.mean)}
    # M/D/1 at a load of 0.8.
    assert result["Tugs"].wait.mean == pytest.approx(4, rel=0.2)


def test_a_wait_is_split_between_the_gate_and_the_tug(yard):
    flow = yard.send(a=0, b=0).then_gate("Gate", qs.steps({0: False, 3: True}))
    assert waits(yard, flow.then_delay("Tow", 2, needs=qs.Pool("Tugs", 1)), "Gate") == {"Gate": 3, "Tugs": 1}
    assert yard.sim.result()["Tugs"].wait.mean == 1


def test_things_that_lack_at_once_share_the_time(yard):
    tugs, pilots = qs.Pool("Tugs", 1), qs.Pool("Pilots", 1)
    for pool, time in ((tugs, 4), (pilots, 10)):
        yard.send(f"For {pool.label}", x=0).then_delay(f"Use {pool.label}", time, needs=pool).then_sink(
            f"{pool.label} done"
        )
    flow = yard.send(a=0).then_queue("Line").then_delay("Tow", 1, needs=[tugs, pilots])
    assert waits(yard, flow, "Line") == {"Pilots": 8, "Tugs": 2}


def test_an_item_that_waits_its_turn_has_the_cause_of_the_claim_ahead(yard):
    tugs, pilots = qs.Pool("Tugs", 2), qs.Pool("Pilots", 1)
    yard.send("Both", x=0, y=0).then_queue("Roads").then_delay("Bring in", 5, needs=[{tugs: 0.5}, pilots]).then_sink(
        "In"
    )
    assert waits(yard, yard.send("Barges", a=1).then_queue("Line").then_delay("Tow", 1, needs=tugs), "Line") == {
        "Pilots": 4
    }


def test_servers_that_are_off_duty_are_told_from_busy_ones(yard):
    flow = yard.send(a=0, b=0).then_queue("Line").then_service("Desk", 2, servers=qs.steps({0: 0, 6: 1}))
    assert waits(yard, flow, "Line") == {"Desk (off duty)": 6, "Desk": 1}


def test_a_blocked_service_waits_for_the_full_queue_and_a_queue_for_the_subnetwork(yard):
    def site(flow):
        return flow.then_service("First", 1).then_queue("Between", 1).then_service("Second", 10)

    flow = yard.send(a=0, b=0, c=0, d=0).then_queue("Line").then_subnetwork("Site", site, capacity=3)
    # c is blocked from 3 to 11 and d from 12 to 21. From 2 to 11, d lacks both a place and the server.
    assert waits(yard, flow, "First") == {"Site/Between": 17 / 4}
    assert yard.sim.result()["Line"].waited_for == {"Site/First": (1 + 2 + 2 + 4.5) / 4, "Site": 4.5 / 4}


def test_a_missing_partner_is_a_cause(yard):
    flow = yard.send(a=0, b=0).then_queue("Line").then_match("Papers", yard.send("Post", p=3, q=4).then_queue("Tray"))
    assert waits(yard, flow.then_service("Desk", 5), "Line") == {"Papers": 3.5 / 2 + 1.5, "Desk": 4.5 / 2}


def test_items_that_may_overtake_each_have_their_own_causes(yard):
    draught = lasting(deep=14, first=9, second=9)
    flow = yard.send(deep=0, first=0, second=0).then_gate(
        "Bar", qs.steps({0: 10, 20: 15}), lambda ship, depth: draught(ship) <= depth
    )
    # The deep one also lacks the tug for 8 of its 20 minutes.
    assert waits(yard, flow.then_delay("Tow", 4, needs=qs.Pool("Tugs", 1)), "Bar") == pytest.approx(
        {"Bar": 16 / 3, "Tugs": 8 / 3}
    )


def test_lanes_that_share_a_pool_blame_it_and_not_their_few_busy_servers(yard):
    pool, lanes = qs.Pool("Clerks", 1), yard.send(a=0, b=0).then_queue("Line").then_pull_fork("Choose", 3)
    flow = qs.join("Join", [lane.then_service(f"Lane {i}", 6, needs=pool) for i, lane in enumerate(lanes)])
    assert waits(yard, flow, "Line") == {"Clerks": 3}


def test_a_long_wait_is_charged_in_full_however_often_its_cause_changes(yard):
    flow = yard.send(**{str(number): 0 for number in range(1000)}).then_gate(
        "Gate", qs.steps({0: True, 1: False}, repeat=2)
    )
    # Item k waits 2k minutes. In each second minute, the gate is shut and the server is free.
    assert waits(yard, flow.then_service("Desk", 1), "Gate") == pytest.approx({"Gate": 499.5, "Desk": 499.5})


def test_a_shut_gate_is_no_wait_for_a_vehicle(yard):
    yard.sim.add_model(qs.PlaneRoads(1000, 1000))
    fleet = yard.sim.add_model(qs.Fleet("Fleet", at=(0, 0), speed=5))
    flow = yard.send(a=0).then_gate("Gate", qs.steps({0: False, 1000: True}))
    assert waits(yard, flow.then_transport("Haul", fleet, origin=(0, 0), destination=(6, 0)), "Gate") == {"Gate": 1000}
    assert yard.sim.result()["Fleet"].wait.mean == 0


@pytest.mark.parametrize("kind", [RandomNetwork, RandomOperations])
@settings(max_examples=150)
@given(seed=st.integers(0, 2**32))
def test_the_causes_add_up_to_the_time_waited(kind, seed):
    model = kind(seed)
    model.sim.build()
    model.sim.model(qs.TimeModel).checks.clear()
    for figures in model.sim.run(until=HORIZON).nodes.values():
        total = sum(figures.waited_for.values())
        if figures.kind in ("queue", "gate"):
            assert total == pytest.approx(figures.time.mean or 0), figures.path
        elif figures.kind in ("service", "delay") and not figures.measures:
            assert total == pytest.approx(figures.blocked.mean or 0), figures.path
