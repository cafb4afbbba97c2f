"""Fleet workloads: `python fleets.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import sys
import time

from timing import best_rate, peak_memory

import quaysim as qs
from quaysim.examples.container_terminal import container_terminal
from quaysim.examples.haul import haul


def boxes(tractors, seconds):
    """Boxes stacked per CPU second. Building the model and reading its result are timed too."""

    def run(until):
        result = haul(tractors=int(tractors)).run(until=until)
        return result["Stacked"].entered, result["Haul"].time.mean

    return best_rate(run, float(seconds))


def idle(vehicles):
    """Jobs per CPU second, where each goes to the nearest of so many idle vehicles that are spread over a plane."""
    sim = qs.Simulator(seed=1)
    sim.add_model(qs.PlaneRoads(1000, 1000, distance_unit="m", speed_unit="m/s"))
    places = [tuple(place) for place in sim.random("places").uniform(0, 1000, (50_000, 2)).tolist()]
    fleet = sim.add_model(qs.Fleet("Fleet", at=places[: int(vehicles)], speed=100))
    jobs = sim.add_model(qs.Network()).arrivals("Jobs", every=10).then_queue("Waiting")
    jobs.then_transport("Haul", fleet, origin=qs.empirical(places), destination=qs.empirical(places)).then_sink("Done")
    sim.run(until=1000)
    started = time.process_time()
    sim.model(qs.TimeModel).run(1000 + 10 * len(places))
    return {"per_second": len(places) / (time.process_time() - started)}


def month(*switches):
    """Crane moves per CPU second in a month of the container terminal, with its building and its result."""
    scenario = container_terminal(**dict.fromkeys(switches, True))
    scenario.run(until="1h", warmup=0)
    started = time.process_time()
    result = scenario.run(until="30d", warmup=0)
    rate = result["Crane moves"].value.mean / (time.process_time() - started)
    return {"per_second": rate, "check": result["Crane productivity"].value.mean, "bytes": peak_memory()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
