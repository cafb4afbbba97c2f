"""Pools with units of their own, shifts, breakdowns and pre-emption. Every expected value is worked out by hand."""

import math

import pytest

import quaysim as qs
from network.building import at, lasting


def test_a_ship_holds_up_later_ones_only_for_the_berths_that_it_could_use(yard):
    berths, draught, used = qs.Pool("Berths", units=[10, 16]), lasting(a=15, b=15, c=9), {}

    def stay(ship):
        used[ship] = berths.unit_of(ship)
        return 10

    need = berths.one(where=lambda ship, depth: depth >= draught(ship))
    done = yard.outcome(yard.send(a=0, b=1, c=2).then_queue("Roads").then_delay("Stay", stay, needs=need))
    result = yard.sim.result()
    assert (done, used) == (at(a=10, c=12, b=20), {"a": 16, "b": 16, "c": 10})
    assert (result["Berths"].wait.mean, result["Roads"].waited_for) == (3, {"Berths": 3})
    assert [result[f"Berths [{depth}]"].utilization.mean for depth in (10, 16)] == [0.5, 1]


def test_the_preferred_unit_wins_and_then_the_first_of_the_list(yard):
    cranes, used = qs.Pool("Cranes", units=["far", "near", "near too"]), []
    need = cranes.one(prefer=lambda _, crane: crane == "far")
    flow = yard.network.arrivals("In", times=[0, 1, 2], item="box")
    flow = flow.then_subnetwork(
        "Job",
        lambda f: f.then_delay("Lift", 5).then_map("Note", lambda box: used.append(cranes.unit_of(box))),
        needs=need,
    )
    yard.outcome(flow)
    assert used == ["near", "near too", "far"]


def test_a_claim_that_waits_for_a_tug_keeps_its_berth_from_later_ones(yard):
    berths, tugs = qs.Pool("Berths", units=[16, 10]), qs.Pool("Tugs", 1)
    yard.send("Tows", t=0).then_delay("Tow", 5, needs=tugs).then_sink("Towed")
    deep = berths.one(where=lambda _, depth: depth > 15)
    big = yard.finish(yard.send("Big", a=1).then_queue("Roads").then_delay("Stay", 10, needs=[deep, tugs]), "Gone")
    small = yard.outcome(yard.send(b=2, c=3).then_queue("Line").then_delay("Call", 10, needs=berths))
    assert (big, small) == (at(a=15), at(b=12, c=22))


def test_an_item_that_no_unit_suits_is_named(yard):
    need = qs.Pool("Berths", units=[10]).one(where=lambda _, depth: depth > 15)
    with pytest.raises(qs.RunError, match="'a' can use none of the units of 'Berths'"):
        yard.outcome(yard.send(a=0).then_queue("Roads").then_delay("Stay", 1, needs=need))


@pytest.mark.parametrize("step", ["then_service", "then_delay"])
@pytest.mark.parametrize(("on_shift_end", "end"), [("finish", 5), ("resume", 11), ("restart", 13)])
def test_work_is_interrupted_when_its_pool_shrinks(yard, step, on_shift_end, end):
    cranes = qs.Pool("Cranes", qs.steps({0: 1, 2: 0, 8: 1}))
    assert yard.outcome(getattr(yard.send(a=0), step)("Work", 5, needs=cranes, on_shift_end=on_shift_end)) == at(a=end)
    result = yard.sim.result()
    assert result["Work"].waited_for == ({} if end == 5 else {"Cranes": 6})
    assert (result["Cranes"].entered, result["Cranes"].busy_time) == (1, 7 if end == 13 else 5)


def test_a_step_waits_for_the_repair_of_its_unit_which_wears_only_at_work(yard):
    cranes = qs.Pool("Cranes", 1, breakdowns=qs.Breakdowns(every=3, repair=2))
    assert yard.outcome(yard.send(a=0, b=20).then_delay("Lift", 4, needs=cranes)) == at(a=6, b=26)
    result = yard.sim.result()
    assert (result["Cranes"].measures["downtime"].value, result["Lift"].waited_for) == (4, {"Cranes": 2})


