import json

import pytest

# Tasks 1 and 2 make a round of 5 + 4 + 3, and 3 and 4 one of 4 + 1 + 5. Both cannot be on board at once.
INSTANCE = """
2 10 1
0 0 0 0 0 99 0 0 0
1 3 4 6 0 5 0 0 2
2 3 0 -6 0 99 0 1 0
3 0 4 6 0 4 0 0 4
4 0 5 -6 0 99 0 3 0
"""
BEST = {"vehicles": 2, "distance": 22, "cost": 22, "tardiness": 0, "overtime": 0, "feasible": True}


@pytest.fixture
def solve(quaysim, write):
    def solve(*options, routes=None):
        write("tiny.txt", INSTANCE)
        if routes:
            write("tiny.sol", routes)
        return quaysim("solve", "tiny.txt", *options, *(["--routes", "tiny.sol"] if routes else []))

    return solve


@pytest.mark.parametrize("options", [(), ("--solver", "pyvrp", "--seconds", "0.2", "--seed", "3")])
def test_a_solver_finds_the_only_feasible_routes(solve, options):
    assert json.loads(solve("--json", *options).stdout) == pytest.approx(BEST)


def test_given_routes_in_real_time(solve):
    done = solve("--json", "--real-time", "1e6", routes="Route 1 : 1 2\nRoute 2 : 3 4")
    assert json.loads(done.stdout) == pytest.approx(BEST)


def test_a_late_stop_is_named(solve):
    assert solve(routes="Route 1 : 1 2 3 4").stdout.splitlines() == [
        "vehicles   1",
        "distance   20 km",
        "cost       20 min",
        "tardiness  10 min",
        "overtime   0 min",
        "feasible   no",
        "",
        "Task 3 is late: vehicle 1 starts it at 14 min, and its window ends at 4 min.",
    ]


def test_routes_that_cannot_be_driven_have_no_figures(solve):
    violations = ["Task 1 takes the load on route 1 to 12, over the capacity of 10."]
    printed = json.loads(solve("--json", routes="Route 1 : 3 1 2 4").stdout)
    assert printed == dict.fromkeys(BEST) | {"feasible": False, "violations": violations}


def test_routes_and_a_solver_exclude_each_other(solve):
    done = solve("--solver", "random", routes="Route 1 : 1 2")
    assert (done.returncode, done.stdout) == (1, "")
    assert "takes no --solver" in done.stderr


def test_a_malformed_instance_names_the_line(quaysim, write):
    write("bad.txt", INSTANCE.replace("3 0 4", "3 O 4"))
    done = quaysim("solve", "bad.txt")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: bad.txt: Line 5: x must be a number")


def test_cheapest_insertion_has_the_published_cost(quaysim, shared):
    printed = json.loads(quaysim("solve", shared / "data/gendreau06/req_rapide_1_240_24", "--json").stdout)
    assert (round(printed["cost"], 2), printed["feasible"]) == (979.90, True)
