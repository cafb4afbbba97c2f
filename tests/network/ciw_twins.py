"""Random networks with recorded times, and how each is run here and in Ciw. Times are whole microseconds."""

import math
import random
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate

import ciw

import quaysim as qs

HOUR = 3_600_000_000
LONGEST_JOB = 3 * HOUR
END = 2_000 * HOUR
RANKS = 3


@dataclass
class Station:
    servers: int = 1
    places: int | None = None
    """In the queue or, where jobs can be set aside or servers come and go, in the whole station."""
    preempt: bool | str = False
    shifts: list = field(default_factory=list)
    """Pairs of a length and a number of servers, which repeat."""
    on_shift_end: str = "finish"

    @property
    def is_plain(self):
        return not (self.shifts or self.preempt)


@dataclass
class Job:
    arrives: int
    steps: list
    """Pairs of a station and the time that it takes there."""
    rank: int = 0


def random_network(seed, where_rules_agree):
    """Stations and jobs. `where_rules_agree` keeps clear of the rules in which Ciw is known to differ."""
    rng = random.Random(seed)
    ranks = rng.choice([1, 2, RANKS, RANKS])
    stations = [_random_station(rng, ranks, where_rules_agree) for _ in range(rng.randint(2, 6))]
    going_back = rng.choice([0, 0.05, 0.3])

    def may_follow(start, end):
        return not where_rules_agree or (start != end and (stations[start].is_plain or stations[end].places is None))

    def route():
        at = rng.randrange(len(stations)) if rng.random() < 0.3 else 0
        while True:
            yield at, rng.randint(1, LONGEST_JOB)
            ahead = range(at + 1) if rng.random() < going_back else range(at + 1, len(stations))
            onward = [end for end in ahead if may_follow(at, end)]
            if not onward or rng.random() < 0.1:
                return
            at = rng.choice(onward[:2] if onward[0] > at else onward)

    gap = rng.uniform(0.7, 3) * HOUR
    arrivals = accumulate(1 + round(rng.expovariate(1 / gap)) for _ in range(200))
    return stations, [Job(time, list(route()), rng.randrange(ranks)) for time in arrivals]


def _random_station(rng, ranks, where_rules_agree):
    station = Station(rng.randint(1, 3), rng.choice([None, 0, 1, 2, 4]))
    has_shifts = rng.random() < 0.4
    if ranks > 1 and rng.random() < 0.4 and not (has_shifts and where_rules_agree):
        station.preempt = rng.choice(["resume", "restart"])
    if has_shifts:
        station.on_shift_end = rng.choice(["finish", "resume", "restart"])
        crews = [rng.randint(1, 4), *(rng.randint(0, 4) for _ in range(rng.randint(1, 3)))]
        if where_rules_agree and station.on_shift_end != "resume":
            crews = [count for crew in crews for count in (crew, 0)]
        station.shifts = [(rng.randint(LONGEST_JOB, 12 * HOUR if crew else 5 * HOUR), crew) for crew in crews]
    if station.places is not None and not station.is_plain:
        station.places += station.servers
    return station


@dataclass
class _Item:
    number: int
    job: Job
    step: int = 0


def departures_here(stations, jobs):
    """When each job left each step, or None if it was turned away; and the result, unless there was a deadlock."""
    sim = qs.Simulator(time_unit="us")
    network = sim.add_model(qs.Network())
    departures = {}
    ways_in = [[network.connection() for _ in range(len(stations) + 1)] for _ in stations]

    def station_at(item, step):
        return item.job.steps[step][0] if step < len(item.job.steps) else len(stations)

    def go_on(item):
        return _Item(item.number, item.job, item.step + 1)

    for index, station in enumerate(stations):
        starting = [(job.arrives, _Item(n, job)) for n, job in enumerate(jobs) if job.steps[0][0] == index]
        arrivals = network.arrivals(f"Arrivals {index}", source=starting, when_blocked="lose")
        arrivals.node.on_lose(lambda item: departures.update({(item.number, 0): None}))
        arrivals.then_connect(ways_in[index][-1])
        served = _serve(qs.join(f"In {index}", ways_in[index]), index, station)
        served.node.on_leave(lambda item: departures.update({(item.number, item.step): round(sim.now)}))
        *lanes, out = served.then_fork(
            f"Out {index}", len(stations) + 1, by=lambda item: station_at(item, item.step + 1)
        )
        out.then_sink(f"Done {index}")
        for end, lane in enumerate(lanes):
            lane.then_map(f"From {index} to {end}", go_on).then_connect(ways_in[end][index])
    with suppress(qs.DeadlockError):
        return departures, sim.run(until=END)
    return departures, None


def _serve(flow, index, station):
    servers = station.servers
    if station.shifts:
        lengths, crews = zip(*station.shifts, strict=True)
        servers = qs.steps(dict(zip(accumulate(lengths, initial=0), crews, strict=False)), repeat=sum(lengths))

    def inside(items):
        return items.then_queue(f"Queue {index}", station.places if station.is_plain else None).then_service(
            f"Service {index}",
            lambda item: item.job.steps[item.step][1],
            servers,
            priority=None if station.places == 0 else lambda item: item.job.rank,
            preempt=station.preempt,
            on_shift_end=station.on_shift_end,
        )

    return inside(flow) if station.is_plain else flow.then_subnetwork(f"Station {index}", inside, station.places)


