"""Decisions from outside, Gymnasium, and looking ahead."""

import gc
import os
import random
import weakref
from statistics import mean

import pytest

import quaysim as qs
from processes.stories import later


@qs.scenario(until=400, warmup=50)
def lanes(sim, looks=False):
    """Cars come in pairs, so two decisions are due at one instant."""
    pools = [sim.add(qs.Pool(f"Lane {number}", 1)) for number in range(3)]
    load, service = [0, 0, 0], qs.exponential(mean=2)

    def car():
        options = [lane for lane in range(3) if load[lane] <= min(load) + 1]
        lane = yield sim.decide("Lane", options, default=lambda lanes: min(lanes, key=load.__getitem__), subject=load)
        load[lane] += 1
        with pools[lane].claim() as turn:
            yield turn
            yield service
        load[lane] -= 1

    def cars():
        while True:
            yield qs.exponential(mean=2)
            sim.process(car(), "Cars")
            sim.process(car(), "Cars")

    sim.process(cars())


@pytest.mark.parametrize("answers", [True, False])
def test_answering_as_the_rule_does_or_not_at_all_gives_the_result_of_a_run(answers):
    sim, count = lanes().start(seed=1), 0
    while decision := sim.next_decision():
        count += 1
        assert (decision.label, decision.time, sim.decision) == ("Lane", sim.now, decision)
        if answers:
            decision.choose(min(decision.options, key=decision.subject.__getitem__))
    assert count > 300
    assert (sim.now, sim.next_decision()) == (400, None)
    assert sim.result().nodes == lanes().run(seed=1).nodes
    assert sim.result().warmup == 50


def test_a_choice_is_followed_and_must_be_an_option():
    sim = qs.Simulator()

    def body():
        return (yield sim.decide("First", ["a", "c"])), (yield sim.decide("Second", [1, 2]))

    process = sim.process(body())
    decision = sim.next_decision()
    with pytest.raises(qs.ModelError, match="Choose from"):
        decision.choose("b")
    decision.choose("c")
    with pytest.raises(qs.RunError, match="made already"):
        decision.choose("a")
    sim.run()
    assert process.value == ("c", 1)


@qs.scenario(until=200)
def asking(sim):
    """A queue, a fork and a fleet, whose rules are not the built-in ones."""
    sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))

    def assign(jobs, vehicles):
        return [sim.ask("Pair", [(job, vehicle) for job in jobs for vehicle in vehicles], default=last)]

    def position(items):
        return sim.ask("Next", range(len(items)), default=last, subject=items)

    fleet = sim.add_model(qs.Fleet("Tractors", 2, at=(0, 0), speed=10, assign=assign))
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", every=qs.exponential(mean=2))
    checked = boxes.then_queue("Line", policy=position).then_service("Check", qs.exponential(mean=1.5))
    lanes = checked.then_fork("Side", 2, lambda box, lanes: sim.ask("Side", lanes, default=last, subject=box))
    for side, lane in enumerate(lanes):
        waiting = lane.then_queue(f"Stack {side}")
        waiting.then_transport(f"Haul {side}", fleet, origin=(0, 0), destination=(9, side)).then_sink(f"Done {side}")


def last(options):
    return options[-1]


def test_a_queue_a_fork_and_a_fleet_can_be_put_to_decision():
    sim, labels = asking().start(), set()
    while decision := sim.next_decision():
        labels.add(decision.label)
        decision.choose(last(decision.options))
    assert labels == {"Next", "Side", "Pair"}
    assert sim.result().nodes == asking().run().nodes


def test_a_run_goes_on_from_the_middle_of_a_move_with_the_choice():
    sim = asking().start()
    while (decision := sim.next_decision()).label != "Side":
        pass
    decision.choose(0)
    assert sim.run()["Done 0"].entered == 1


def test_an_environment_lets_go_of_an_episode_that_was_left_in_the_middle_of_a_move():
    pytest.importorskip("gymnasium")
    env = qs.gym_env(asking, observe=lambda sim, due: [due.time], reward=lambda sim, due: 0, decisions="Side")
    env.reset(seed=1)
    env.step(0)
    left = weakref.ref(env.sim)
    env.reset()
    gc.collect()
    assert left() is None


