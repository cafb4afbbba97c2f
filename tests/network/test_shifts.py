"""Servers, capacities and gates that follow schedules and levels."""

import pytest

import quaysim as qs
from network.building import Yard, at, counts, lasting, order

WITH_A_BREAK = qs.steps({0: 1, 60: 0, 120: 1})


@pytest.mark.parametrize(("fate", "end"), [("finish", 80), ("resume", 140), ("restart", 150)])
def test_a_job_in_hand_at_the_end_of_a_shift(yard, fate, end):
    flow = yard.send(a=50).then_service("Desk", 30, WITH_A_BREAK, on_shift_end=fate)
    assert yard.outcome(flow) == at(a=end)


def test_a_job_that_ends_with_the_shift_is_done_and_the_next_does_not_start(yard):
    flow = yard.send(a=30, b=31).then_queue("Line").then_service("Desk", 30, WITH_A_BREAK, on_shift_end="restart")
    assert yard.outcome(flow) == at(a=60, b=150)


def test_no_job_starts_while_as_many_are_busy_as_are_scheduled(yard):
    flow = yard.send(a=0, b=0, c=11).then_queue("Line")
    flow = flow.then_service("Desk", lasting(a=20, b=30, c=1), qs.steps({0: 2, 10: 1}))
    assert yard.outcome(flow) == at(a=20, b=30, c=31)


def test_idle_servers_go_first_and_then_those_with_the_latest_jobs(yard):
    servers = qs.steps({0: 3, 10: 2, 20: 1})
    flow = yard.send(a=0, b=5).then_service("Desk", 30, servers, on_shift_end="restart")
    assert yard.outcome(flow) == at(a=30, b=60)


def test_overtime_counts_as_duty(yard):
    yard.send(a=50).then_service("Desk", 30, WITH_A_BREAK).then_sink("Out")
    desk = yard.run(until=130)["Desk"]
    assert (desk.busy_time, desk.duty_time, desk.measures["overtime"].value) == (30, 60 + 20 + 10, 20)
    assert desk.utilization.mean == pytest.approx(30 / 90)


def test_with_no_time_on_duty_utilization_is_missing(yard):
    yard.send(a=5).then_queue("Line").then_service("Desk", 1, qs.steps({0: 0, 100: 1})).then_sink("Out")
    assert yard.run(until=50)["Desk"].utilization.mean is None


def test_a_warm_up_is_left_out_of_duty_and_overtime(yard):
    yard.send(a=50).then_service("Desk", 30, WITH_A_BREAK).then_sink("Out")
    desk = yard.run(until=130, warmup=70)["Desk"]
    assert (desk.busy_time, desk.duty_time, desk.measures["overtime"].value) == (10, 20, 10)


def test_a_run_with_no_end_stops_with_its_last_item_though_shifts_repeat(yard):
    servers = qs.weekly({"Mon-Fri 08:00-16:00": 1}, otherwise=0)
    done = yard.finish(yard.send(a=5 * 1440).then_queue("Line").then_service("Desk", 10, servers))
    assert yard.run().duration == 7 * 1440 + 8 * 60 + 10 == done[0][1]
    assert yard.run(until="14d")["Desk"].duty_time == 10 * 8 * 60


def test_a_run_with_no_end_fails_where_no_schedule_will_ever_let_an_item_go(yard):
    tide = qs.steps({0: 10, "6h": 12}, repeat="12h")
    yard.send(a=0).then_gate("Bar", tide, lambda ship, depth: depth > 13).then_sink("Out")
    with pytest.raises(qs.RunError, match=r"'Bar'.*would never end"):
        yard.run()


def test_a_queue_takes_no_more_while_its_capacity_is_low_and_keeps_what_it_has(yard):
    flow = yard.send(a=0, b=0, c=0, d=6).then_queue("Outside").then_queue("Room", qs.steps({0: 3, 5: 1, 50: 2}))
    entries = yard.record(flow.node.on_enter)
    yard.outcome(flow.then_service("Desk", 30))
    assert entries == at(a=0, b=0, c=0, d=50)


