"""Waits that nothing can end are deadlocks, and waits that merely look like them are not."""

import math

import pytest

import quaysim as qs
from network.building import at


def crosswise(yard, first, second, between=lambda flow: flow):
    """Two items each take one of the two, and after a minute need the other."""
    for label, held, wanted in (("A", first, second), ("B", second, first)):

        def stay(flow, wanted=wanted):
            return between(flow.then_delay("Work", 1)).then_delay("More", 1, needs=wanted)

        flow = yard.network.arrivals(label, times=[0]).then_subnetwork(f"{label} stay", stay, needs=held)
        flow.then_sink(f"{label} done")


def in_a_shed(flow, size, places):
    """Batches are made inside a subnetwork, in which each item holds one of so many places."""
    return flow.then_subnetwork("Shed", lambda inside: inside.then_batch("Pack", size), needs=qs.Pool("Places", places))


def test_a_batch_whose_members_keep_the_rest_out(yard):
    with pytest.raises(qs.DeadlockError, match=r"since 3 min.*'Line' -> 'Shed/Pack' -> 'Line'.*timeout="):
        yard.outcome(in_a_shed(yard.network.arrivals("In", every=1).then_queue("Line"), 3, 2), until=100)


def test_a_batch_that_is_larger_than_its_closed_loop(yard):
    back = yard.network.connection()
    back.then_queue("Idle", initial=2).then_delay("Trip", 1).then_batch("Convoy", 3).then_unbatch().then_connect(back)
    with pytest.raises(qs.DeadlockError, match="'Convoy' -> 'Convoy'"):
        yard.run(100)


def test_a_batch_that_is_left_over_is_no_deadlock(yard):
    back = yard.network.connection()
    flow = in_a_shed(qs.join("Join", [yard.send(a=0, b=1), back]).then_queue("Line"), 3, 2)
    again, done = flow.then_delay("Test", 1).then_fork("Sort", 2, shares=[0.5, 0.5])
    again.then_connect(back)
    assert yard.outcome(done) == []
    assert "2 items still wait in 'Shed/Pack'" in yard.sim.result().warnings[0]


def test_a_batch_of_parts_may_wait_for_those_of_a_later_item(yard):
    flow = yard.send(a=0, b=50).then_each("Unload", 1, lambda parts: parts.then_batch("Pair", 2))
    done = yard.finish(flow)
    yard.run(10)
    yard.run()
    assert done == at(a=50, b=50)


def test_a_carrier_that_holds_what_its_load_needs(yard):
    crane = qs.Pool("Crane", 1)
    boxes = yard.send("Boxes", x=1).then_queue("Stack").then_delay("Lift", 1, needs=crane).then_queue("Ready")
    flow = yard.send(a=0).then_subnetwork("Berth", lambda f: f.then_load("Load", boxes, 2, until=math.inf), needs=crane)
    with pytest.raises(qs.DeadlockError, match="'Stack' -> 'Berth/Load' -> 'Stack'"):
        yard.outcome(flow, until=100)


@pytest.mark.parametrize(
    "between",
    [
        lambda flow: flow.then_gate("Wait", qs.steps({0: 1, 5: 2}, repeat=10), lambda _, value: value > 1),
        lambda flow: flow.then_queue("Wait", priority=int),
        lambda flow: flow.then_queue("Wait"),
    ],
)
def test_items_that_could_be_overtaken_if_any_other_could_come(yard, between):
    crosswise(yard, *(qs.Pool(label, units=[1]).one(where=lambda *_: True) for label in "PQ"), between)
    with pytest.raises(qs.DeadlockError, match="'A stay/Wait' -> 'B stay/Wait' -> 'A stay/Wait'"):
        yard.run(100)


def test_a_pool_that_follows_a_level_once_nothing_is_left_to_raise_it(yard):
    crosswise(yard, qs.Pool("P", qs.Level("Size", 1)), qs.Pool("Q", 1))
    with pytest.raises(qs.DeadlockError, match=r"since 1 min.*units of 'P', 'Q'|units of 'Q', 'P'"):
        yard.run()


def test_a_level_may_still_be_raised_between_runs(yard):
    crosswise(yard, qs.Pool("P", size := qs.Level("Size", 1)), qs.Pool("Q", 1))
    assert "'A stay/Work' -> 'B stay/Work' -> 'A stay/Work' is a deadlock, unless" in yard.run(10).warnings[0]
    size.set(2)
    assert [yard.run()[label].time.mean for label in ("B done", "A done")] == [11, 12]


def test_a_job_that_has_lost_its_units_and_holds_what_their_taker_needs(yard):
    crane, berth = qs.Pool("Crane", 1), qs.Pool("Berth", 1)
    slow = yard.send("Slow", a=0).then_subnetwork(
        "Call", lambda flow: flow.then_delay("Lift", 10, needs=crane, priority=lambda _: 1), needs=berth
    )
    slow.then_sink("Done")
    urgent = yard.send(b=1).then_delay("Rush", 1, needs=crane, priority=lambda _: 0, preempt=True)
    with pytest.raises(qs.DeadlockError, match=r"since 2 min.*'Call/Lift' -> 'Rush' -> 'Call/Lift'"):
        yard.outcome(urgent.then_delay("Moor", 1, needs=berth), until=100)


def a_ship_that_needs_stock(yard, has_gate):
    berth, silo = qs.Pool("Berth", 1), qs.Bulk("Silo", 100)

    def call(flow):
        flow = flow.then_gate("Gate", silo, lambda _, tonnes: tonnes >= 50) if has_gate else flow
        return flow.then_draw("Load", silo, 50, rate=10)

    yard.send(a=0).then_subnetwork("Call", call, needs=berth).then_sink("Sailed")
    return berth, silo


@pytest.mark.parametrize("has_gate", [True, False])
def test_a_ship_that_waits_for_stock_at_the_berth_through_which_stock_comes(yard, has_gate):
    berth, silo = a_ship_that_needs_stock(yard, has_gate)
    barges = yard.send("Barges", x=1).then_queue("Roads").then_fill("Tip", silo, 50, rate=10, needs=berth)
    with pytest.raises(qs.DeadlockError, match=r"'Roads'.*the amount in 'Silo'"):
        yard.outcome(barges)


@pytest.mark.parametrize("has_gate", [True, False])
def test_a_store_that_has_run_out_is_no_deadlock(yard, has_gate):
    berth, silo = a_ship_that_needs_stock(yard, has_gate)
    yard.send("Trains", x=1).then_fill("Tip", silo, 20, rate=10).then_sink("Emptied")
    assert yard.outcome(yard.send("Others", b=1).then_queue("Roads").then_draw("Top up", silo, 5, needs=berth)) == []
    assert "Nothing is left to happen" in yard.sim.result().warnings[0]


@pytest.mark.parametrize("tide", [None, 4])
@pytest.mark.parametrize("has_quay", [True, False])
def test_a_ship_that_waits_for_a_berth_in_a_one_way_fairway(yard, tide, has_quay):
    fairway = qs.Fairway("Channel", 10, tide and qs.Tide(range=tide), one_way=True)
    berth = qs.Quay("Quay", 300).berth(length=200) if has_quay else qs.Pool("Berths", 1)
    flow = yard.send(a=0, b=1).then_queue("Roads").then_sail("Inward", fairway, "in", time=2, draught=10)
    flow = flow.then_delay("Berth", 5, needs=berth).then_sail("Outward", fairway, "out", time=2, draught=10)
    with pytest.raises(qs.DeadlockError, match=r"'Inward' -> 'Berth' -> 'Inward'.*'Channel'"):
        yard.outcome(flow)
