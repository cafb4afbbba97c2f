"""Stranded drivers call for help by radio, and the nearest idle tow truck wins the job: a contract net."""

from typing import Annotated

import quaysim as qs


class Caller(qs.RoadUser, qs.CommUser, qs.TickListener):
    """Calls for bids, awards the job to the lowest, and calls again until a truck has accepted."""

    is_settled = False

    def tick(self, lapse: qs.TimeLapse) -> None:
        bids = []
        for truck, (kind, price) in self.device.read():
            if kind == "bid":
                bids.append((price, truck))
            elif kind == "accept":
                self.is_settled = True
        if self.is_settled:
            return
        if bids:
            _, winner = min(bids, key=lambda bid: bid[0])
            self.device.send(("award", None), to=winner)
        elif lapse.start % 1 == 0:  # once a minute, which leaves time for all four steps
            self.device.broadcast(("call", None))


class Truck(qs.Mover, qs.CommUser):
    """Bids its distance while it is idle, and accepts the first award."""

    speed = 40

    def __init__(self, at: qs.Point, jobs: "Jobs") -> None:
        super().__init__(at)
        self.jobs = jobs

    def after_tick(self, lapse: qs.TimeLapse) -> None:
        for caller, (kind, _) in self.device.read():
            if self.is_driving or not self.jobs.is_open(caller):
                continue
            if kind == "call":
                self.device.send(("bid", self.position.distance_to(caller.position)), to=caller)
            elif kind == "award":
                self.take(caller)

    def take(self, caller: Caller) -> None:
        self.device.send(("accept", None), to=caller)
        self.drive_to(caller, then=lambda: self.jobs.close(caller))


class Jobs(qs.Model):
    """Makes the breakdowns, and reports how long they waited."""

    def __init__(self, sim: qs.Simulator, per_hour: float) -> None:
        self.sim, self.gap, self.rng = sim, qs.exponential(mean=60 / per_hour), sim.random("breakdowns")
        self.since: dict[Caller, float] = {}
        self.waits, self.done = sim.tally("Wait", "min"), 0

    def start(self) -> None:
        self.sim.after(self.gap.sample(self.rng), self.open)

    def open(self) -> None:
        place = self.sim.model(qs.PlaneRoads).random_position(self.rng)
        self.since[self.sim.register(Caller(at=place))] = self.sim.now
        self.sim.after(self.gap.sample(self.rng), self.open)

    def is_open(self, caller: Caller) -> bool:
        return caller in self.since

    def close(self, caller: Caller) -> None:
        if self.is_open(caller):  # if an acceptance was lost, another truck may have come first
            self.waits.add(self.sim.now - self.since.pop(caller))
            self.done += 1
            self.sim.unregister(caller)

    def report(self) -> list[qs.Figures]:
        done, waiting = self.done, len(self.since)
        wait = {"mean_wait": qs.Measure(self.waits.figures().value.mean, "min", is_total=False)}
        return [qs.Figures("Breakdowns", entered=done + waiting, left=done, inside=waiting, measures=wait)]


@qs.scenario(time_unit="min", tick="10s", until="24h")
def auction(
    sim: qs.Simulator,
    trucks: Annotated[int, qs.Parameter("Tow trucks")] = 6,
    per_hour: Annotated[float, qs.Parameter("Breakdowns", unit="calls/h")] = 20,
    radio_km: Annotated[float, qs.Parameter("Range of the radios", unit="km")] = 6,
    reliability: Annotated[float, qs.Parameter("Share of the messages that arrive")] = 0.95,
) -> None:
    roads = sim.add_model(qs.PlaneRoads(10, 10))
    sim.add_model(qs.Comm(range=radio_km, reliability=reliability))
    jobs = sim.add_model(Jobs(sim, per_hour))
    for _ in range(trucks):
        sim.register(Truck(roads.random_position(sim.random("trucks")), jobs))

    sim.name_items("call")
    sim.key_figure("Wait for a tow truck", "Wait")
    sim.key_figure("Wait of 95% of drivers", "Wait", "value.p95", at_most=15)
