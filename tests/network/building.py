"""A small network in minutes, whose items are named so that a test can spell out what happens to each."""

import quaysim as qs


class Yard:
    def __init__(self, **settings):
        self.sim = qs.Simulator(time_unit="min", **settings)
        self.network = self.sim.add_model(qs.Network())
        self.run = self.sim.run

    def send(self, label="In", **times):
        """Arrivals: `send(a=0, b=3)` brings "a" at minute 0 and "b" at minute 3."""
        pairs = sorted(((time, item) for item, time in times.items()), key=lambda pair: pair[0])
        return self.network.arrivals(label, source=pairs)

    def record(self, hook):
        """A list that fills with (item, time) whenever a hook such as `node.on_leave` fires."""
        seen = []
        hook(lambda item: seen.append((item, self.sim.now)))
        return seen

    def finish(self, flow, label="Out"):
        """End a flow in a sink, and return the list of (item, time) that reach it."""
        return self.record(flow.then_sink(label).on_enter)

    def outcome(self, flow, until=None):
        """End a flow in a sink and run."""
        done = self.finish(flow)
        self.run(until)
        return done


def at(**times):
    """`at(a=1, b=2)` is [("a", 1), ("b", 2)]."""
    return list(times.items())


def lasting(**times):
    """A time that depends on the item."""
    return times.__getitem__


def order(record):
    return "".join(item for item, _ in record)


def counts(figures):
    return figures.entered, figures.left, figures.lost, figures.inside


def noting(calls, function):
    """`function`, which also appends its first argument to `calls`."""

    def noted(item, *others):
        calls.append(item)
        return function(item, *others)

    return noted
