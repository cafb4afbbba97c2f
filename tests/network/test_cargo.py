"""Batches, carriers, and items that are handled in parts."""

import math

import pytest

import quaysim as qs
from network.building import at, counts, lasting


def test_a_batch_goes_when_it_is_full_or_its_first_member_has_waited(yard):
    flow = yard.send(a=0, b=1, c=2, d=3, e=20).then_batch("Convoy", 3, timeout=10)
    assert yard.outcome(flow) == [(["a", "b", "c"], 2), (["d"], 13), (["e"], 30)]
    convoy = yard.sim.result()["Convoy"]
    assert (counts(convoy), convoy.time.mean, convoy.value.mean) == ((5, 5, 0, 0), 23 / 5, pytest.approx(5 / 3))


def test_members_keep_their_age_and_their_claims(yard):
    quay = qs.Pool("Quay", 5)

    def site(flow):
        return flow.then_batch("Pair", 2).then_delay("Tow", 5).then_unbatch().then_delay("Rest", lasting(a=1, b=2))

    assert yard.outcome(yard.send(a=0, b=3).then_subnetwork("Site", site, needs=quay)) == at(a=9, b=10)
    result = yard.sim.result()
    assert result["Out"].time.mean == result["Quay"].time.mean == result["Site"].time.mean == 8


def test_a_batch_that_leaves_a_subnetwork_frees_the_places_of_its_members(yard):
    flow = yard.send(a=0, b=0, c=0, d=0).then_queue("Line")
    flow = flow.then_subnetwork("Site", lambda f: f.then_delay("Pack", 1).then_batch("Pair", 2), capacity=2)
    assert yard.outcome(flow.then_delay("Away", 10)) == [(["a", "b"], 11), (["c", "d"], 12)]


def test_members_of_a_batch_that_is_lost_give_back_what_they_hold(yard):
    def site(flow):
        return flow.then_batch("Pair", 2).then_gate("Shut", qs.Level("Open", False), patience=4)

    yard.outcome(yard.send(a=0, b=0).then_subnetwork("Site", site, capacity=2))
    assert counts(yard.sim.result()["Site"]) == (2, 0, 2, 0)


def test_only_a_batch_can_be_unbatched(yard):
    with pytest.raises(qs.RunError, match="'a' is not from then_batch"):
        yard.outcome(yard.send(a=0).then_unbatch())


def sailings(yard, cars, ferries, **options):
    line = yard.send("Cars", **cars).then_queue("Lanes")
    return yard.send("Ferries", **ferries).then_load("Ramp", line, combine=lambda _, cars: "".join(cars), **options)


def test_a_carrier_takes_what_waits_in_order_while_it_fits(yard):
    flow = sailings(
        yard, {"a": 0, "b": 1, "c": 2, "d": 3}, {"x": 5, "y": 10, "z": 15}, room=10, size=lasting(a=4, b=4, c=9, d=1)
    )
    assert yard.outcome(flow) == [("ab", 5), ("cd", 10), ("", 15)]
    ramp = yard.sim.result()["Ramp"]
    assert ramp.utilization.mean == pytest.approx((0.8 + 1 + 0) / 3)
    assert (ramp.measures["loaded"].value, ramp.measures["left_behind"].value) == (4, 2)


@pytest.mark.parametrize(("until", "expected"), [(8, [("ab", 3), ("c", 18)]), (math.inf, [("ab", 3), ("cd", 25)])])
def test_a_carrier_waits_until_it_is_full_or_its_time_is_up(yard, until, expected):
    assert (
        yard.outcome(sailings(yard, {"a": 1, "b": 3, "c": 4, "d": 25}, {"x": 0, "y": 10}, room=2, until=until))
        == expected
    )


def test_loads_keep_their_age_and_the_carrier_waits_until_they_are_off(yard):
    ferries, cars = sailings(yard, {"a": 0, "b": 1}, {"x": 5}).then_delay("Crossing", 10).then_unload("Landing")
    gone = yard.finish(ferries, "Gone")
    assert yard.outcome(cars.then_service("Ramp off", 2)) == at(a=17, b=19)
    assert gone == [("ab", 17)]
    assert yard.sim.result()["Out"].time.mean == 17.5


def test_a_load_that_can_never_fit_is_named(yard):
    with pytest.raises(qs.RunError, match="'a' has a size of 12, so it will never fit a room of 10"):
        yard.outcome(sailings(yard, {"a": 0}, {"x": 5}, room=10, size=lambda _: 12))


def test_an_item_stays_until_its_last_part_is_done(yard):
    flow = yard.send(a=0, b=1, c=2).then_each("Work", lasting(a=5, b=0, c=1), lambda f: f.then_service("Cranes", 2, 2))
    assert yard.outcome(flow) == at(b=1, a=6, c=6)
    assert yard.sim.result()["Work/Cranes"].left == yard.sim.result()["Work"].measures["parts"].value == 6


def test_kept_parts_travel_on_without_holding_the_item(yard):
    ships, boxes = yard.send(a=0).then_each("Work", lambda ship: ["x", "y"], lambda f: f.then_service("Crane", 2), True)
    stacked = yard.finish(boxes.then_delay("Haul", 10), "Stacked")
    assert (yard.outcome(ships), stacked) == (at(a=4), at(x=12, y=14))


def test_parts_that_are_lost_count_as_done(yard):
    flow = yard.send(a=0).then_each("Work", 3, lambda f: f.then_queue("Line", patience=3).then_service("Crane", 2))
    assert yard.outcome(flow) == at(a=4)


