"""Claims that processes make."""

import pytest

import quaysim as qs
from processes.stories import job, outcome


def values(sim, *bodies):
    processes = [sim.process(body, "Jobs") for body in bodies]
    result = sim.run()
    return [process.value for process in processes], result


def test_claims_go_by_priority_and_then_by_waiting_and_the_waits_are_measured():
    sim = qs.Simulator()
    crane = sim.add(qs.Pool("Crane", 1))
    times, result = values(sim, *[job(sim, crane, start, 10, priority=p) for start, p in enumerate([5, 5, 5, 1])])
    assert times == [(0, 10), (20, 30), (30, 40), (10, 20)]
    assert result["Jobs"].waited_for == {"Crane": (19 + 28 + 7) / 4}
    assert result["Crane"].wait.mean == (19 + 28 + 7) / 4
    assert result["Crane"].utilization.mean == 1
    assert qs.Link("Jobs", "Crane", "uses") in sim.describe().links


def test_a_ship_holds_up_others_only_for_the_berths_that_it_could_use():
    sim = qs.Simulator(time_unit="h")
    berths = sim.add(qs.Pool("Berths", units=[10, 16]))
    ships = [job(sim, berths, at, 10, where=lambda depth, d=d: depth >= d) for at, d in enumerate([15, 15, 9])]
    assert [began for began, _ in values(sim, *ships)[0]] == [0, 10, 2]


def test_the_yield_gives_the_preferred_unit():
    def body(sim):
        claim = sim.add(qs.Pool("Tugs", units=[30, 70, 50])).claim(2, prefer=lambda pull: -pull)
        return (yield claim), claim.unit, claim.units

    assert outcome(body) == (70, 70, [70, 50])


def test_a_claim_that_is_given_up_leaves_the_line_and_a_second_release_does_nothing():
    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Counter", 1))

    def impatient():
        yield 1
        with pool.claim() as turn:
            first = yield qs.any_of([turn, 3])
        turn.release()
        return first, sim.now

    times, result = values(sim, job(sim, pool, 0, 10), impatient(), job(sim, pool, 2, 1))
    assert times[1:] == [(3, 4), (10, 11)]
    assert result["Counter"].left == 2


def test_an_urgent_claim_interrupts_as_few_as_it_needs_the_latest_first():
    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Gangs", 10))

    def routine(left=10):
        while True:
            with pool.claim(priority=2) as claim:
                try:
                    yield claim
                    yield left
                    return sim.now
                except qs.Interrupted as interrupt:
                    assert interrupt.cause == qs.Disruption("preemption", "Gangs", 0)  # noqa: PT017
                    left = interrupt.left

    times, _ = values(sim, *[routine() for _ in range(5)], job(sim, pool, 1, 10, 7, priority=1, preempt=True))
    assert times == [10, 10, 10, 19, 19, (1, 11)]


@pytest.mark.parametrize(("rule", "end"), [(None, 5), ("resume", 11)])
def test_at_the_end_of_a_shift_work_is_finished_or_resumed(rule, end):
    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Gang", qs.steps({0: 1, 2: 0, 8: 1})))
    assert values(sim, job(sim, pool, 0, 5, on_shift_end=rule))[0] == [(0, end)]


@pytest.mark.parametrize(
    ("pool", "option", "reason"),
    [
        (lambda: qs.Pool("Gang", qs.steps({0: 1, 2: 0})), "on_shift_end", "shift end"),
        (lambda: qs.Pool("Gang", 1, breakdowns=qs.Breakdowns(every=2, repair=1)), "on_breakdown", "breakdown"),
    ],
)
def test_a_claim_may_ask_to_be_interrupted(pool, option, reason):
    def body(sim):
        with pytest.raises(qs.Interrupted) as caught:
            yield from job(sim, sim.add(pool()), 0, 5, **{option: "interrupt"})
        return sim.now, caught.value.cause.reason, caught.value.left

    assert outcome(body) == (2, reason, 3)


def test_a_breakdown_holds_up_the_process_to_which_the_claim_was_handed():
    def body(sim):
        def drive(vehicle):
            yield 5
            vehicle.release()
            return sim.now

        vehicle = sim.add(qs.Pool("Vehicle", 1, breakdowns=qs.Breakdowns(every=2, repair=10))).claim()
        yield vehicle
        driver = sim.process(drive(vehicle))
        yield 3
        return sim.now, (yield driver)

    assert outcome(body) == (3, 25)


