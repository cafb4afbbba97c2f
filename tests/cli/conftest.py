import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import quaysim as qs

# Three items come at 1, 2 and 3 minutes, and each is served for `service`.
_GATE = """
import quaysim as qs

@qs.scenario(time_unit="min", start="2021-03-01")
def gate(sim, service: float = 2, item="box"):
    network = sim.add_model(qs.Network())
    trucks = network.arrivals("Trucks", times=[1, 2, 3], item=item)
    trucks.then_queue("Queue").then_service("Gate", service).then_sink("Gone")
"""


@pytest.fixture
def start(tmp_path):
    """Starts the command in a folder that holds gate.py."""
    (tmp_path / "gate.py").write_text(_GATE)
    processes = []

    def start(*arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        env = os.environ | {"PYTHONPATH": str(Path(qs.__file__).parents[1])} | (env or {})
        command = [sys.executable, "-m", "quaysim", *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def quaysim(start):
    """Runs the command to its end."""

    def run(*arguments, **options):
        process = start(*arguments, **options)
        output = process.communicate(timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, source):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(source).lstrip())

    return write
