"""The solvers on the standard instances: `python solvers.py DATA [gendreau|li_lim]` prints Markdown tables.

DATA is a folder with `gendreau06/` and `li_lim/` in it.
"""

import sys
import time
from pathlib import Path
from statistics import fmean

import quaysim as qs

ITERATIONS = 2000
SECONDS = 10
BEST_KNOWN = {"lc101": (10, 828.9369), "lc201": (3, 591.5566), "lr101": (19, 1650.7992)}


def solve(path, solver, **budget):
    problem = qs.read_instance(path)
    sim = qs.Simulator(time_unit=problem.time_unit, tick=problem.tick)
    controller = problem.add_to(sim)
    sim.add_model(qs.Dispatcher(solver, hard_windows=problem.hard_windows, **budget))
    measures = sim.run()["Problem"].measures
    if not measures["feasible" if problem.hard_windows else "valid"].value:
        sys.exit(f"{path.name}, {solver}: {' '.join(controller.violations())}")
    return {name: measure.value for name, measure in measures.items()}


def gendreau(data):
    print("| Instance | `insertion` | `improve` | Saving | Seconds |\n|---|---|---|---|---|")
    savings = []
    for path in sorted((data / "gendreau06").glob("req_rapide_*")):
        plain = solve(path, "insertion")["cost"]
        started = time.process_time()
        improved = solve(path, "improve", iterations=ITERATIONS)["cost"]
        seconds = time.process_time() - started
        savings.append(1 - improved / plain)
        name = path.name.removeprefix("req_rapide_")
        print(f"| {name} | {plain:.2f} | {improved:.2f} | {savings[-1]:.1%} | {seconds:.0f} |", flush=True)
    print(f"| Mean | | | {fmean(savings):.1%} | |")


def li_lim(data):
    print("| Instance | Vehicles | Distance | Best known | Gap |\n|---|---|---|---|---|")
    for name, (vehicles, distance) in BEST_KNOWN.items():
        found = solve(data / "li_lim" / f"{name}.txt", "pyvrp", seconds=SECONDS)
        gap = round(found["distance"], 4) / distance - 1
        print(f"| {name} | {found['vehicles']} | {found['distance']:.2f} | {vehicles}, {distance:.2f} | {gap:.2%} |")


if __name__ == "__main__":
    for table in (gendreau, li_lim):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            table(Path(sys.argv[1]))
