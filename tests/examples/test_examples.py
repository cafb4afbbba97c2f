import heapq
import importlib
import re
from datetime import timedelta

import pytest

import quaysim as qs
from quaysim.cli.shipped import shipped_examples
from quaysim.examples.berths import berths, made_up_calls
from quaysim.examples.mm1 import mm1
from quaysim.examples.pickup import pickup
from quaysim.examples.terminal import terminal


@pytest.mark.parametrize("name", sorted(shipped_examples().keys() - {"container_terminal"}))
def test_each_declares_key_figures_and_describes_its_parameters(name):
    scenario = getattr(importlib.import_module(f"quaysim.examples.{name}"), name)
    result = scenario().run(until=0, warmup=0)
    assert result.key_figures
    assert {name for name, said in result.description.parameters.items() if said.description} == set(result.parameters)


def test_mm1_at_half_load():
    result = mm1(load=0.5).run(until=40_000)
    assert result["Done"].time.mean == pytest.approx(1 / (1 - 0.5), rel=0.1)


def test_the_terminals_gates_carry_the_offered_load():
    result = terminal().run(until="7d")
    assert result["Entry gate"].utilization.mean == pytest.approx(45 / 60 * 6 / 6, rel=0.06)
    assert result["Site"].occupancy.max == 30


@pytest.mark.parametrize(("parameters", "limit"), [({"per_hour": 60}, "'Site'"), ({"gates": 3}, "'Site/E")])
def test_the_overloaded_terminal_names_its_real_limit(parameters, limit):
    assert re.search(f"(Busiest|Fullest): {limit}", str(terminal(**parameters).run(until="5d")))


def test_berths_makes_its_own_calls():
    free_at, waits = [], []
    for call in made_up_calls(qs.Simulator(seed=3).random("calls")):
        start = call["arrival"] if len(free_at) < 3 else max(call["arrival"], heapq.heappop(free_at))
        heapq.heappush(free_at, start + (call["departure"] - call["arrival"]))
        waits.append((start - call["arrival"]) / timedelta(hours=1))
    anchorage = berths().run(seed=3)["Anchorage"]
    assert (anchorage.left, anchorage.time.mean) == (len(waits), pytest.approx(sum(waits) / len(waits)))


def test_berths_replays_a_log(tmp_path):
    log = tmp_path / "calls.csv"
    log.write_text("arrival,departure\n2021-03-01 06:00,2021-03-01 16:00\n2021-03-01 09:00,2021-03-01 10:00\n")
    assert berths(calls=log, berths=1).run()["Anchorage"].time.max == 16 - 9


def test_pickup_gives_each_truck_its_own_box_and_reefers_go_first():
    sim = pickup(faulty=0.2).start()
    network, served, overtaken_reefers = sim.model(qs.Network), [], []

    def note(truck):
        served.append(truck)
        if not truck.box.is_reefer:
            overtaken_reefers.extend(other for other in network["Crane queue"].items if other.box.is_reefer)

    network["Crane"].on_enter(note)
    result = sim.run(until="7d")
    assert len(served) == pytest.approx(20 * 24 * 7, rel=0.1)
    assert all(truck.box.number == truck.booking for truck in served)
    assert overtaken_reefers == []
    assert result["Desk"].left / result["Drive to port"].left == pytest.approx(1 / (1 - 0.2), rel=0.05)