class _RecordedTime(ciw.dists.Distribution):
    def __init__(self, jobs):
        self.job_of = lambda individual: jobs[individual.id_number - 1]

    def sample(self, t=None, ind=None):
        steps = self.job_of(ind).steps
        return steps[len(steps) - len(ind.route) - 1][1]


def departures_in_ciw(stations, jobs, node_class=ciw.Node):
    """When each job left each step, or None if it was turned away. Ciw numbers jobs in the order of their coming."""

    def arrivals(rank, index):
        times = [job.arrives for job in jobs if job.rank == rank and job.steps[0][0] == index]
        return ciw.dists.Sequential([b - a for a, b in zip([0, *times], [*times, math.inf], strict=True)])

    def route(individual, simulation):
        return [index + 1 for index, _ in jobs[individual.id_number - 1].steps[1:]]

    ranks = {f"Rank {rank}": rank for rank in range(RANKS)}
    network = ciw.create_network(
        arrival_distributions={name: [arrivals(ranks[name], i) for i in range(len(stations))] for name in ranks},
        service_distributions={name: [_RecordedTime(jobs)] * len(stations) for name in ranks},
        routing={name: ciw.routing.ProcessBased(route) for name in ranks},
        priority_classes=(ranks, [station.preempt for station in stations]),
        number_of_servers=[_servers_in_ciw(station) for station in stations],
        queue_capacities=[_places_in_ciw(station) for station in stations],
    )
    simulation = ciw.Simulation(network, node_class=node_class)
    simulation.simulate_until_max_time(END)
    return {
        (individual.id_number - 1, step): None if record.record_type == "rejection" else record.exit_date
        for individual in simulation.get_all_individuals()
        for step, record in enumerate(r for r in individual.data_records if r.record_type != "interrupted service")
    }


def _servers_in_ciw(station):
    if not station.shifts:
        return station.servers
    lengths, crews = zip(*station.shifts, strict=True)
    return ciw.Schedule(
        list(crews), list(accumulate(lengths)), station.on_shift_end != "finish" and station.on_shift_end
    )


def _places_in_ciw(station):
    """Ciw limits the whole station, to its queue's capacity plus its servers, of which a schedule counts as none."""
    if station.places is None:
        return math.inf
    return station.places - (station.servers if station.preempt and not station.shifts else 0)


class NodeWithOurRules(ciw.Node):
    """Ciw's node, with the rules of docs/validation.md in place of its own."""

    _is_sending_back = False

    # Servers stay from one shift to the next, and only the surplus goes.

    def change_shift(self):
        self.schedule.get_next_shift()
        self.next_shift_change, self.c = self.schedule.next_shift_change_date, self.schedule.c
        if self.schedule.preemption:
            for individual in self._in_hand()[self.c :]:
                self._set_aside(individual, self.schedule.preemption)
        self.servers = [server for server in self.servers if server.busy]
        self.add_new_servers(self.c - len(self.servers))
        self._start_jobs()

    def detatch_server(self, server, individual):
        server.offduty, server.shift_end = len(self.servers) > self.c, self.now
        super().detatch_server(server, individual)

    def block_individual(self, individual, next_node):
        # Ciw forgets this while nobody is scheduled, and ends the job again.
        individual.server.next_end_service_date = math.inf
        super().block_individual(individual, next_node)

    # An item that comes straight back competes for the server that it frees.

    def release(self, next_individual, next_node):
        self._is_sending_back = next_node is self
        super().release(next_individual, next_node)

    def begin_service_if_possible_release(self, next_individual, newly_free_server):
        if not self._is_sending_back:
            self._start_jobs()

    def begin_service_if_possible_accept(self, next_individual):
        next_individual.arrival_date, next_individual.was_set_aside = self.now, False
        self._start_jobs()

    # Blocked jobs are never interrupted, and those that are keep their turn.

    def choose_next_customer(self):
        set_aside = [each for each in self.all_individuals if not each.server and each.was_set_aside]
        return set_aside[0] if set_aside and not self.priority_preempt else super().choose_next_customer()

    def _start_jobs(self):
        self.begin_service_if_possible_change_shift()
        while self.priority_preempt and len(self.servers) <= self.c:
            waiting, in_hand = self.choose_next_customer(), self._in_hand()
            if not (waiting and in_hand and waiting.priority_class < in_hand[-1].priority_class):
                return
            self._set_aside(in_hand[-1], self.priority_preempt)
            self.begin_service_if_possible_change_shift()

    def _in_hand(self):
        """The jobs being worked on, most urgent first."""
        return [individual for individual in self.all_individuals if individual.server and not individual.is_blocked]

    def _set_aside(self, individual, then):
        individual.original_service_time = self.get_service_time(individual)
        individual.time_left = individual.service_end_date - self.now
        individual.service_time, individual.was_set_aside = then, True
        individual.server.next_end_service_date = math.inf
        self.detatch_server(individual.server, individual)