def test_the_item_keeps_its_berth_while_its_parts_are_worked(yard):
    def berth(flow):
        return flow.then_each("Work", qs.constant(3), lambda f: f.then_service("Crane", 2))

    assert yard.outcome(yard.send(a=0, b=0).then_queue("Roads").then_subnetwork("Berth", berth, 1)) == at(a=6, b=12)


def test_parts_that_need_what_their_item_holds_are_a_deadlock(yard):
    crane = qs.Pool("Crane", 1)
    flow = yard.send(a=0).then_subnetwork(
        "Berth", lambda f: f.then_each("Work", 2, lambda parts: parts.then_delay("Lift", 1, needs=crane)), needs=crane
    )
    with pytest.raises(qs.DeadlockError, match="units of 'Crane'"):
        yard.outcome(flow)


def test_a_negative_number_of_parts_names_the_item(yard):
    with pytest.raises(qs.RunError, match=r"'Work' at 0 min: for 'a', parts.*not -2"):
        yard.outcome(yard.send(a=0).then_each("Work", lambda _: -2, lambda f: f))


@pytest.mark.parametrize("has_pool", [False, True])
def test_a_batch_keeps_its_place_until_its_last_member_has_left(yard, has_pool):
    limit = {"needs": qs.Pool("Water", 1)} if has_pool else {"capacity": 1}
    convoys = yard.send(a=0, b=0, c=1, d=1).then_batch("Pair", 2).then_queue("Line")
    flow = convoys.then_subnetwork(
        "Channel", lambda f: f.then_unbatch().then_delay("Sail", lasting(a=5, b=10, c=1, d=2)), **limit
    )
    assert yard.outcome(flow) == at(a=5, b=10, c=11, d=12)
    assert counts(yard.sim.result()["Channel"]) == (2, 2, 0, 0)


def test_the_units_of_members_count_towards_the_next_claim_of_their_batch(yard):
    pool = qs.Pool("Pool", 2)
    flow = yard.send(a=1, b=2).then_subnetwork("Site", lambda f: f.then_batch("Pair", 2), needs=pool)
    assert yard.outcome(flow.then_delay("Tow", 5, needs=pool)) == [(["a", "b"], 7)]


def test_a_batch_that_its_subnetwork_cannot_hold_fails(yard):
    with pytest.raises(qs.ModelError, match="waits for 3 items, but 'Site' holds at most 2"):
        yard.outcome(yard.send(a=1).then_subnetwork("Site", lambda f: f.then_batch("Three", 3), capacity=2))


def test_a_train_of_wagons_lets_off_its_boxes_and_keeps_its_wagons(yard):
    trains = yard.send("Wagons", v=0, w=1, x=10, y=11).then_batch("Couple", 2)
    loaded = trains.then_load("Load", yard.send("Boxes", a=0, b=0).then_queue("Stack"), room=4)
    trains, boxes = loaded.then_delay("Run", 5).then_unload("Unload")
    wagons = yard.finish(trains.then_delay("Shunt", 1).then_unbatch(), "Siding")
    assert yard.outcome(boxes) == at(a=6, b=6)
    assert wagons == at(v=7, w=7, x=17, y=17)
    assert yard.sim.result()["Unload"].measures["unloaded"].value == 2


def test_what_is_left_on_another_carrier_is_left_behind(yard):
    trains, cars = sailings(yard, dict.fromkeys("abcde", 0), {"train": 1}).then_unload("Siding")
    trains.then_sink("Gone")
    yard.outcome(yard.send("Barges", x=5).then_load("Quay", cars, room=2))
    assert yard.sim.result()["Quay"].measures["left_behind"].value == 3


def test_a_carrier_stays_if_another_takes_the_item_that_does_not_fit(yard):
    lanes = yard.send("Cars", lorry=1, car=2).then_queue("Line").then_pull_fork("Sort", 2)
    options = {"size": lasting(lorry=5, car=1), "until": 9, "combine": lambda _, cars: "".join(cars)}
    small = yard.finish(yard.send("Small", x=0).then_load("Slip", lanes[0], room=lambda _: 1, **options), "Small out")
    assert yard.outcome(yard.send("Large", y=0).then_load("Ramp", lanes[1], room=5, **options)) == [("lorry", 1)]
    assert small == [("car", 2)]


def test_a_load_that_no_carrier_has_taken_is_warned_of(yard):
    yard.outcome(sailings(yard, {"a": 0}, {"x": 1, "y": 2, "z": 3}, room=lambda _: 10, size=12))
    assert "'a' fits none of them" in yard.sim.result().warnings[0]


def test_each_key_has_its_own_batch_and_its_own_timeout(yard):
    flow = yard.send(a=0, B=1, c=2, D=8, E=9).then_batch("Cage", 2, timeout=5, key=str.isupper)
    assert yard.outcome(flow) == [(["a", "c"], 2), (["B"], 6), (["D", "E"], 9)]


def test_a_carrier_takes_only_its_own_loads(yard):
    cars, key = {"a": 0, "B": 1, "c": 2, "D": 3, "e": 4, "F": 11}, (str.isupper, str.isupper)
    flow = sailings(yard, cars, {"x": 5, "Y": 10}, room=lambda ferry: {"x": 2, "Y": 9}[ferry], until=3, key=key)
    assert yard.outcome(flow) == [("ac", 5), ("BDF", 13)]
    assert yard.sim.result()["Ramp"].measures["left_behind"].value == 1
