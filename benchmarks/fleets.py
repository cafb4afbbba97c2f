"""Fleet workloads: `python fleets.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import sys
import time

from timing import best_rate, peak_memory

from quaysim.examples.container_terminal import container_terminal
from quaysim.examples.haul import haul


def boxes(tractors, seconds):
    """Boxes stacked per CPU second. Building the model and reading its result are timed too."""

    def run(until):
        result = haul(tractors=int(tractors)).run(until=until)
        return result["Stacked"].entered, result["Haul"].time.mean

    return best_rate(run, float(seconds))


def month():
    started = time.process_time()
    moves = container_terminal(boxes_per_month=110_000).run(until="30d", warmup=0)["Crane moves"].value.mean
    return {"boxes": moves, "seconds": time.process_time() - started, "megabytes": peak_memory() / 1e6}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
