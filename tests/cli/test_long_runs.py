import json
import os
import signal
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


@pytest.fixture(autouse=True)
def _long_model(write):
    write(
        "long.py",
        """
        import sys, time
        import quaysim as qs

        def announce(stall):
            print("ready", file=sys.stderr, flush=True)
            while stall:
                time.sleep(0.01)

        @qs.scenario(until=1e11)
        def long(sim, stall=""):
            if stall == "building":
                announce(True)
            sim.add_model(qs.Network()).arrivals("In", every=1).then_service("Gate", 0.5).then_sink("Out")
            sim.at(100, lambda: announce(stall))
        """,
    )
    # A test run in the background ignores Ctrl-C, and its children would too.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt(process):
    assert "ready\n" in iter(process.stderr.readline, "")
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "")
    return output


@pytest.mark.parametrize("stall", ["", "in an event"])
def test_ctrl_c_prints_the_figures_so_far(start, stall):
    output = interrupt(start("run", "long.py", "--set", f"stall={stall}"))
    assert "\nGate " in output
    assert "Interrupted by Ctrl-C" in output


def test_ctrl_c_is_marked_in_json(start):
    result = json.loads(interrupt(start("run", "long.py", "--json")))
    assert result["interrupted"] is True
    assert 100 <= result["duration"] < 1e11
    assert result["nodes"]["In"]["entered"] == pytest.approx(result["duration"], abs=1)


def test_ctrl_c_before_the_run_ends_quietly(start):
    assert interrupt(start("run", "long.py", "--set", "stall=building")) == ""


def test_a_terminal_shows_progress_and_stdout_stays_clean(start):
    screen, terminal = os.openpty()
    process = start("run", "long.py", "--json", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    with open(screen, "rb", buffering=0) as display:
        shown = b""
        while b"%" not in shown:
            shown += display.read(4096)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert b"Simulated" in shown
    assert json.loads(output)["interrupted"]