def test_a_subnetwork_follows_a_schedule(yard):
    flow = yard.send(a=0, b=0, c=0).then_queue("Outside")
    done = yard.finish(flow.then_subnetwork("Site", lambda f: f.then_delay("Stay", 20), qs.steps({0: 1, 5: 2})))
    assert yard.run()["Site"].utilization.mean == pytest.approx(60 / (5 + 2 * 35))
    assert done == at(a=20, b=25, c=40)


def test_a_level_serves_as_servers(yard):
    staff = qs.Level("Staff", 1)
    yard.sim.at(4, lambda: staff.set(3))
    assert yard.outcome(yard.send(a=0, b=0, c=0).then_queue("Line").then_service("Desk", 10, staff)) == at(
        a=10, b=14, c=14
    )
    assert yard.sim.result()["Staff"].value.mean == pytest.approx((4 + 30) / 14)


def test_a_gate_holds_items_until_it_opens(yard):
    flow = yard.send(a=0, b=10, c=15, d=20).then_gate("Gate", qs.steps({0: False, 10: True, 20: False, 30: True}))
    assert yard.outcome(flow) == at(a=10, b=10, c=15, d=30)
    assert yard.sim.result()["Gate"].time.mean == 5


def test_those_that_may_pass_overtake_those_that_may_not(yard):
    draught = {"a": 14, "b": 11, "c": 9, "d": 11}
    tide = qs.steps({0: 10, 10: 12, 20: 15})
    flow = yard.send(a=0, b=1, c=2, d=3).then_gate("Bar", tide, lambda ship, depth: draught[ship] <= depth)
    assert yard.outcome(flow.then_service("Pilot", 6)) == at(c=8, b=16, d=22, a=28)


def test_schedules_that_change_at_one_instant_change_together(yard):
    both = [qs.steps({0: False, 10: True}), qs.steps({0: True, 10: False, 20: True})]
    assert yard.outcome(yard.send(a=0).then_gate("Gate", both)) == at(a=20)


def test_a_gate_tests_again_after_each_item_and_each_change(yard):
    stock, load = yard.network.add(qs.Level("Stock", 0)), {"a": 60, "b": 60, "c": 30}
    flow = yard.send(a=0, b=0, c=0).then_gate("Wait", stock, lambda ship, tonnes: tonnes >= load[ship])
    flow.node.on_leave(lambda ship: stock.add(-load[ship]))
    yard.sim.at(5, lambda: stock.add(100))
    yard.sim.at(9, lambda: stock.add(50))
    assert yard.outcome(flow) == at(a=5, c=5, b=9)
    assert stock.value == 0


def test_a_level_of_names_reports_the_share_of_each(yard):
    direction = qs.Level("Direction", "in")
    yard.sim.at(30, lambda: direction.set("out"))
    done = yard.finish(yard.send(a=0).then_gate("Gate", direction, lambda ship, way: way == "out"))
    shares = yard.run(until=40)["Direction"].measures
    assert (order(done), shares["share_in"].value, shares["share_out"].value) == ("a", 0.75, 0.25)


def test_a_breakdown_puts_a_job_off_by_its_repair(yard):
    flow = yard.send(a=0, b=100).then_service("Crane", 30, breakdowns=qs.Breakdowns(every=40, repair=7))
    assert yard.outcome(flow) == at(a=30, b=137)
    crane = yard.sim.result()["Crane"]
    assert (crane.busy_time, crane.measures["downtime"].value, crane.measures["breakdowns"].value) == (60, 7, 1)


def test_by_the_clock_an_idle_server_fails_too(yard):
    breakdowns = qs.Breakdowns(every=40, repair=7, by="clock")
    flow = yard.send(a=41).then_queue("Line").then_service("Crane", 45, breakdowns=breakdowns)
    assert yard.outcome(flow) == at(a=47 + 45 + 7)


