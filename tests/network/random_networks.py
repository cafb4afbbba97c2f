"""Random networks, each with a plain description of when its channels are open that owes nothing to the engine.

All times are whole numbers, so that ties are common. Run as a script, it prints the results for a range of seeds.
"""

import itertools
import json
import random
import sys
from collections import Counter
from dataclasses import dataclass, field, replace

import quaysim as qs

HORIZON = 60


@dataclass(frozen=True)
class Box:
    number: int
    sort: int


@dataclass
class Way:
    """A flow, with a test of whether a box could go down it and a list of the boxes that could be pulled from it."""

    flow: qs.Flow
    is_pull: bool = False
    offered: object = list
    test: object = None

    def is_open(self, box):
        return self.test(box)


@dataclass
class Holder:
    node: qs.Node
    capacity: int | None
    # Lists of boxes. If all of any one list could leave, an item is waiting for nothing.
    ready: object
    way: Way = field(repr=False, default=None)


class RandomNetwork:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.sim = qs.Simulator(seed=seed)
        self.network = self.sim.add_model(qs.Network())
        self.holders, self.groups = [], []
        self.places_left = []
        self.calls = Counter()
        self.numbers = itertools.count()
        self.labels = itertools.count()
        self.prepare()
        self.sink(self.stages(self.source(), depth=0))

    def prepare(self):
        self.pools = {}

    def decide_what_is_open(self):
        pass

    def label(self, kind):
        return f"{kind} {next(self.labels)}"

    def new_box(self):
        number = next(self.numbers)
        return Box(number, number * 7 % 11 % 3)

    def counted(self, label, function):
        def call(*arguments):
            self.calls[label] += 1
            return function(*arguments)

        return call

    def source(self):
        gaps = qs.choice({0: self.rng.choice([0, 1, 2]), 1: 2, 3: 1})
        limit = self.rng.choice([None, 10, 40])
        label = self.label("Arrivals")
        return Way(self.network.arrivals(label, every=gaps, item=self.new_box, limit=limit, when_blocked="lose"))

    def sink(self, way):
        way.flow.then_sink(self.label("Sink"))
        way.test = lambda box: True

    def simple_stages(self):
        return [self.queue, self.queue, self.service, self.service, self.map, self.delay]

    def nested_stages(self):
        return [self.fork, self.fork, self.pull_fork, self.merge, self.match, self.split, self.group, self.loop]

    def stages(self, way, depth):
        simple, nested = self.simple_stages(), self.nested_stages()
        for _ in range(self.rng.randint(1, 4) if depth == 0 else self.rng.randint(0, 2)):
            is_nested = depth < 3 and self.rng.random() < 0.6 - 0.15 * depth
            way = self.rng.choice(nested)(way, depth + 1) if is_nested else self.rng.choice(simple)(way)
        return way

    def queue(self, way, capacity="any", initial=2):
        capacity = self.rng.choice([None, None, 0, 1, 2]) if capacity == "any" else capacity
        order = self.rng.choice(
            [{}, {}, {"policy": "lifo"}, {"policy": "random"}, {"priority": lambda box: box.sort}, {"policy": newest}]
        )
        count = min(self.rng.choice([0, 0, initial]), 9 if capacity is None else capacity, *self.places_left)
        self.places_left = [places - count for places in self.places_left]
        initial = [self.new_box() for _ in range(count)]
        flow = way.flow.then_queue(self.label("Queue"), capacity, initial=initial, **order)
        node = flow.node
        if capacity == 0:
            out = Way(flow, True, way.offered)
            way.test = out.is_open
            return out

        def ready():
            items = node.items
            if order.get("policy") == "random":
                return [items] if items else []
            return [[box] for box in (items[-1:] if order.get("policy") is newest else items[:1])]

        way.test = lambda box: capacity is None or node.inside < capacity
        out = Way(flow, True, lambda: [boxes[0] for boxes in ready() if len(boxes) == 1])
        self.holders.append(Holder(node, capacity, ready, out))
        return out

    def service(self, way):
        return self.timed(way, self.rng.choice([1, 1, 2, 3]))

    def delay(self, way):
        return self.timed(way, None)

    def timed(self, way, servers, least=0, **claim):
        rng, ends = random.Random(self.rng.random()), {}

        def time(box):
            duration = rng.randint(least, 4)
            ends[box.number] = self.sim.now + duration, next(self.labels)
            return duration

        if servers:
            flow = way.flow.then_service(self.label("Service"), time, servers, **claim)
        else:
            flow = way.flow.then_delay(self.label("Delay"), time, **claim)
        node = flow.node

        def ready():
            finished = [box for box in node.items if ends[box.number][0] <= self.sim.now]
            finished.sort(key=lambda box: ends[box.number])
            return [[box] for box in (finished if node._wiring.core.side_by_side else finished[:1])]

        way.test = lambda box: servers is None or node.inside < servers
        out = Way(flow, False, lambda: [boxes[0] for boxes in ready()])
        self.holders.append(Holder(node, servers, ready, out))
        return out

    def map(self, way):
        label = self.label("Map")
        flow = way.flow.then_map(label, self.counted(label, turn))
        out = Way(flow, way.is_pull, lambda: [turn(box) for box in way.offered()])
        way.test = lambda box: out.is_open(turn(box))
        return out

    def fork(self, way, depth):
        count, label = self.rng.randint(2, 3), self.label("Fork")
        policies = [{"policy": name} for name in ("random", "round_robin", "first", "least_full", last_lane)]
        policies += [{"weights": range(1, count + 1)}, {"priorities": range(count, 0, -1)}]
        fixed = [{"shares": [1 / count] * count}, {"by": self.counted(label, lambda box: box.sort % count)}]
        how = self.rng.choice(policies + fixed * 2)
        lanes = [Way(flow) for flow in way.flow.then_fork(label, count, **how)]
        if "by" in how:
            way.test = lambda box: lanes[box.sort % count].is_open(box)
        else:
            way.test = lambda box: (all if "shares" in how else any)(lane.is_open(box) for lane in lanes)
        going_on = lanes
        if how in policies and self.rng.random() < 0.2:
            lanes[0].flow.then_dead_end()
            lanes[0].test, going_on = (lambda box: False), lanes[1:]
        return self.lanes_on(going_on, depth)

    def pull_fork(self, way, depth):
        way = way if way.is_pull else self.queue(way)
        lanes = [Way(flow, True, way.offered) for flow in way.flow.then_pull_fork(self.label("Pull fork"), 3)]
        way.test = lambda box: any(lane.is_open(box) for lane in lanes)
        if self.rng.random() < 0.3:  # one lane supplies the side of a match
            self.sink(self.service(self.pair(self.queue(self.source()), lanes[0], is_keyed=False)))
            return self.lanes_on(lanes[1:], depth)
        return self.lanes_on(lanes, depth)

    def lanes_on(self, lanes, depth):
        ends = [self.stages(lane, depth) for lane in lanes]
        if len(ends) > 1 and self.rng.random() < 0.3:
            self.sink(ends.pop())
        if self.rng.random() < 0.3:
            ends = [end if end.is_pull else self.queue(end) for end in ends]
        return self.join(ends)

    def merge(self, way, depth):
        return self.join([way, self.stages(self.source(), depth)])

    def join(self, ways):
        is_pull = all(way.is_pull for way in ways)
        policy = self.rng.choice(["random", "round_robin", "first", "most_full", max]) if is_pull else None
        flow = qs.join(self.label("Join"), [way.flow for way in ways], policy)
        out = Way(flow, is_pull, lambda: [box for way in ways for box in way.offered()])
        for way in ways:
            way.test = out.is_open
        return out

    def match(self, way, depth):
        side = self.stages(self.source(), depth)
        is_keyed = self.rng.random() < 0.4
        if is_keyed:
            side = self.queue(side, capacity=self.rng.choice([None, 3]))
            side.offered = lambda node=side.flow.node: node.items
        return self.pair(way, side if side.is_pull else self.queue(side), is_keyed)

    def pair(self, way, side, is_keyed):
        key = (lambda box: box.sort,) * 2 if is_keyed else None
        change = self.rng.choice([turn, same])
        flow = way.flow.then_match(self.label("Match"), side.flow, turn_main if change is turn else None, key)
        out = Way(flow, way.is_pull)

        def has_partner(box):
            return any(other.sort == box.sort or not is_keyed for other in side.offered())

        way.test = lambda box: flow.node.inside == 0 and has_partner(box) and out.is_open(change(box))
        side.test = lambda box: False
        self.holders.append(Holder(flow.node, None, lambda: [[box] for box in flow.node.items[:1]], out))
        for holder in self.holders:
            if is_keyed and holder.way is way and way.is_pull and holder.node.label.startswith("Queue"):
                holder.ready = lambda node=holder.node: overtakers(node.items, way)
        return out

    def split(self, way, depth):
        label = self.label("Split")
        parts = self.counted(label, lambda box: (turn(box), Box(next(self.numbers), box.sort)))
        flows = way.flow.then_split(label, parts)
        main, side = Way(flows[0], way.is_pull), Way(flows[1])
        # A side item that found its way taken is held unseen, and closes the split.
        handoff = flows[0].node.side
        way.test = lambda box: handoff.link.level.value == 0 and main.is_open(turn(box)) and side.is_open(box)
        if self.rng.random() < 0.3:
            return self.lanes_on([main, side], depth)
        self.sink(self.stages(side, depth))
        return main

    def group(self, way, depth):
        capacity, inner = self.rng.choice([None, 1, 2, 4]), []

        def build(flow):
            inner.append(Way(flow, way.is_pull))
            self.places_left.append(capacity or 99)
            inner.append(self.stages(inner[0], depth))
            self.places_left.pop()
            return inner[1].flow

        flow = way.flow.then_subnetwork(self.label("Group"), build, capacity)
        way.test = lambda box: (capacity is None or flow.node.inside < capacity) and inner[0].is_open(box)
        self.groups.append((flow.node, capacity))
        return inner[1]

    def loop(self, way, depth):
        back = Way(self.network.connection())
        body = self.stages(self.join([way, back]), depth)
        body = self.timed(body, self.rng.choice([None, 1, 2]), least=1)
        again, out = (Way(flow) for flow in body.flow.then_fork(self.label("Again"), shares=[0.3, 0.7]))
        body.test = lambda box: again.is_open(box) and out.is_open(box)
        again.flow.then_connect(back.flow)
        again.test = back.is_open
        return out


def turn(box):
    return replace(box, sort=(box.sort + 1) % 3)


def same(box):
    return box


def turn_main(main, side):
    return turn(main)


def newest(boxes):
    return len(boxes) - 1


def last_lane(box, lanes):
    return lanes[-1]


def overtakers(boxes, way):
    """The first box of each key. Those behind it with the same key wait for it."""
    return [[box for box in boxes if box.sort == sort] for sort in {box.sort for box in boxes}]


def outcome(kind, seed, watch=None):
    model = kind(seed)
    if watch:
        model.sim.trace(watch)
    try:
        return model.sim.run(until=HORIZON).to_dict()
    except qs.DeadlockError as error:
        return {"deadlock": str(error), **model.sim.result().to_dict()}


def print_outcomes(kind, count):
    print(json.dumps({"compiled": qs.compiled, "outcomes": [outcome(kind, seed) for seed in range(count)]}))


if __name__ == "__main__":
    print_outcomes(RandomNetwork, int(sys.argv[1]))
