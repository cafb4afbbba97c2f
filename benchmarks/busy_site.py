"""A site plan on which something changes in every frame, with a crowd of vehicles on it. viewer.py times it."""

import quaysim as qs


class BusySite(qs.Model):
    needs = (qs.TimeModel,)

    def setup(self, services):
        self.clock = services[qs.TimeModel]

    def site_plan(self):
        share = self.clock.now / 600 % 1
        yield qs.QuayMark("Quay", 2000)
        yield qs.FairwayMark("Channel")
        yield qs.ShipMark("in", "Inbound", 300, "inbound", position=share)
        for ship in range(5):
            yield qs.ShipMark(ship, f"Ship {ship}", 350, "alongside", position=400 * ship, progress=share)
            yield from (qs.CraneMark(f"Crane {ship}.{crane}", "Quay", "working", ship=ship) for crane in range(4))
        for block in range(40):
            yield qs.BlockMark(
                f"Block {block}", block + share, 41, at=(100 + block % 10 * 200, 100 + block // 10 * 120)
            )
            yield qs.CraneMark(f"Yard crane {block}", f"Block {block}", "moving", share)


@qs.scenario(until="1d")
def busy_site(sim, vehicles: int = 1000):
    sim.add_model(qs.GraphRoads(qs.Graph.grid(41, 13, 50), distance_unit="m", speed_unit="m/s"))
    fleet = sim.add_model(qs.Fleet("Vehicles", at=[(n % 41, n // 41 % 13) for n in range(vehicles)], speed=5))
    sim.add_model(BusySite())
    anywhere = qs.choice({(x, y): 1 for x in range(41) for y in range(13)})
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", every=0.1).then_queue("Waiting")
    boxes.then_transport("Haul", fleet, origin=anywhere, destination=anywhere).then_sink("Done")
