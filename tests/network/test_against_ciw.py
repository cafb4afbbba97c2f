"""Given the same arrival and service times, quaysim and Ciw give the same departures. See docs/validation.md."""

import pytest

from network.ciw_twins import (
    HOUR,
    Job,
    NodeWithOurRules,
    Station,
    departures_here,
    departures_in_ciw,
    random_network,
)

NETWORKS = 50


@pytest.mark.parametrize("seed", range(NETWORKS))
def test_ciw_as_it_is_gives_the_same_departures_where_the_rules_agree(seed):
    stations, jobs = random_network(seed, where_rules_agree=True)
    assert_same(*departures_here(stations, jobs), departures_in_ciw(stations, jobs))


@pytest.mark.parametrize("seed", range(NETWORKS))
def test_ciw_with_our_rules_gives_the_same_departures_on_any_network(seed):
    stations, jobs = random_network(seed, where_rules_agree=False)
    assert_same(*departures_here(stations, jobs), departures_in_ciw(stations, jobs, NodeWithOurRules))


def assert_same(ours, result, theirs):
    if result is None:
        # A deadlock ends the run here. In Ciw the other jobs go on, and those in the deadlock never leave.
        assert ours.items() <= theirs.items()
        last = max(time for time in ours.values() if time)
        assert {step for step, time in theirs.items() if time and time < last} <= ours.keys()
    else:
        assert ours == theirs


@pytest.mark.parametrize("where_rules_agree", [True, False])
def test_the_networks_block_lose_and_interrupt(where_rules_agree):
    seen = set()
    for seed in range(10):
        stations, jobs = random_network(seed, where_rules_agree)
        departures, result = departures_here(stations, jobs)
        seen |= {"lost"} if None in departures.values() else set()
        for index, station in enumerate(stations if result else []):
            service = result[f"Service {index}"]
            seen |= {"blocked"} if service.blocked.mean else set()
            if "interruptions" in service.measures and service.measures["interruptions"].value:
                seen.add("shift ended" if station.shifts else "pre-empted")
    assert seen == {"lost", "blocked", "shift ended", "pre-empted"}


def job(arrives, *steps, rank=0):
    return Job(round(arrives * HOUR), [(station, round(hours * HOUR)) for station, hours in steps], rank)


def shifts(*pairs):
    return [(hours * HOUR, servers) for hours, servers in pairs]


def last_departures(departures, jobs):
    return [departures[number, len(each.steps) - 1] / HOUR for number, each in enumerate(jobs)]


@pytest.mark.parametrize(
    ("stations", "jobs", "here", "in_ciw"),
    [
        pytest.param(
            [Station(shifts=shifts((4, 1), (40, 1)))],
            [job(3, (0, 3)), job(3.5, (0, 1))],
            [6, 7],
            [6, 5],
            id="Ciw's new crew works beside the old one",
        ),
        pytest.param(
            [Station(shifts=shifts((4, 1), (40, 2)), on_shift_end="restart")],
            [job(3, (0, 3))],
            [6],
            [7],
            id="Ciw interrupts every job at a change of shift",
        ),
        pytest.param(
            [Station(preempt="restart"), Station(places=0)],
            [job(1, (1, 9)), job(2, (0, 1), (1, 1), rank=1), job(4, (0, 8))],
            [10, 11, 18],
            None,
            id="Ciw displaces a job that is finished and blocked",
        ),
        pytest.param(
            [Station()],
            [job(1, (0, 2), (0, 1)), job(2, (0, 4), rank=1)],
            [4, 8],
            [8, 7],
            id="Ciw gives a server away before its job comes back",
        ),
        pytest.param(
            [Station(shifts=shifts((4, 1), (2, 0), (40, 1)), on_shift_end="resume", preempt="resume")],
            [job(3, (0, 3), rank=1), job(5, (0, 1))],
            [9, 7],
            [8, 9],
            id="Ciw resumes an interrupted job before a more urgent one",
        ),
    ],
)
def test_each_rule_that_differs_gives_the_times_worked_out_by_hand(stations, jobs, here, in_ciw):
    assert last_departures(departures_here(stations, jobs)[0], jobs) == here
    assert last_departures(departures_in_ciw(stations, jobs, NodeWithOurRules), jobs) == here
    if in_ciw is not None:  # otherwise Ciw fails
        assert last_departures(departures_in_ciw(stations, jobs), jobs) == in_ciw


def test_a_job_that_was_set_aside_keeps_its_progress_while_a_more_urgent_one_takes_the_server():
    station = Station(shifts=shifts((4, 2), (2, 0), (40, 2)), on_shift_end="resume", preempt="restart")
    jobs = [job(1, (0, 8)), job(2, (0, 3), rank=2), job(5, (0, 1), rank=1)]
    assert last_departures(departures_here([station], jobs)[0], jobs) == [11, 8, 7]
