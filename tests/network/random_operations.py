"""Random networks that also have shifts, breakdowns, gates, pools, impatient items, batches and carriers."""

import sys
from functools import partial

import quaysim as qs
from network.random_networks import Box, Holder, RandomNetwork, Way, print_outcomes


class RandomOperations(RandomNetwork):
    def prepare(self):
        self.pools = {}
        for _ in range(self.rng.randint(1, 2)):
            size, size_now, _ = self.varying([0, 2, 3, 4], always=3)
            overtake = self.rng.random() < 0.4
            self.pools[self.network.add(qs.Pool(self.label("Pool"), size, overtake=overtake))] = size_now, overtake
        # For each claim, its node and what it takes of each pool.
        self.claims, self.around = [], []
        self.ignores_pools = self.trusts_order = False

    def simple_stages(self):
        more = [self.station, self.station, self.claiming, self.claiming, self.gate, self.impatient, self.room]
        return super().simple_stages()[:5] + more

    def nested_stages(self):
        return [*super().nested_stages(), self.region, self.region, self.batch, self.ferry, self.each, self.leaving]

    def varying(self, values, always=None):
        """A constant, a schedule or a level; how to read it now; and the most that it can be."""
        cycle = [self.rng.choice(values) for _ in range(3)]
        cycle[self.rng.randrange(3)] = always or max(values)
        step, kind = self.rng.choice([2, 3, 7]), self.rng.choice(["constant", "schedule", "level"])
        if kind == "constant" and always:
            return always, lambda: always, always
        if kind == "schedule":
            schedule = qs.steps({step * turn: value for turn, value in enumerate(cycle)}, repeat=3 * step)
            return schedule, lambda: cycle[int(self.sim.now // step) % 3], max(cycle)
        level = qs.Level(self.label("Level"), cycle[0])
        for turn in range(1, 30):
            self.sim.at(turn * step, partial(level.set, cycle[turn % 3]))
        return level, lambda: level.value, max(cycle)

    def needs(self):
        """With what the regions around hold, it is at most the 3 units that every pool has at times."""
        pools = self.rng.sample(list(self.pools), self.rng.randint(1, len(self.pools)))
        amounts = {pool: self.rng.choice([1, 1, 2, lambda box: box.sort / 2 + 0.5]) for pool in pools}
        held = {pool: sum(largest(outer.get(pool, 0)) for outer in self.around) for pool in pools}
        return {pool: amount for pool, amount in amounts.items() if held[pool] + largest(amount) <= 3}

    def fits(self, needs, box):
        if self.ignores_pools:
            return True
        if not (self.trusts_order or all(self.pools[pool][1] for pool in needs)):
            return False
        # Two claims on the way to one node would both count.
        margin = {pool: sum(pool in other for _, other in self.claims) > 1 and self.has_regions for pool in needs}
        wanted = {pool: amount(box) if callable(amount) else amount for pool, amount in needs.items()}
        return all(pool.in_use + wanted[pool] <= self.pools[pool][0]() and not margin[pool] for pool in needs)

    has_regions = False

    def claiming(self, way):
        needs = self.needs()
        is_ranked = bool(needs) and way.flow._output.node._kind in ("arrivals", "service", "delay")
        priority = self.rng.choice([None, sort_of]) if is_ranked else None
        out = self.timed(way, self.rng.choice([None, 1, 2]), needs=needs, priority=priority)
        has_room = way.test
        way.test = lambda box: has_room(box) and self.fits(needs, box)
        self.claims.append((out.flow.node, needs))
        return out

    def station(self, way):
        servers, servers_now, most = self.varying([0, 1, 2], always=self.rng.choice([1, 3]))
        options = {"on_shift_end": self.rng.choice(["finish", "resume", "restart"])}
        if self.rng.random() < 0.5:
            every, repair = qs.uniform_int(1, 6), qs.uniform_int(0, 3)
            options["breakdowns"] = qs.Breakdowns(every=every, repair=repair, by=self.rng.choice(["busy", "clock"]))
        if self.rng.random() < 0.4 and way.flow._output.node._kind in ("arrivals", "service", "delay"):
            options |= {"priority": lambda box: box.sort, "preempt": self.rng.choice([True, "restart"])}
        flow = way.flow.then_service(self.label("Station"), qs.uniform_int(0, 4), servers, **options)
        node = flow.node

        def ready():
            core = node._wiring.core
            finished = [core.items.value(row) for row in core.blocked.listed()]
            return [[box] for box in (finished if core.side_by_side else finished[:1])]

        def down():
            return node._wiring.core.servers.down.value if "breakdowns" in options else 0

        way.test = lambda box: node.inside + down() < servers_now()
        out = Way(flow, False, lambda: [boxes[0] for boxes in ready()])
        self.holders.append(Holder(node, None if "preempt" in options else most, ready, out))
        return out

    def waiting_in(self, way, flow, capacity_now=lambda: 99, passes=lambda box: True, overtakes=False):
        node = flow.node

        def ready():
            core = node._wiring.core
            boxes = [core.items.value(row) for row in core.store.listed()]
            return [[box] for box in (boxes if overtakes else boxes[:1]) if passes(box)]

        way.test = lambda box: node._wiring.core.level.value < capacity_now()
        out = Way(flow, True, lambda: [boxes[0] for boxes in ready()[:1]])
        self.holders.append(Holder(node, None, ready, out))
        return out

    def gate(self, way):
        state, state_now, _ = self.varying([0, 1])
        if self.rng.random() < 0.5:
            return self.waiting_in(way, way.flow.then_gate(self.label("Gate"), state), passes=lambda box: state_now())
        flow = way.flow.then_gate(self.label("Gate"), state, lambda box, value: box.sort % 2 == value)
        return self.waiting_in(way, flow, passes=lambda box: box.sort % 2 == state_now(), overtakes=True)

    def impatient(self, way):
        options = self.rng.choice([{"patience": qs.uniform_int(0, 5)}, {"balk": 1}, {"patience": 3, "balk": 2}])
        return self.waiting_in(way, way.flow.then_queue(self.label("Impatient"), **options))

    def leaving(self, way, depth):
        out = self.impatient(way)
        leavers = self.stages(Way(out.flow.leavers(), True), depth)
        if self.rng.random() < 0.5:
            return self.join([out, leavers])
        self.sink(leavers)
        return out

    def room(self, way):
        capacity, capacity_now, _ = self.varying([0, 1, 3])
        return self.waiting_in(way, way.flow.then_queue(self.label("Room"), capacity), capacity_now)

    def region(self, way, depth, body=None):
        self.has_regions = True
        needs, inner = self.needs() if self.rng.random() < 0.7 else {}, []
        capacity, capacity_now, _ = self.varying([0, 1, 3], always=2)

        def build(flow):
            inner.append(Way(flow, way.is_pull))
            self.places_left.append(0)
            self.around.append(needs)
            inner.append((body or self.stages)(inner[0], depth))
            self.around.pop()
            self.places_left.pop()
            return inner[1].flow

        flow = way.flow.then_subnetwork(self.label("Region"), build, capacity, needs=needs)
        way.test = lambda box: flow.node.inside < capacity_now() and self.fits(needs, box) and inner[0].is_open(box)
        self.claims.append((flow.node, needs))
        return inner[1]

    def batch(self, way, depth):
        size = self.rng.randint(1, 3)
        flow = way.flow.then_batch(
            self.label("Batch"),
            size,
            self.rng.choice([0, 2] + [None] * (not self.places_left)),
            self.rng.choice([None, sort_of]),
        )
        way.test = lambda box: flow.node.inside == 0
        batches = Way(flow.then_map(self.label("Name"), lambda boxes: Box(next(self.numbers), boxes[0].sort)))
        out = self.timed(self.queue(batches, capacity=1, initial=0), 1)

        def unbatch(way, depth):
            members = way.flow.then_unbatch()
            way.test = lambda box: members.node.inside == 0
            return self.stages(Way(members, True), depth)

        return self.rng.choice([out, None, None]) or self.rng.choice([unbatch, partial(self.region, body=unbatch)])(
            out, depth
        )

    def ferry(self, way, depth):
        cars = self.queue(self.stages(self.source(), depth), capacity=self.rng.choice([None, 2]))
        size, until = self.rng.choice([1, lambda box: box.sort]), self.rng.choice([None, 2, float("inf")])
        key = self.rng.choice([None, (sort_of, sort_of)])
        flow = way.flow.then_load(self.label("Load"), cars.flow, room=3, size=size, until=until, key=key)
        way.test = lambda box: flow.node.inside == 0
        cars.test = lambda box: (
            flow.node._wiring.core.is_collecting and (not key or box.sort == flow.node.items[0].sort)
        )
        out = self.stages(Way(flow), depth)
        if self.rng.random() < 0.3:
            return out
        carriers, loads = out.flow.then_unload(self.label("Unload"))
        out.test = lambda box: carriers.node.inside == 0
        self.sink(self.stages(Way(loads, True), depth))
        return Way(carriers)

    def each(self, way, depth):
        inner, keep = [], self.rng.random() < 0.5

        def build(flow):
            self.places_left.append(0)
            inner.append(self.stages(Way(flow, True), depth))
            self.places_left.pop()
            return inner[0].flow

        made = way.flow.then_each(
            self.label("Each"), lambda box: [self.new_box() for _ in range(box.sort)], build, keep
        )
        way.test = lambda box: True
        if keep:
            self.sink(self.stages(inner[0], depth))
        else:
            inner[0].test = lambda box: True
        return Way(made[0] if keep else made)

    def decide_what_is_open(self):
        """Order of asking can hold an item back only if another waits for nothing but units."""

        def open_ways():
            return [all(map(holder.way.is_open, boxes)) for holder in self.holders for boxes in holder.ready()]

        self.ignores_pools, self.trusts_order = True, True
        regardless = open_ways()
        self.ignores_pools = False
        # Boxes that this description cannot see may be waiting too.
        is_all_seen = not any(node._kind in ("each", "unload", "unbatch", "batch", "load") for node in self.nodes())
        self.trusts_order = is_all_seen and regardless == open_ways() and not self.has_hidden_waiters()

    def has_hidden_waiters(self):
        return any(len(node.outputs) > 1 and node._kind in ("queue", "split") for node in self.nodes())

    def nodes(self):
        return self.network.nodes.values()


def sort_of(box):
    return box.sort


def largest(amount):
    return 1.5 if callable(amount) else amount


if __name__ == "__main__":
    print_outcomes(RandomOperations, int(sys.argv[1]))
