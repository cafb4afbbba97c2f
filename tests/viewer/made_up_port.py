"""A model that only says what it looks like. Everything in it is a plain function of the time, in hours."""

import math

import quaysim as qs


class MadeUpPort(qs.Model):
    needs = (qs.TimeModel,)

    def __init__(self, name="Aurora"):
        self.name = name

    def setup(self, services):
        self.clock = services[qs.TimeModel]

    def site_plan(self):
        now = self.clock.now
        yield qs.QuayMark("Quay", 1200, {0: 12, 300: 17})
        yield qs.FairwayMark("Channel")
        yield qs.ShipMark(1, self.name, 366, "alongside", "Quay", 330, details=qs.Details(facts={"draught": "15.5 m"}))
        yield qs.ShipMark(1, progress=min(now / 20, 1))
        yield qs.ShipMark(2, "Baltic Tern", 170, "alongside", "Quay", 40, 0.8)
        yield qs.ShipMark(3, "Corunna", 294, "alongside", "Quay", 800)
        yield qs.ShipMark(3, place="inbound", path="Channel", position=now / 10 % 1)
        for number, (name, length) in enumerate([("Dunlin", 400), ("Eider", 140), ("Fulmar", 220), ("Gannet", 300)]):
            yield qs.ShipMark(name, name, length, "anchor", details=qs.Details(waits_for="a berth", since=number / 2))
        states = [("working", 2), ("working", 1), ("waiting", 1), ("working", 1), ("moving", None), ("idle", None)]
        for number, (state, ship) in enumerate(states, start=1):
            yield qs.CraneMark(f"Crane {number}", "Quay", state, ship=ship)
        for number in range(1, 13):
            yield qs.BlockMark(f"Block {number}", number * 37 % 100 * 8, 800, bays=27)
            yield qs.CraneMark(f"RTG {number}", f"Block {number}", "working" if number % 3 else "idle", number % 5 / 5)
        yield qs.StockpileMark("Coal", 42_000, 100_000, "t")
        yield qs.ChargerMark("Chargers", 4, 3)
        curve = [(now + step, 2 * math.cos(math.tau * (now + step) / 12.42)) for step in range(25)]
        yield qs.TideMark("Tide", curve[0][1], curve, (10.35, 12.99))


@qs.scenario(time_unit="h", until=10)
def port(sim, name: str = "Aurora"):
    sim.add_model(MadeUpPort(name))
    sim.add_model(qs.Network()).arrivals("Ships", every=2).then_queue("Anchorage").then_service("Quay", 3).then_sink(
        "Gone"
    )
    sim.draw(qs.SiteArea("Workshop", [(1000, -330), (1190, -260)], "building"))


def jam(sim):
    """Two trucks drive from the gate to the yard. The first stays there until 1,000 s, so the second must wait."""
    graph = qs.Graph()
    for metre, name in enumerate(["Gate", "Bend", "Yard"]):
        graph.add_node(name, 100 * metre, 0)
    graph.add_path(["Gate", "Bend", "Yard"])
    sim.add_model(qs.CollisionGraphRoads(graph, distance_unit="m", speed_unit="m/s"))
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", times=[0, 30])
    trucks = trucks.then_drive("In", origin="Gate", destination="Yard", speed=5)
    trucks.then_service("Unload", 1, servers=qs.steps({0: 0, 1000: 1})).then_sink("Gone")
    sim.draw(qs.SiteArea("Gatehouse", [(-20, 10), (20, 30)], "building"))
