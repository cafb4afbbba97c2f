"""Processes that wait in a circle, and those that only seem to."""

import pytest

import quaysim as qs
from processes.stories import job


def both(first, second):
    with first.claim() as one:
        yield one
        yield 1
        with second.claim() as other:
            yield other


def both_without_with(first, second):
    one = first.claim()
    yield one
    yield 1
    other = second.claim()
    yield other


def ticking():
    while True:
        yield 1


def crossed(body):
    sim = qs.Simulator()
    berth, tug = sim.add(qs.Pool("Berth", 1)), sim.add(qs.Pool("Tug", 1))
    sim.process(body(berth, tug), "Outbound")
    sim.process(body(tug, berth), "Inbound")
    return sim


@pytest.mark.parametrize("body", [both, both_without_with])
@pytest.mark.parametrize(("until", "others"), [(None, 0), (10, 1), (None, 1), (10, 600)])
def test_claims_in_opposite_orders_are_named_also_while_other_things_go_on(body, until, others):
    sim = crossed(body)
    for _ in range(others):
        sim.process(ticking())
    circle = (
        r"since 1 s.*Outbound#0 \(line \d+ of test_deadlocks.py\) -> 'Tug' -> Inbound#0 .* -> 'Berth' -> Outbound#0"
    )
    with pytest.raises(qs.DeadlockError, match=circle):
        sim.run(until)


def test_processes_that_await_each_other():
    sim, pair = qs.Simulator(), []

    def waiter(other):
        yield qs.all_of([3, pair[other]])

    pair += [sim.process(waiter(1)), sim.process(waiter(0))]
    with pytest.raises(qs.DeadlockError, match="must end without waiting"):
        sim.run()


def test_a_wait_with_a_limit_is_no_deadlock():
    def patient(first, second):
        with first.claim() as one:
            yield one
            yield 1
            with second.claim() as other:
                yield qs.any_of([other, 20])

    sim = crossed(patient)
    assert sim.run(10)["Inbound"].inside == 1
    assert sim.run()["Inbound"].left == 1


@pytest.mark.parametrize("hand_over", [lambda sim, claim: sim.after(20, claim.release), None])
def test_a_claim_that_somebody_else_will_release_is_no_deadlock(hand_over):
    sim, held = qs.Simulator(), []
    crane = sim.add(qs.Pool("Crane", 1))
    sim.at(20, lambda: [claim.release() for claim in held])

    def body():
        first = crane.claim()
        yield first
        held.append(first) if hand_over is None else hand_over(sim, first)
        return (yield from job(sim, crane, 0, 1))

    process = sim.process(body())
    sim.run(10)
    sim.run()
    assert process.value == (20, 21)


def test_a_claim_that_is_never_released_gives_a_warning():
    sim = qs.Simulator()
    crane = sim.add(qs.Pool("Crane", 1))

    def forgetful():
        yield crane.claim()

    sim.process(forgetful())
    sim.process(job(sim, crane, 1, 1), "Jobs")
    (warning,) = [warning for warning in sim.run().warnings if warning.category == "stuck"]
    assert "1 of the processes 'Jobs' still wait for 'Crane'" in warning
