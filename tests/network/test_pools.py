"""Capacity that several places share."""

import pytest

import quaysim as qs
from network.building import at, counts, lasting, noting, order


def step(yard, name, time, needs, **times):
    return yard.finish(
        yard.send(name, **times).then_queue(f"{name} line").then_delay(f"{name} step", time, needs=needs), f"{name} out"
    )


def test_places_share_a_pool_in_the_order_in_which_their_items_came(yard):
    tugs = qs.Pool("Tugs", 1)
    inward, outward = step(yard, "In", 10, tugs, a=0, b=1, c=2, e=4), step(yard, "Out", 10, tugs, d=3)
    figures = yard.run()["Tugs"]
    assert (inward, outward) == (at(a=10, b=20, c=30, e=50), at(d=40))
    assert (counts(figures), figures.utilization.mean, figures.time.mean) == ((5, 5, 0, 0), 1, 10)


@pytest.mark.parametrize(("overtake", "ends"), [(False, at(a=10, b=20, c=20)), (True, at(a=10, c=12, b=20))])
@pytest.mark.parametrize("is_one_queue", [False, True])
def test_a_small_claim_passes_a_large_one_only_where_the_pool_says_so(yard, overtake, ends, is_one_queue):
    needs = {qs.Pool("Quay", 400.5, overtake=overtake): lasting(a=250, b=300, c=100.5)}
    if is_one_queue:
        done = [step(yard, "All", 10, needs, a=0, b=1, c=2)]
    else:
        done = [step(yard, "Large", 10, needs, a=0, b=1), step(yard, "Small", 10, needs, c=2)]
    assert yard.run()["Quay"].busy_time == pytest.approx(6505)
    assert sorted(end for ends in done for end in ends) == sorted(ends)


def test_a_claim_on_several_pools_takes_all_or_none_and_is_not_starved(yard):
    tugs, pilots = qs.Pool("Tugs", 1), qs.Pool("Pilots", 1)
    step(yard, "Towing", 10, tugs, a=0, c=2, e=4)
    step(yard, "Piloting", 15, pilots, b=0, d=3)
    both = step(yard, "Both", 1, {tugs: 1, pilots: 1}, x=1)
    yard.run(until=12)
    assert (tugs.in_use, tugs.free, pilots.in_use) == (0, 1, 1)
    yard.run()
    assert both == at(x=16)


def test_a_ship_that_leaves_gets_its_tug_before_one_that_waits_for_its_berth(yard):
    quay, tugs = qs.Pool("Quay", 1), qs.Pool("Tugs", 1)

    def call(flow):
        return flow.then_delay("In", 1, needs=tugs).then_delay("Work", 10).then_delay("Away", 1, needs=tugs)

    flow = yard.send("Ships", a=0, b=1).then_queue("Anchorage").then_subnetwork("Call", call, needs=quay)
    assert yard.outcome(flow) == at(a=12, b=24)


def test_a_holder_is_not_held_up_by_a_claim_that_waits_for_it(yard):
    quay, tugs = qs.Pool("Quay", 1), qs.Pool("Tugs", 1)
    stay = yard.send(a=0).then_subnetwork(
        "Call", lambda f: f.then_delay("Work", 10).then_delay("Away", 1, needs=tugs), needs=quay
    )
    shifting = step(yard, "Shift", 5, {quay: 1, tugs: 1}, b=1)
    assert (yard.outcome(stay), shifting) == (at(a=11), at(b=16))


def test_units_go_straight_from_one_step_to_the_next(yard):
    crane = qs.Pool("Crane", 1)
    flow = yard.send(a=0, b=0).then_queue("Line").then_delay("Lift", 2, needs=crane).then_delay("Lower", 3, needs=crane)
    assert yard.outcome(flow) == at(a=5, b=10)


def test_an_item_that_waits_for_a_server_does_not_hold_up_the_pool(yard):
    tugs = qs.Pool("Tugs", 2)
    yard.send(a=0, b=0).then_queue("Line").then_service("Lock", 10, needs=tugs).then_sink("Through")
    other = step(yard, "Other", 3, tugs, c=1)
    yard.run()
    assert other == at(c=4)


def test_those_behind_a_large_claim_go_on_when_it_gives_up(yard):
    quay = qs.Pool("Quay", 3)
    flow = yard.send(a=0, b=1).then_queue("Line", patience=4).then_delay("Stay", 10, needs={quay: 2})
    small = step(yard, "Small", 1, quay, c=2)
    assert (yard.outcome(flow), small) == (at(a=10), at(c=6))


