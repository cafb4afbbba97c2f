"""Fleet workloads: `python fleets.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import sys

from timing import best_rate

from quaysim.examples.haul import haul


def boxes(tractors, seconds):
    """Boxes stacked per CPU second. Building the model and reading its result are timed too."""

    def run(until):
        result = haul(tractors=int(tractors)).run(until=until)
        return result["Stacked"].entered, result["Haul"].time.mean

    return best_rate(run, float(seconds))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
