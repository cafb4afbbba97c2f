"""Models whose answers are known exactly. Times are in minutes."""

import csv
import heapq
import math
import runpy
from datetime import datetime

import numpy as np
import pytest
from scipy import stats

import quaysim as qs
from network.long_runs import SEEDS, assert_agrees, long_run, runs


def station(gap, time, servers=1, room=None):
    def build(network):
        arrivals = network.arrivals("In", every=gap, when_blocked="lose")
        arrivals.then_queue("Queue", room).then_service("Server", time, servers).then_sink("Out")

    return build


def load_model(shared, name):
    return runpy.run_path(str(shared / "models" / f"{name}.py"))[name]


def erlang_b(servers, load):
    terms = [load**n / math.factorial(n) for n in range(servers + 1)]
    return terms[-1] / sum(terms)


def erlang_c_wait(rate, time, servers):
    load = rate * time
    refused = erlang_b(servers, load)
    return refused / (1 - load / servers * (1 - refused)) * time / (servers - load)


def closed_throughput(stations, items):
    """By convolution. Each station is (visits times mean service time, servers)."""
    weights = np.ones(1)
    for demand, servers in stations:
        weights = np.convolve(weights, np.cumprod([1, *(demand / min(n, servers) for n in range(1, items + 1))]))
    return weights[items - 1] / weights[items]


@long_run
def test_mm1_at_nine_tenths_load(shared):
    results, load = [load_model(shared, "mm1")().run(seed=seed) for seed in SEEDS], 0.9
    assert_agrees([result["Done"].time.mean for result in results], 1 / (1 - load))
    assert_agrees([result["Queue"].occupancy.mean for result in results], load**2 / (1 - load))
    assert_agrees([result["Server"].utilization.mean for result in results], load)
    median = stats.expon(scale=1 / (1 - load)).median()
    assert_agrees([result["Done"].time.quantile(0.5) for result in results], median, slack=0.01 * median)


@long_run
@pytest.mark.parametrize(("servers", "rate"), [(2, 0.7), (5, 2)])
def test_mmc_waits_follow_erlang_c(servers, rate):
    results = runs(station(qs.exponential(1 / rate), qs.exponential(2), servers), 500_000 / rate)
    assert_agrees([result["Queue"].time.mean for result in results], erlang_c_wait(rate, 2, servers))


@long_run
@pytest.mark.parametrize(
    ("time", "variance"), [(1, 0), (qs.uniform(0, 2), 1 / 3), (qs.lognormal(1, 1.2), 1.44), (qs.gamma(1, 0.5), 0.25)]
)
def test_mg1_waits_follow_pollaczek_khinchine(time, variance):
    rate = 0.7
    results = runs(station(qs.exponential(1 / rate), time), 500_000)
    assert_agrees([result["Queue"].time.mean for result in results], rate * (1 + variance) / (2 * (1 - rate)))


@long_run
@pytest.mark.parametrize("load", [0.8, 1.5])
def test_mm1k_has_a_truncated_geometric_length(load):
    chances = load ** np.arange(5) / sum(load ** np.arange(5))
    results = runs(station(qs.exponential(1 / load), qs.exponential(1), room=3), 200_000)
    assert_agrees([result["In"].lost / result["In"].entered for result in results], chances[-1])
    assert_agrees([result["Queue"].occupancy.mean for result in results], chances @ [0, 0, 1, 2, 3])


@long_run
@pytest.mark.parametrize("time", [qs.exponential(4), 4])
def test_losses_without_a_queue_follow_erlang_b_whatever_the_service_times(time):
    results = runs(station(qs.exponential(1), time, servers=5, room=0), 200_000)
    assert_agrees([result["In"].lost / result["In"].entered for result in results], erlang_b(5, 4))


@long_run
def test_two_priority_classes_follow_cobham():
    rates = [0.3, 0.4]

    def build(network):
        classes = [network.arrivals(f"In {rank}", rate=rate, item=rank) for rank, rate in enumerate(rates)]
        served = qs.join("Join", classes).then_queue("Queue", priority=int).then_service("Server", qs.exponential(1))
        for rank, lane in enumerate(served.then_fork("Sort", 2, by=int)):
            lane.then_sink(f"Out {rank}")

    results, residual = runs(build, 300_000), sum(rates)
    for rank in range(2):
        wait = residual / (1 - sum(rates[:rank])) / (1 - sum(rates[: rank + 1]))
        assert_agrees([result[f"Out {rank}"].time.mean for result in results], wait + 1)


@long_run
def test_a_jackson_network_with_feedback_has_product_form():
    rate, repeated = 0.5, 0.25

    def build(network):
        back = network.connection()
        flow = qs.join("Join", [network.arrivals("In", rate=rate), back])
        flow = flow.then_queue("Queue 1").then_service("Server 1", qs.exponential(1))
        flow = flow.then_queue("Queue 2").then_service("Server 2", qs.exponential(2), servers=2)
        again, out = flow.then_fork("Check", shares=[repeated, 1 - repeated])
        again.then_connect(back)
        out.then_sink("Out")

    visits = 1 / (1 - repeated)
    lap = erlang_c_wait(rate * visits, 1, 1) + 1 + erlang_c_wait(rate * visits, 2, 2) + 2
    assert_agrees([result["Out"].time.mean for result in runs(build, 300_000)], visits * lap)