def environment(**options):
    pytest.importorskip("gymnasium")
    return qs.gym_env(
        lanes, observe=lambda sim, decision: decision.subject, reward=lambda sim, done: -sum(done.subject), **options
    )


@pytest.mark.parametrize("actions", [None, 3, [2, 1, 0]])
def test_the_environment_passes_gymnasiums_check(actions):
    env = environment(actions=actions)
    from gymnasium.utils.env_checker import check_env

    check_env(env)


def test_an_episode_with_the_rules_actions_is_the_run_of_that_seed_and_masks_what_is_no_option():
    env = environment()
    for replication in range(2):
        loads, info = env.reset(seed=None if replication else 4)
        is_cut = False
        while not is_cut:
            assert info["action_mask"].tolist() == [load <= min(loads) + 1 for load in loads]
            loads, reward, is_over, is_cut, info = env.step(loads.argmin())
            assert not is_over
            assert is_cut or reward == -sum(loads)
        assert env.sim.result().nodes == lanes().run(seed=4, replication=replication).nodes


needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs os.fork")


@needs_fork
def test_futures_differ_repeat_at_one_instant_and_leave_the_simulator_untouched():
    sim, rows = lanes().start(seed=2), []
    sim.trace(rows.append)
    sim.run(100)
    seen = len(rows)

    def stay(copy):
        return copy.run(130)["Cars"].time.mean, len(rows)

    futures = sim.look_ahead(stay, futures=4)
    assert sim.look_ahead(stay, futures=3) == futures[:3]
    assert len({*futures, stay(sim)}) == 5
    assert {count for _, count in futures} == {seen}
    assert sim.run().nodes == lanes().run(seed=2).nodes


@needs_fork
def test_a_copy_does_not_know_what_was_drawn_in_advance():
    """After 6 of a time that is uniform up to 10, the rest is uniform up to 4."""
    sim = qs.Simulator(seed=5)
    own, stream = random.Random(1), sim.random("mine")
    sleepers = [sim.process(later(qs.uniform(0, 10), lambda: sim.now)) for _ in range(1000)]
    sim.run(6)
    late = [process for process in sleepers if process.is_alive]

    def future(copy):
        copy.run()
        return [process.value for process in late], own.random(), stream.random(), copy.random("new").random()

    futures = [*sim.look_ahead(future, futures=2), future(sim)]
    for ends, *_ in futures:
        assert min(ends) >= 6
        assert mean(ends) == pytest.approx(8, abs=0.2)
    assert all(len(set(map(str, draws))) == 3 for draws in zip(*futures, strict=True))


@needs_fork
def test_a_rule_can_try_each_option_in_the_middle_of_a_run():
    sim = qs.Simulator()

    def end_after(option):
        def trial(copy):
            copy.decision.choose(option)
            copy.run()
            return copy.now

        return mean(sim.look_ahead(trial, futures=2))

    def body():
        yield 1
        yield (yield sim.decide("Route", [9, 3, 5], default=lambda options: min(options, key=end_after)))

    sim.process(body())
    sim.run()
    assert sim.now == 4


@needs_fork
def test_a_copy_goes_on_from_the_middle_of_a_move():
    sim = asking().start()
    while sim.next_decision().label != "Side":
        pass

    def done(side, copy):
        copy.decision.choose(side)
        return copy.run(50)["Done 0"].entered

    assert [sim.look_ahead(lambda copy, side=side: done(side, copy), futures=1) for side in (0, 1)] == [[1], [0]]


@needs_fork
@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda copy: 1 / 0, ZeroDivisionError, "In future 0"),
        (lambda copy: copy, qs.ModelError, "plain data"),
        (lambda copy: copy.look_ahead(id), qs.ModelError, "simple rule"),
        (lambda copy: os._exit(3), qs.RunError, "code 3"),
    ],
)
def test_what_goes_wrong_in_a_copy_is_raised(function, error, message):
    with pytest.raises(error, match=message):
        qs.Simulator().look_ahead(function)


def test_looking_ahead_says_that_it_needs_fork(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    with pytest.raises(qs.ModelError, match=r"os\.fork"):
        qs.Simulator().look_ahead(id)