def test_each_server_fails_on_its_own(yard):
    flow = yard.send(a=0, b=8).then_service(
        "Crane", lasting(a=12, b=5), 2, breakdowns=qs.Breakdowns(every=10, repair=9)
    )
    assert yard.outcome(flow) == at(b=13, a=21)


@pytest.mark.parametrize(("fate", "repair", "end"), [("finish", 20, 100), ("resume", 20, 145), ("resume", 80, 160)])
def test_a_repair_goes_on_through_a_break(yard, fate, repair, end):
    breakdowns = qs.Breakdowns(every=26, repair=repair)
    flow = yard.send(a=0, b=50).then_service(
        "Desk", lasting(a=21, b=30), WITH_A_BREAK, on_shift_end=fate, breakdowns=breakdowns
    )
    assert yard.outcome(flow)[-1] == ("b", end)


URGENCY = {"a": 3, "b": 2, "c": 1, "d": 2}.get


@pytest.mark.parametrize(("preempt", "end"), [(True, 20), ("restart", 24)])
def test_a_displaced_job_resumes_or_restarts(yard, preempt, end):
    flow = yard.send(a=0, c=4).then_service("Desk", 10, priority=URGENCY, preempt=preempt)
    assert yard.outcome(flow) == at(c=14, a=end)
    assert counts(yard.sim.result()["Desk"]) == (2, 2, 0, 0)


def test_the_least_urgent_is_displaced_and_waits_for_all_more_urgent(yard):
    flow = yard.send(a=0, b=1, d=2, c=3).then_queue("Line").then_service("Desk", 10, priority=URGENCY, preempt=True)
    assert yard.outcome(flow) == at(c=13, b=21, d=31, a=40)


def test_a_blocked_item_is_not_displaced(yard):
    flow = yard.send(a=0, c=12).then_queue("Line").then_service("Desk", 10, priority=URGENCY, preempt=True)
    flow = flow.then_queue("Door", qs.steps({0: 0, 15: 1}))
    assert yard.outcome(flow) == at(a=15, c=25)


def test_without_preempt_a_priority_orders_the_queue(yard):
    flow = yard.send(a=0, b=1, c=2).then_queue("Line").then_service("Desk", 10, priority=URGENCY)
    assert yard.outcome(flow) == at(a=10, c=20, b=30)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f: f.then_service("X", 1, qs.steps({0: 1.5})), r"'X'.*whole number.*1\.5"),
        (lambda f: f.then_service("X", 1, on_shift_end="pause"), "'X': on_shift_end cannot be"),
        (lambda f: f.then_service("X", 1, preempt=True), "needs priority="),
        (
            lambda f: f.then_service("X", 1, None, breakdowns=qs.Breakdowns(every=1, repair=1)),
            "give a number of servers=",
        ),
        (lambda f: qs.Breakdowns(every=0, repair=1), "every: it must be above zero"),
        (lambda f: qs.Breakdowns(every=5, repair=-1), "Breakdowns, repair"),
        (lambda f: f.then_gate("X", lambda ship: True), "open= takes a schedule"),
        (lambda f: f.then_gate("X", qs.steps({0: 11.5})), "Say what opens it"),
        (lambda f: f.then_gate("X", qs.steps({0: 1}), lambda ship: True), "must take two arguments"),
        (lambda f: qs.Level("L", 1).set(float("nan")), "finite numbers"),
    ],
)
def test_mistakes_fail_while_building(yard, build, message):
    with pytest.raises(qs.ModelError, match=message):
        build(yard.send(a=0))


def test_a_level_that_cannot_be_a_number_of_servers_names_the_service(yard):
    staff = qs.Level("Staff", 1)
    yard.sim.at(3, lambda: staff.add(-2))
    with pytest.raises(qs.RunError, match=r"'Desk' at 3 min: servers, which follows the level 'Staff'"):
        yard.outcome(yard.send(a=0).then_service("Desk", 10, staff))