def test_a_blocked_item_keeps_its_units(yard):
    crane = qs.Pool("Crane", 1)
    flow = yard.send(a=0).then_delay("Lift", 2, needs=crane).then_queue("Door", qs.steps({0: 0, 9: 1}))
    other = step(yard, "Other", 1, crane, b=1)
    assert (yard.outcome(flow), other) == (at(a=9), at(b=10))


def test_the_size_follows_a_schedule_and_claims_outlast_it(yard):
    done = step(yard, "Tow", 10, qs.Pool("Tugs", qs.steps({0: 2, 5: 0, 30: 1}, repeat=60)), a=0, b=1, c=2)
    tugs = yard.run()["Tugs"]
    assert done == at(a=10, b=11, c=40)
    assert (tugs.busy_time, tugs.duty_time) == (30, 2 * 10 + 1 + 10)


def test_an_amount_is_asked_for_once(yard):
    calls = []
    step(yard, "Stay", 10, {qs.Pool("Quay", 3, overtake=True): noting(calls, lambda _: 2)}, a=0, b=1, c=2)
    yard.run()
    assert calls == ["a", "b", "c"]


def test_fractions_add_up_exactly(yard):
    done = step(yard, "Stay", 10, {qs.Pool("Share", 0.3): 0.1}, a=0, b=0, c=0, d=0)
    yard.run()
    assert done == at(a=10, b=10, c=10, d=20)


def test_a_claim_that_can_never_be_met_names_the_item(yard):
    step(yard, "Stay", 10, {qs.Pool("Quay", 300): lasting(a=200, whale=400)}, a=0, whale=1)
    with pytest.raises(qs.RunError, match=r"at 1 min: 'whale' needs 400 of 'Quay', which never has more than 300"):
        yard.run()


def test_items_that_wait_for_units_that_they_hold_are_a_deadlock(yard):
    crane = qs.Pool("Cranes", 2)
    flow = yard.send(a=0, b=0).then_subnetwork(
        "Job", lambda f: f.then_delay("Rig", 1).then_delay("Lift", 1, needs=crane), needs=crane
    )
    with pytest.raises(qs.DeadlockError, match=r"'Job/Rig'.*units of 'Cranes'"):
        yard.outcome(flow)


def test_a_pool_is_found_by_its_label_and_belongs_to_one_run(yard):
    tugs = yard.network.add(qs.Pool("Tugs", 2))
    assert yard.network["Tugs"] is tugs
    assert yard.run(until=5)["Tugs"].utilization.mean == 0
    again = qs.Simulator()
    again.add_model(qs.Network()).add(tugs)
    with pytest.raises(qs.ModelError, match="Make it inside the scenario"):
        again.run(until=1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f: f.then_delay("X", 1, needs={qs.Pool("P", 2): 3}), "'X': it needs 3 of 'P'"),
        (lambda f: f.then_delay("X", 1, needs={qs.Pool("P", 2): -1}), "at least zero"),
        (lambda f: f.then_delay("X", 1, needs={qs.Pool("P", 2): qs.uniform(0, 1)}), "cannot be a distribution"),
        (lambda f: f.then_delay("X", 1, needs={"P": 1}), "takes a qs.Pool"),
        (lambda f: f.then_delay("X", 1, needs={qs.Pool("P", 1): 1, qs.Pool("P", 2): 1}), "Two pools"),
        (lambda f: qs.Pool("P", 0), "above zero"),
    ],
)
def test_mistakes_fail_while_building(yard, build, message):
    with pytest.raises(qs.ModelError, match=message):
        build(yard.send(a=0))


@pytest.mark.parametrize("size", [qs.steps({0: 3, 0.5: 2}), qs.steps({0: 2, 0.5: 1}, repeat=100)])
def test_a_deadlock_is_seen_where_no_later_size_would_end_it(yard, size):
    crane = qs.Pool("Cranes", size)
    flow = yard.send(a=0, b=0).then_subnetwork(
        "Job", lambda f: f.then_delay("Rig", 1).then_delay("Lift", 1, needs=crane), needs=crane
    )
    with pytest.raises(qs.DeadlockError, match="'Job/Rig'"):
        yard.outcome(flow, until=50)


