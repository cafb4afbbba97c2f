"""Four-hour runs of the terminal in SimPy: `python short_runs.py PEERS COUNT` prints one measurement as JSON."""

import importlib
import json
import sys

from timing import best_rate


def run(count):
    terminal = importlib.import_module("with_simpy").terminal
    items, stays = zip(*(terminal(240) for _ in range(int(count))), strict=True)
    return sum(items), sum(stays) / len(stays)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    print(json.dumps(best_rate(run, float(sys.argv[2]))))