@long_run
@pytest.mark.parametrize("trucks", [1, 4, 12])
def test_a_closed_loop_has_product_form(trucks):
    def build(network):
        back = network.connection()
        flow = back.then_queue("Quay", initial=trucks).then_service("Crane", qs.exponential(2))
        flow = flow.then_delay("Haul", qs.uniform(2, 8)).then_queue("Stack")
        flow.then_service("Gantry", qs.exponential(3), servers=2).then_connect(back)

    exact = closed_throughput([(2, 1), (5, math.inf), (3, 2)], trucks)
    assert_agrees([result["Crane"].left / result.duration for result in runs(build, 300_000)], exact)


@long_run
def test_two_servers_in_line_with_no_buffer_pass_two_thirds():
    def build(network):
        flow = network.stock("Stock", 10**9, policy="tokens").then_service("First", qs.exponential(1))
        flow.then_service("Second", qs.exponential(1)).then_sink("Out")

    # Its three states (second idle, both at work, first blocked) are equally likely.
    results = runs(build, 200_000)
    assert_agrees([result["Out"].entered / result.duration for result in results], 2 / 3)
    assert_agrees([result["First"].utilization.mean for result in results], 2 / 3)
    assert_agrees([result["First"].blocked.mean for result in results], (1 / 3) / (2 / 3))


@long_run
@pytest.mark.parametrize(("model", "phases"), [("M/E2/n", 1), ("E2/E2/n", 2)])
@pytest.mark.parametrize(("berths", "utilization"), [(1, 0.5), (3, 0.7), (6, 0.8)])
def test_berth_waits_match_the_exact_tables(shared, model, phases, berths, utilization):
    with (shared / "data" / "exact" / "berth_waits.csv").open() as file:
        table = {tuple(row[:3]): row[3] for row in csv.reader(file)}
    gap = 1 / (berths * utilization)
    results = runs(station(qs.erlang(gap, phases), qs.erlang(1, 2), berths), 500_000 * gap)
    exact = float(table[model, str(utilization), str(berths)])
    assert_agrees([result["Queue"].time.mean for result in results], exact)


@long_run
def test_the_terminal_with_unlimited_places_is_a_jackson_network(shared):
    rate = 45 / 60
    exact = 2 * erlang_c_wait(rate, 6, 6) + erlang_c_wait(rate / 29, 6, 1) + 3 * 6 + 2 * 5.6
    assert exact == pytest.approx(33.675, abs=5e-4)
    terminal = load_model(shared, "terminal")(places=None)
    assert_agrees([terminal.run("300d", seed)["Departed"].time.mean for seed in SEEDS], exact)


@long_run
@pytest.mark.parametrize(("places", "published"), [(30, 51.541), (20, 38.990)])
def test_the_overloaded_terminal_is_a_closed_network(shared, places, published):
    exact = 60 * closed_throughput([(6, 6), (6, 6), (2 * 5.6, math.inf), *[(6 / 29, 1)] * 29], places)
    assert exact == pytest.approx(published, abs=5e-4)
    terminal = load_model(shared, "terminal")(per_hour=70, places=places)
    assert_agrees([terminal.run("3000h", seed)["Departed"].entered / 3000 for seed in SEEDS], exact)


@long_run
def test_the_terminal_as_it_stands_matches_a_long_reference_run(shared):
    terminal = load_model(shared, "terminal")()
    assert_agrees([terminal.run("500d", seed)["Departed"].time.mean for seed in SEEDS], 34.7, slack=0.1)


@pytest.mark.parametrize(("name", "sink", "rate"), [("mm1", "Done", 0.9), ("terminal", "Departed", 0.75)])
def test_the_reference_models_let_out_about_as_many_as_come(shared, name, sink, rate):
    assert load_model(shared, name)().run(until=5000)[sink].entered == pytest.approx(rate * 5000, rel=0.06)


def waits_for_berths(path, berths):
    with path.open() as file:
        calls = [[datetime.fromisoformat(row[at]) for at in ("arrival", "departure")] for row in csv.DictReader(file)]
    free, waits = [datetime.min] * berths, []
    for arrival, departure in sorted(calls, key=lambda call: call[0]):
        moored = max(arrival, heapq.heappop(free))
        heapq.heappush(free, moored + (departure - arrival))
        waits.append((moored - arrival).total_seconds() / 3600)
    return waits


@pytest.mark.parametrize(("berths", "mean", "longest"), [(3, 8.132171, 39.516667), (4, 0.270232, 15.516667)])
def test_a_year_of_ship_calls_gives_the_known_waits(shared, berths, mean, longest):
    result = load_model(shared, "berths")(berths=berths).run()
    wait = result["Anchorage"].time
    assert result["Sailed"].entered == 1276
    assert (wait.mean, wait.max) == pytest.approx((mean, longest), abs=1e-6)
    waits = waits_for_berths(shared / "data" / "port_calls" / "container_calls_2021.csv", berths)
    assert wait.std == pytest.approx(np.std(waits, ddof=1))
    assert wait.quantile(0.95) == pytest.approx(np.quantile(waits, 0.95, method="inverted_cdf"), rel=0.01)