def test_claims_that_together_can_never_be_met_fail_at_once(yard):
    needs = {qs.Pool("P", 3): 2}
    flow = yard.send(a=0).then_queue("Q").then_subnetwork("S", lambda f: f.then_delay("D", 1, needs=needs), needs=needs)
    with pytest.raises(qs.RunError, match="'a' needs 4 of 'P'"):
        yard.outcome(flow)


@pytest.mark.parametrize("in_parts", [False, True])
def test_parts_and_batches_are_not_held_up_by_a_claim_that_waits_for_them(yard, in_parts):
    quay, gangs = qs.Pool("Quay", 1), qs.Pool("Gangs", 3)

    def lift(flow):
        return flow.then_delay("Lift", 1, needs=gangs)

    def call(flow):
        moored = flow.then_delay("Moor", 1)
        return moored.then_each("Work", 2, lift) if in_parts else lift(moored.then_batch("One", 1)).then_unbatch()

    flow = yard.send(a=0, b=0.5).then_queue("Roads").then_subnetwork("Call", call, needs={quay: 1, gangs: 1})
    assert yard.outcome(flow) == at(a=2, b=4)


@pytest.mark.parametrize("step", ["then_service", "then_delay"])
def test_priorities_decide_between_the_places_that_share_a_pool(yard, step):
    crane, done = qs.Pool("Crane", 1), []
    for name, times, key in [
        ("Other", {"x": 0, "y": 1}, None),
        ("Trucks", {"a": 2, "b": 3}, 1),
        ("Train", {"t": 4}, 0),
    ]:
        line = yard.send(name, **times).then_queue(f"{name} line")
        priority = None if key is None else lambda _, key=key: key
        lift = getattr(line, step)(f"{name} lift", 10, needs=crane, priority=priority)
        lift.then_sink(f"{name} out").on_enter(done.append)
    yard.run()
    assert done == ["x", "t", "a", "b", "y"]


def test_the_priority_of_a_subnetwork_orders_its_queue(yard):
    flow = yard.send(a=0, b=1, c=2).then_queue("Roads")
    flow = flow.then_subnetwork(
        "Call", lambda f: f.then_delay("Stay", 5), needs=qs.Pool("Quay", 1), priority="cba".index
    )
    assert yard.outcome(flow) == at(a=5, c=10, b=15)


def test_an_item_does_not_wait_behind_its_own_claim_further_on(yard):
    pool = qs.Pool("Pool", 5)

    def work(flow):
        return flow.then_service("Desk", 10, needs=pool, priority=len)

    assert yard.outcome(yard.send(a=0, b=1).then_queue("Line").then_subnetwork("Site", work, needs=pool)) == at(
        a=10, b=20
    )


@pytest.mark.parametrize("is_pumped", [False, True])
def test_a_priority_decides_behind_a_join_while_the_server_is_busy(yard, is_pumped):
    lines = [yard.send("Low", x=0, y=1, z=1).then_queue("Lows"), yard.send("High", a=2, b=3).then_queue("Highs")]
    flow = qs.join("Join", [line.then_pump() if is_pumped else line for line in lines])
    flow = flow.then_service("Desk", 10, needs=qs.Pool("Pool", 1), priority=lambda item: item > "b")
    assert order(yard.outcome(flow)) == "xabyz"


def test_a_priority_orders_the_members_of_a_batch(yard):
    members = yard.send(c=0, b=0, a=0).then_batch("Three", 3).then_unbatch()
    assert order(yard.outcome(members.then_delay("Stay", 1, needs=qs.Pool("Pool", 1), priority=str))) == "abc"


def test_one_lanes_priority_is_not_forced_on_items_of_other_sorts(yard):
    mine, others = yard.send(a=0).then_queue("Line").then_fork("Sort", 2, by=len)
    others.then_sink("Away")
    with pytest.raises(qs.ModelError, match="may not suit all items in 'Line'"):
        yard.outcome(mine.then_service("Desk", 1, priority=str))


@pytest.mark.parametrize(
    "steps",
    [
        lambda f, p: f.then_delay("A", 3, needs=p).then_service("B", 1, 2).then_service("C", 1, 2, needs={p: 2}),
        lambda f, p: f.then_service("A", 7, 2, needs=p).then_delay("B", 7, needs={p: 2}),
    ],
)
def test_deadlocks_of_several_servers_over_a_pool_are_reported(yard, steps):
    with pytest.raises(qs.DeadlockError, match="units of 'Pool'"):
        yard.outcome(steps(yard.network.arrivals("In", every=1).then_queue("Line"), qs.Pool("Pool", 2)), until=500)