def test_a_vehicle_waits_for_the_repair_of_the_crane_that_loads_it(yard):
    yard.sim.add_model(qs.PlaneRoads(100, 100))
    fleet = yard.sim.add_model(qs.Fleet("Fleet", at=(0, 0), speed=1))
    crane = qs.Pool("Crane", 1, breakdowns=qs.Breakdowns(every=3, repair=2))
    flow = yard.send(a=0).then_transport("Haul", fleet, origin=(0, 0), destination=(0, 0), load=4, load_needs=crane)
    assert yard.outcome(flow) == at(a=6)


@pytest.mark.parametrize(
    ("amount", "urgent_end", "ends"),
    [(7, 11, {"a": 10, "b": 10, "c": 10, "d": 19, "e": 19}), (5, 11, dict.fromkeys("abcde", 10))],
)
def test_an_urgent_step_takes_units_from_as_few_as_it_needs_the_latest_first(yard, amount, urgent_end, ends):
    tugs = qs.Pool("Tugs", 10)
    routine = yard.finish(yard.send("Jobs", **dict.fromkeys("abcde", 0)).then_delay("Job", 10, needs=tugs), "Done")
    urgent = yard.send(u=1).then_queue("Line").then_delay("Rush", 10, needs={tugs: amount}, priority=len, preempt=True)
    assert (yard.outcome(urgent), dict(routine)) == (at(u=urgent_end), ends)


def test_nobody_is_displaced_if_that_would_not_be_enough(yard):
    tugs = qs.Pool("Tugs", 3)
    yard.send("Firm", f=0).then_delay("Firm job", 8, needs=tugs, priority=lambda _: 0).then_sink("Over")
    routine = yard.finish(yard.send("Jobs", a=0).then_delay("Job", 10, needs=tugs), "Done")
    urgent = yard.send(u=1).then_queue("Line").then_delay("Rush", 1, needs={tugs: 3}, priority=len, preempt=True)
    assert (yard.outcome(urgent), routine) == (at(u=9), at(a=11))


@pytest.mark.parametrize("breaks_down", [False, True])
def test_a_subnetwork_cannot_be_asked_to_pause(yard, breaks_down):
    pool = qs.Pool("Pool", 1, breakdowns=qs.Breakdowns(every=1, repair=1) if breaks_down else None)
    flow = yard.send(a=0).then_subnetwork("Site", lambda f: f.then_delay("Stay", 1), needs=pool)
    with pytest.raises(qs.ModelError, match="a subnetwork cannot pause"):
        yard.outcome(flow.then_delay("Rush", 1, needs=pool, priority=len, preempt=not breaks_down))


def test_six_sixths_fit_in_one_and_fill_a_carrier(yard):
    flow = yard.send(**dict.fromkeys("abcdef", 0)).then_delay("Stay", 10, needs={qs.Pool("Pool", 1): 1 / 6})
    wagon = yard.send("Wagons", w=1).then_load(
        "Load", yard.network.stock("Boxes", 3), room=20, size=20 / 3, until=math.inf
    )
    left = yard.finish(wagon, "Left")
    assert ({time for _, time in yard.outcome(flow)}, left) == ({10}, at(w=1))


@pytest.mark.parametrize("is_pool", [False, True])
def test_a_schedule_may_have_no_limit(yard, is_pool):
    green = qs.steps({0: math.inf, 5: 0}, repeat=10)
    options = {"servers": None, "needs": qs.Pool("Road", green)} if is_pool else {"servers": green}
    flow = yard.send(a=1, b=1, c=6, d=7).then_queue("Light").then_service("Crossing", 1, **options)
    assert yard.outcome(flow) == at(a=2, b=2, c=11, d=11)


def test_the_amount_in_use_is_exact_when_fractions_come_late(yard):
    pool = qs.Pool("Pool", 2)
    yard.outcome(yard.send(a=0, b=4).then_delay("Stay", 4, needs={pool: lasting(a=2, b=0.5)}))
    figures = yard.sim.result()["Pool"]
    assert (figures.occupancy.mean, figures.occupancy.std, figures.utilization.mean) == pytest.approx(
        (1.25, 0.75, 0.625)
    )