def test_a_holder_passes_a_claim_that_waits_for_what_it_holds():
    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Tugs", 3))

    def greedy():
        with pool.claim(2) as first:
            yield first
            return (yield from job(sim, pool, 2, 1))

    assert values(sim, greedy(), job(sim, pool, 1, 1, 2))[0] == [(2, 3), (3, 4)]


def test_a_kind_of_the_users_own_is_claimed_with_a_wish():
    class Letters(qs.Claimable):
        def fit(self, wish, held):
            return None if wish in [holding.wish for holding in held] else wish.upper()

    sim = qs.Simulator()
    letters = sim.add(Letters("Letters"))

    def user():
        with letters.claim("a") as claim:
            yield claim
            yield 2
        return claim.unit, sim.now

    assert values(sim, user(), user())[0] == [("A", 2), ("A", 4)]


def test_the_trace_has_each_process_and_its_claims():
    sim, rows = qs.Simulator(), []
    pool = sim.add(qs.Pool("Crane", 1))
    sim.trace(rows.append)
    values(sim, job(sim, pool, 0, 3), job(sim, pool, 1, 3))
    assert [row[:3] for row in rows if row.identity == "Jobs#1"] == [
        (0, "Jobs", "enter"),
        (1, "Crane", "claim"),
        (3, "Crane", "acquire"),
        (6, "Crane", "release"),
        (6, "Jobs", "leave"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"amount": -1}, "0 or more"),
        ({"amount": 3}, "never has more than 2"),
        ({"preempt": True}, "needs a priority"),
        ({"where": bool}, "no units"),
        ({"on_shift_end": "stop"}, "on_shift_end cannot be"),
    ],
)
def test_a_claim_that_makes_no_sense_is_refused(options, message):
    def body(sim):
        yield sim.add(qs.Pool("Tugs", 2)).claim(**options)

    with pytest.raises(qs.QuaysimError, match=message):
        outcome(body)


@qs.scenario(until=2000)
def shop(sim, named="Jobs"):
    desk = sim.add(qs.Pool("Desk", 1))

    def source():
        while True:
            yield qs.exponential(mean=2)
            sim.process(job(sim, desk, 0, 1), "Jobs")

    sim.process(source())
    sim.key_figure("Stay", named)


def test_a_label_can_be_named_before_its_first_process():
    """An M/D/1 queue at half load has a mean stay of 1.5."""
    result = shop("Desk").run(precision=0.2, of=("Jobs", "time"))
    assert result["Jobs"].time.mean == pytest.approx(1.5, rel=0.2)
    assert not [warning for warning in shop().run(50).warnings if warning.category == "input"]
    assert any("No part is labelled 'Jbos'" in warning for warning in shop("Jbos").run(50).warnings)


def test_claims_that_are_never_yielded_are_named():
    def hasty():
        with pool.claim():
            yield 10

    def books_ahead(turns_back):
        with pool.claim() as turn:
            yield 1
            if not turns_back:
                yield turn
                yield 10

    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Crane", 1))
    for body in (hasty(), hasty(), books_ahead(True), books_ahead(False)):
        sim.process(body)
    (warning,) = [warning for warning in sim.run().warnings if warning.category == "input"]
    assert "'hasty' never yield their claims on 'Crane'" in warning


@pytest.mark.parametrize(("label", "work", "warns"), [(None, 2, True), (None, 0.9, False), ("Jobs", 2, False)])
def test_a_long_line_of_processes_without_a_label_is_named(label, work, warns):
    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Crane", 1))
    for start in range(200):
        sim.process(job(sim, pool, start, work), label)
    said = "".join(sim.run(until=99.5).warnings)
    assert ("50 of the 100 claims on 'Crane' still wait" in said) == warns


@pytest.mark.parametrize("is_released_later", [False, True])
def test_a_claim_that_its_process_has_forgotten_is_named(is_released_later):
    def truck():
        yield (turn := pool.claim())
        if is_released_later:
            sim.after(100, turn.release)

    sim = qs.Simulator()
    pool = sim.add(qs.Pool("Crane", 1))
    sim.process(truck(), "Trucks")
    sim.process(truck(), "Trucks")
    sim.at(50, lambda: None)
    said = "".join(sim.run(until=5).warnings)
    assert ("Trucks#0 has ended without releasing its claim" in said) != is_released_later