def test_a_priority_reaches_the_queue_before_a_subnetwork_and_the_line_of_parts(yard):
    def desk(flow):
        return flow.then_service("Desk", 10, priority=URGENCY, preempt=True)

    inside = yard.finish(yard.send(b=0, a=1, c=2).then_queue("Line").then_subnetwork("Site", desk), "Left")
    _, parts = yard.send("Ships", x=0).then_each("Work", list("abc"), desk, keep=True)
    _.then_sink("Sailed")
    assert (yard.outcome(parts), inside) == (at(c=10, b=20, a=30), at(c=12, b=20, a=30))


@pytest.mark.parametrize(
    ("before", "message"),
    [(lambda f: f, "there is none"), (lambda f: f.then_queue("Q").then_map("M", str), "Give 'Q' a priority=")],
)
def test_a_priority_that_no_queue_can_follow_fails(yard, before, message):
    with pytest.raises(qs.ModelError, match=message):
        yard.outcome(before(yard.send(a=0)).then_service("X", 1, priority=len))


def test_steps_end_with_the_last_item_though_shifts_repeat(yard):
    yard.send(a=0).then_service("Desk", 10, qs.steps({0: 1, 30: 0}, repeat=60)).then_sink("Out")
    assert [yard.sim.step() for _ in range(3)] == [True, True, False]


def test_the_trace_shows_interruptions(yard):
    rows = []
    yard.sim.trace(rows.append)
    yard.outcome(yard.send(a=50).then_service("Desk", 30, WITH_A_BREAK, on_shift_end="resume"))
    assert [(row.event, row.time) for row in rows if row.label == "Desk"][1:3] == [("interrupt", 60), ("resume", 120)]


def test_time_under_repair_counts_towards_being_the_busiest(yard):
    line = yard.network.arrivals("In", every=1).then_queue("Line")
    crane = line.then_service("Crane", 1, breakdowns=qs.Breakdowns(every=60, repair=20))
    crane.then_queue("Second line").then_service("Gate", 1.1).then_sink("Out")
    assert "Busiest: 'Crane' is at work 75" in str(yard.run(8000))


def test_times_of_day_come_round_from_any_start():
    yard = Yard(start="2025-03-07 08:00")  # a Friday
    sailings = yard.network.arrivals("Ferries", times=["07:30", "Mon-Fri 6:00pm, 20:00"])
    hours = [time / 60 for _, time in yard.outcome(sailings, until="3d")]
    assert hours == [10, 12, 23.5, 47.5, 71.5]


def test_a_delay_lasts_until_the_date_that_its_function_gives():
    yard = Yard(start="2025-03-07 08:00")
    flow = yard.send(a=10, b=20).then_delay("Wait for path", lasting(a="2025-03-07 09:00", b="2025-03-07 08:05"))
    assert yard.outcome(flow) == at(b=20, a=60)


def test_a_service_that_is_swamped_at_the_peak_gets_no_all_clear(yard):
    guests = yard.network.arrivals("In", times=[0] * 21).then_queue("Line")
    guests.then_service("Desk", 1).then_sink("Out")
    assert "Longest wait: 'Desk' has time to spare on average, but items wait 10" in str(yard.run(200))


@pytest.mark.parametrize(
    ("step", "date", "message"),
    [("then_service", "2025-03-08", "no usable time"), ("then_delay", "2021-03-01", "Give an earlier start=")],
)
def test_a_date_that_is_likely_a_slip_fails(step, date, message):
    yard = Yard(start="2025-03-07")
    with pytest.raises(qs.RunError, match=message):
        yard.outcome(getattr(yard.send(a=0), step)("X", lambda _: date))


def test_a_time_of_day_with_an_offset_is_not_two_times(yard):
    with pytest.raises(qs.ModelError, match="no usable time"):
        yard.network.arrivals("In", times=["07:30+01:00"])
