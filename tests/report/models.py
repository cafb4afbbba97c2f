"""Small models whose figures can be worked out by hand."""

import quaysim as qs

HOSTILE = ["<script>alert(1)</script>", '"; }', "</script><b>x</b>", r"%{x} $a$ \N \l &amp;", "it's <br>"]


@qs.scenario(time_unit="min", until=10)
def gate(sim, service: float = 2):
    """Trucks come at 1, 2 and 3. With a service of 2 they wait 0, 1 and 2, and leave at 3, 5 and 7."""
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", times=[1, 2, 3])
    trucks.then_queue("Queue").then_service("Gate", service).then_sink("Gone")
    sim.measure("Cost", lambda result: 10 * result.busy_time, "EUR")


@qs.scenario(time_unit="min", until=100)
def hostile(sim, word: str = HOSTILE[0]):
    network = sim.add_model(qs.Network())
    arrivals, group, queue, service, sink = HOSTILE
    flow = network.arrivals(arrivals, every=qs.exponential(mean=2))
    flow.then_subnetwork(group, lambda f: f.then_queue(queue).then_service(service, 1.5)).then_sink(sink)
    network[sink].on_enter(sim.tally("Own", unit=word).add)


@qs.scenario(until=50)
def chain(sim, steps: int = 500, slowest: int = 300):
    flow = sim.add_model(qs.Network()).arrivals("In", every=2)
    for step in range(steps):
        flow = flow.then_queue(f"Queue {step}").then_service(f"Step {step}", 1.8 if step == slowest else 0.001)
    flow.then_sink("Out")
