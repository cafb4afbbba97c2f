"""Processes as steps of a network, and beside its nodes on the same pools."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from processes.stories import job


def start(times, **options):
    sim = qs.Simulator(**options)
    return sim, sim.add_model(qs.Network()).arrivals("Items", times=times)


def test_an_item_stays_while_its_process_runs_and_is_replaced_by_what_that_returns():
    sim, items = start([0, 1])
    crane, seen = sim.add(qs.Pool("Crane", 1)), []

    def lift(item):
        yield from job(sim, crane, 0, 5)
        return "box" if item else None

    items.then_process("Lift", lift).then_sink("Done").on_enter(lambda item: seen.append((item, sim.now)))
    result = sim.run()
    assert seen == [(0, 5), ("box", 10)]
    assert (result["Lift"].time.mean, result["Lift"].waited_for) == (7, {"Crane": 2})
    assert qs.Link("Lift", "Crane", "uses") in result.description.links


def test_its_process_stands_still_while_what_the_step_needs_is_down():
    sim, items = start([0, 0])
    crane = qs.Pool("Crane", 1, breakdowns=qs.Breakdowns(every=8, repair=10))

    def work(item):
        yield 2
        yield 3

    items.then_queue("Line").then_process("Work", work, needs=crane).then_sink("Done")
    result = sim.run()
    assert (result["Done"].time.min, result["Done"].time.max, result["Work"].waited_for) == (5, 20, {"Crane": 5})


def test_a_function_with_no_yield_and_an_error_in_a_process_stop_the_run():
    def failing(item):
        yield 1
        raise KeyError(item)

    for function, error in ((lambda item: 5, qs.RunError), (failing, KeyError)):
        sim, items = start([0])
        items.then_process("Work", function).then_sink("Done")
        with pytest.raises(error, match="Work"):
            sim.run()


def test_a_process_preempts_a_step_and_a_step_a_process():
    sim, items = start([0])
    gang = qs.Pool("Gang", 1)
    items.then_queue("Line").then_delay("Routine", 10, needs=gang).then_sink("Done")
    urgent = sim.process(job(sim, gang, 2, 3, priority=1, preempt=True))
    assert (sim.run()["Done"].time.mean, urgent.value) == (13, (2, 5))

    sim, items = start([2])
    gang = qs.Pool("Gang", 1)
    items.then_queue("Line").then_delay("Urgent", 3, needs=gang, priority=int, preempt=True).then_sink("Done")
    sim.process(job(sim, gang, 0, 10, priority=5))
    with pytest.raises(qs.Interrupted) as caught:
        sim.run()
    assert (caught.value.left, sim.now) == (8, 2)


def crossing(tugs, handed=False):
    sim, items = start([0])
    berth, tug = qs.Pool("Berth", 1), qs.Pool("Tug", tugs)

    def inside(flow):
        return flow.then_delay("Work", 1).then_queue("Ready").then_delay("Tow", 1, needs=tug)

    def inbound():
        claim = tug.claim()
        yield claim
        if handed:
            sim.after(20, claim.release)
        yield from job(sim, berth, 1, 1)
        claim.release()

    items.then_queue("Line").then_subnetwork("At berth", inside, needs=berth).then_sink("Sailed")
    sim.process(inbound(), "Inbound")
    sim.at(100, lambda: None)
    return sim


@pytest.mark.parametrize("until", [None, 10])
def test_a_circle_through_a_node_and_a_process_is_a_deadlock(until):
    with pytest.raises(qs.DeadlockError, match=r"since 1 s.*'At berth/Ready'.*Inbound#0"):
        crossing(1).run(until)


@pytest.mark.parametrize(("tugs", "handed"), [(2, False), (1, True)])
def test_it_is_none_if_the_tug_can_be_had(tugs, handed):
    sim = crossing(tugs, handed)
    sim.run(10)
    assert sim.run()["Inbound"].left == 1


def test_an_item_whose_process_claims_what_the_item_holds_is_a_deadlock():
    sim, items = start([0])
    berth = qs.Pool("Berth", 1)
    items.then_queue("Line").then_process("Call", lambda _: job(sim, berth, 1, 1), needs=berth).then_sink("Sailed")
    with pytest.raises(qs.DeadlockError, match="'Call'"):
        sim.run()


def test_visits_have_a_row_for_each_process_and_each_stay_in_a_step(tmp_path):
    sim, items = start([0])
    crane = sim.add(qs.Pool("Crane", 1))
    items.then_process("Lift", lambda _: job(sim, crane, 0, 5)).then_sink("Done")
    sim.at(0, lambda: sim.process(job(sim, crane, 1, 2), "Jobs"))
    sim.run(visits=tmp_path / "visits.parquet")
    rows = pl.read_parquet(tmp_path / "visits.parquet").select("node", "entered", "left").rows()
    assert {("Lift", 0, 5), ("Jobs", 0, 7)} <= set(rows)


steps = st.tuples(st.sampled_from(["delay", "process", "region"]), st.integers(0, 2), st.integers(1, 2))
walks = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2), st.booleans()), min_size=1, max_size=3)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(steps, min_size=1, max_size=4), st.lists(walks, max_size=3), st.integers(0, 1000))
def test_mixes_of_nodes_and_processes_lose_nothing_and_never_overdraw_a_pool(chain, routes, seed):
    """Nobody holds one pool while waiting for another, so all finish. Work is fixed, so busy times are known."""
    sim = qs.Simulator(seed=seed)
    failing = qs.Breakdowns(every=qs.exponential(mean=9), repair=1)
    pools = [qs.Pool("Plain", 2), qs.Pool("Units", units=["a", "c"], overtake=True), qs.Pool("Large", 3)]
    frail = sim.add(qs.Pool("Frail", 1, breakdowns=failing))
    work, count = [0.0] * 3, 12
    flow = sim.add_model(qs.Network()).arrivals("Items", every=qs.exponential(mean=2), limit=count)
    for number, (kind, pool, amount) in enumerate(chain):
        needs, label, flow = {pools[pool]: amount}, f"Step {number}", flow.then_queue(f"Line {number}")
        work[pool] += count * amount * 1.5
        if kind == "delay":
            flow = flow.then_delay(label, 1.5, needs=needs)
        elif kind == "region":
            flow = flow.then_subnetwork(
                label, lambda inner: inner.then_process("In", lambda _: job(sim, frail, 1.5, 0, 0)), needs=needs
            )
        else:
            flow = flow.then_process(label, lambda _, pool=pools[pool], amount=amount: job(sim, pool, 0, 1.5, amount))
    flow.then_sink("Done")

    def walker(route):
        yield qs.uniform(0, 20)
        for pool, amount, is_impatient in route:
            with pools[pool].claim(amount) as claim:
                if (yield qs.any_of([claim, 1 if is_impatient else 1e6])) is claim:
                    work[pool] += amount * 2
                    yield 2
        yield from job(sim, frail, 0, 1)

    for pool in pools:
        sim.add(pool)
    for route in routes * 5:
        sim.process(walker(route), "Walkers")
    result = sim.run()
    assert result["Done"].entered == count
    assert not routes or result["Walkers"].left == 5 * len(routes)
    for pool, expected in zip(pools, work, strict=True):
        figures = result[pool.label]
        assert (figures.inside, figures.lost, pool.in_use, pool.waiting) == (0, 0, 0, 0)
        assert figures.occupancy.max <= pool.size
        assert figures.busy_time == pytest.approx(expected)
