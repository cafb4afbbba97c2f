"""How rates are measured: work per CPU second, with the contenders taking turns."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
ROUNDS = int(os.environ.get("ROUNDS", 3))
# Idle BLAS threads spin for a while after NumPy is imported, and that would count as CPU time.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def best_rate(run, size, repeats=3):
    """As the peers' own script does it: the best of three, after a small run that pays for imports."""
    run(type(size)(max(size / 100, 1)))
    best = 0.0
    for _ in range(repeats):
        started = time.process_time()
        done, check = run(size)
        best = max(best, done / (time.process_time() - started))
    return {"per_second": best, "check": check}


def in_own_process(*command, python=sys.executable, build=None):
    """The JSON that a script prints. `build` is a folder from which it is to import quaysim."""
    environment = ENVIRONMENT | ({"PYTHONPATH": str(build)} if build else {})
    return json.loads(subprocess.check_output([python, *map(str, command)], env=environment))


def in_turns(*contenders):
    """Each contender's best result over a few rounds."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    return [max(results, key=lambda result: result["per_second"]) for results in zip(*rounds, strict=True)]


def peak_memory():
    """This process's peak resident memory, in bytes. Unlike getrusage, it does not count the parent's."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0])
