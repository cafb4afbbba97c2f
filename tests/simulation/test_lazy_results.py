import contextlib
import copy
import dataclasses
import gc
import math
import pickle
import weakref

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.examples.terminal import terminal
from quaysim.experiment.analysis.warnings import FLAWS
from quaysim.simulation import simulator


@pytest.fixture(autouse=True)
def every_run_counts_as_short(monkeypatch):
    monkeypatch.setattr(simulator, "_SHORT_RUN_SECONDS", math.inf)


class Diary(qs.Model):
    def __init__(self):
        self.entries = 0

    def report(self):
        yield qs.Figures("Diary", entered=self.entries, left=self.entries)


def gate():
    sim = qs.Simulator(time_unit="min", seed=4)
    network, diary, fines = sim.add_model(qs.Network()), sim.add_model(Diary()), sim.counter("Fines")
    lanes = network.add(qs.Level("Lanes", 1))
    trucks = network.arrivals("Trucks", every=qs.exponential(mean=1)).then_queue("Road")
    trucks.then_service("Gate", qs.exponential(mean=1.5), servers=lanes).then_sink("In")
    sim.warmup = 30

    def meddle():
        diary.entries += 1
        fines.add()
        lanes.set(4 - lanes.value)

    return sim, meddle


@settings(max_examples=15, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["run", "step", "clock"])), min_size=2, max_size=5))
def test_a_result_that_is_read_late_is_that_of_its_own_time(pieces):
    def results(keep):
        sim, meddle = gate()
        for length, way_on in pieces:
            yield keep(sim.run(sim.now + length))
            meddle()
            if way_on == "step":
                sim.step()
            elif way_on == "clock":
                sim.model(qs.TimeModel).run(sim.now + 5)

    assert list(results(lambda result: result)) == list(results(copy.deepcopy))


def test_a_piece_whose_result_is_thrown_away_does_not_read_the_network(monkeypatch):
    sim, _ = gate()
    sim.run(40)
    reads, sink = [], sim.model(qs.Network)["In"]
    figures = sink._figures
    monkeypatch.setattr(sink, "_figures", lambda: reads.append(sim.now) or figures())
    for until in range(41, 60):
        sim.run(until)
    assert sim.run(60).duration == 30
    assert reads == []
    assert (sim.run(61)["In"].left > 0, reads) == (True, [61])


def test_one_figure_is_read_without_the_parts_that_were_never_crowded(monkeypatch):
    sim = terminal().start()
    for lane in range(29):
        monkeypatch.setattr(sim.model(qs.Network)[f"Crane {lane}"], "_figures", None)
    result = sim.run(240)
    assert result["Departed"].time.mean > 0
    assert [warning.category for warning in result._main_warnings] == [qs.WarningCategory.STILL_INSIDE]


@settings(max_examples=10, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.integers(2, 6), st.sampled_from([5, 30, 120, 240, 500]), st.sampled_from([0, 0.5]), st.booleans())
def test_reading_part_by_part_gives_what_reading_all_at_once_does(gates, until, warm_up_share, is_limited):
    def run(is_lazy):
        sim = terminal(gates=gates, places=30 if is_limited else None, stacks=5).start()
        sim.model(qs.Network)._rests_between_runs = is_lazy
        return sim.run(until, until * warm_up_share)

    by_part, at_once = run(True), run(False)
    assert by_part._main_warnings == tuple(warning for warning in at_once.warnings if warning.category in FLAWS)
    assert {path: by_part[path] for path in reversed(at_once.nodes)} == at_once.nodes
    assert by_part == at_once


def test_a_changed_copy_of_a_part_that_is_half_read_can_be_compared():
    sim = terminal().start()
    first, second = (dataclasses.replace(sim.run(10)["Outside"], lane_set="A") for _ in range(2))
    assert first == second


def test_it_behaves_as_plain_data():
    first, second, third = (gate()[0].run(200) for _ in range(3))
    assert first["Road"].time == second["Road"].time
    assert hash(first["In"].time) == hash(second["In"].time)
    assert pickle.loads(pickle.dumps(third)) == first


def test_the_result_of_a_long_run_lets_go_of_the_model(monkeypatch):
    monkeypatch.setattr(simulator, "_SHORT_RUN_SECONDS", 0)
    sim = gate()[0]
    network, result = weakref.ref(sim.model(qs.Network)), sim.run(100)
    del sim
    gc.collect()
    assert (network(), result.duration) == (None, 70)


def workshop():
    sim, held = qs.Simulator(seed=2), []
    pools = [sim.add(qs.Pool("Benches", 2)), sim.add(qs.Quay("Quay", 500))]

    def job():
        held.append(turn := pools[0].claim())
        held.append(berth := pools[1].claim(200))
        with contextlib.suppress(qs.Interrupted):
            yield qs.all_of([turn, berth])

    def jobs():
        while True:
            yield qs.exponential(mean=1)
            sim.process(job(), "Jobs")

    sim.process(jobs())
    return sim, pools, held


def test_a_claim_between_two_runs_does_not_change_the_result_of_the_first():
    def results(keep):
        sim, pools, held = workshop()
        for piece in range(1, 7):
            yield keep(sim.run(5 * piece))
            for claim in held if piece % 2 else ():
                claim.release()
            yield keep(sim.result())
            held.append(pools[0].claim())

    assert list(results(lambda result: result)) == list(results(copy.deepcopy))


def test_a_piece_does_not_read_the_pools_that_nobody_looks_at(monkeypatch):
    sim, pools, _ = workshop()
    for pool in pools:
        monkeypatch.setattr(pool, "_figures", None)
    assert [sim.run(until)["Jobs"].left for until in (20, 21)] == [2, 2]
