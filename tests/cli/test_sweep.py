import json
import os
import shlex
import signal
import socket
import time

import polars as pl
import psutil
import pytest

import quaysim as qs
from quaysim.cli.sweep_arguments import read_grid

# The items come at 1, 2 and 3 minutes, so with a service of s >= 1 they stay s, 2s - 1 and 3s - 2: 2s - 1 on average.
STAYS = ["sweep", "gate.py", "--vary", "service=2..4", "--replications", "2", "--workers", "1"]

_HELD = """
import os, time
import quaysim as qs

@qs.scenario(until=1)
def held(sim):
    replication = sim.model(qs.RandomModel).replication

    def act():
        with open("diary", "a") as diary:
            print(replication, file=diary)
        while replication >= 3 and os.path.exists("hold"):
            time.sleep(0.05)

    sim.at(0, act)
    sim.measure("Y", lambda _: replication)
"""


def stay(rows):
    return [(row["service"], row["mean"]) for row in rows if (row["label"], row["measure"]) == ("Gone", "time")]


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_table_has_means_differences_and_the_best_point(quaysim, tmp_path):
    goal = ["--maximize", "service", "--subject-to", "Gone:time <= 5"]
    done = quaysim(*STAYS, "--baseline", "service=2", *goal, "--export", "out.parquet", "--export-runs", "runs.csv")
    assert done.returncode == 0, done.stderr
    rows = [line.split()[:4] for line in done.stdout.splitlines() if line.startswith("  ") and "±" in line]
    assert [(float(row[0]), float(row[1])) for row in rows] == [(2, 3), (3, 5), (4, 7), (3, 2), (4, 4)]
    assert "\nBest: service=3.\nThere, " in done.stdout
    assert stay(pl.read_parquet(tmp_path / "out.parquet").to_dicts()) == [(2, 3), (3, 5), (4, 7)]
    assert pl.read_csv(tmp_path / "runs.csv").filter(label="Gone", measure="time").height == 6


def test_json_is_all_that_is_printed(quaysim, write, tmp_path):
    write("loud.py", (tmp_path / "gate.py").read_text() + "    print('building')\nprint('loading')\n")
    done = quaysim("sweep", "loud.py", *STAYS[2:], "--baseline", "service=3", "--minimize", "Gone:time", "--json")
    study = json.loads(done.stdout)
    assert stay(study["summary"]) == [(2, 3), (3, 5), (4, 7)]
    assert stay(study["comparison"]) == [(2, -2), (4, 2)]
    assert (study["best"]["point"], study["best"]["is_clear"], study["failures"]) == ({"service": 2}, True, [])


def test_a_dry_run_counts_the_runs_and_writes_nothing(quaysim, tmp_path):
    done = quaysim(*STAYS, "--dry-run", "--store", "store")
    assert done.stdout.endswith("6 runs, 2 at each point. Nothing was run.\n")
    assert os.listdir(tmp_path) == ["gate.py"]


def test_the_command_given_for_a_failed_run_repeats_it(quaysim, write):
    source = """
        import quaysim as qs

        @qs.scenario(until=10)
        def port(sim, name: str = "", gates: int = 1):
            if gates == 2:
                raise ValueError(f"{name} drew {sim.random('luck').random()}")
    """
    write("port.py", source)
    options = ["--vary", "gates=1,2", "--set", "name=a b", "--seed", "5", "--warmup", "2", "--replications", "2"]
    done = quaysim("sweep", "port.py", *options, "--workers", "1", "--json")
    failure = json.loads(done.stdout)["failures"][1]
    assert (done.returncode, failure["parameters"], failure["replication"]) == (1, {"gates": 2}, 1)
    assert failure["error"] in quaysim(*shlex.split(failure["command"])[1:]).stderr


@pytest.mark.parametrize("ending", ["kill", "Ctrl-C"])
def test_a_sweep_that_is_ended_leaves_no_process_and_loses_no_run(ending, start, quaysim, write, tmp_path):
    write("held.py", _HELD)
    (tmp_path / "hold").touch()
    command = ["sweep", "held.py", "--replications", "6", "--workers", "2", "--store", "store"]
    process = start(*command, start_new_session=True)
    journal = tmp_path / "store" / "journal.jsonl"
    wait_for(lambda: journal.exists() and journal.read_text().count("\n") == 3)
    wait_for(lambda: len((tmp_path / "diary").read_text().split()) == 5)
    children = psutil.Process(process.pid).children(recursive=True)
    if ending == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
        assert (process.returncode, "Traceback" in errors, "goes on from here" in errors) == (130, False, True)
    wait_for(lambda: all(map(has_ended, children)))

    (tmp_path / "hold").unlink()
    (tmp_path / "diary").unlink()
    summary = json.loads(quaysim(*command, "--json").stdout)["summary"]
    assert sorted((tmp_path / "diary").read_text().split()) == ["0", "3", "4", "5"]
    assert summary[0]["mean"] == 2.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary", "servise=1,2"], "no parameter 'servise'"),
        (["--until", "10", "--warmup", "1h"], "leaves nothing"),
        (["--vary", "service=1,2", "--baseline", "service=3"], "No point has service=3"),
        (["--minimize", "Gon:time"], "Did you mean 'Gone'"),
        (["--export", "gate.py"], "End it in .csv"),
    ],
)
def test_bad_input_changes_nothing(options, message, quaysim, tmp_path):
    done = quaysim("sweep", "gate.py", *options, "--workers", "1", "--store", "store")
    assert (done.returncode, done.stdout, os.listdir(tmp_path)) == (1, "", ["gate.py"])
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_an_unreachable_scheduler_changes_nothing(quaysim, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        done = quaysim("sweep", "gate.py", "--dask", address, "--store", "store")
    assert (done.returncode, os.listdir(tmp_path)) == (1, ["gate.py"])
    assert done.stderr.startswith(f"Error: No Dask scheduler answers at {address}")


@qs.scenario
def typed(sim, n: int | None = 1, x: float = 1, shares: tuple[int, ...] = (), file: str = ""):
    pass


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("n=5..7,10,None", [5, 6, 7, 10, None]),
        ("n=10..25:5", [10, 15, 20, 25]),
        ("n=3..1:-1", [3, 2, 1]),
        ("x=0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("shares=[1,2],[3]", [(1, 2), (3,)]),
        ("file=../a.csv,b..c", ["../a.csv", "b..c"]),
    ],
)
def test_values_and_ranges(text, values):
    assert read_grid(typed, [text]) == {text.partition("=")[0]: values}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n=9..5", "is empty"),
        ("n=1..5:0", "is empty"),
        ("n=", "a value is empty"),
        ("n=5..", "not a range"),
        ("x=0.5..0.9", "needs a step"),
        ("n=1..1e12", "at most"),
        ("n=1.5", "--vary n: expected a whole number"),
        ("n", "equals sign"),
    ],
)
def test_bad_values_and_ranges(text, message):
    with pytest.raises(qs.ModelError, match=message):
        read_grid(typed, [text])
