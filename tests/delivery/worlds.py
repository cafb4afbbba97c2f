"""Small worlds in the units of the worked examples: m, m/s and ms, with ticks of 1000 ms."""

import quaysim as qs

UNITS = {"distance_unit": "m", "speed_unit": "m/s"}


class World:
    def __init__(self, roads=None, tick=1000, **options):
        self.sim = qs.Simulator(time_unit="ms", tick=tick)
        self.roads = self.sim.add_model(roads or qs.PlaneRoads(100, 100, **UNITS))
        self.delivery = self.sim.add_model(qs.PickupDelivery(**options))
        self.add, self.run = self.sim.register, self.sim.run
        self.events = []
        self.delivery.events.subscribe(self.events.append)

    def times(self, *kinds):
        return [event.time for event in self.events if isinstance(event, kinds)]

    def parcel(self, at=(0, 0), to=(0, 0), **terms):
        return self.add(qs.Parcel(at, to, **terms))

    def carried(self, vehicle, to=(0, 0), **terms):
        parcel = self.parcel(vehicle.position, to, **terms)
        self.delivery.pick_up(vehicle, parcel)
        return parcel

    def measures(self, label):
        return {name: measure.value for name, measure in self.sim.result()[label].measures.items()}


class Scripted(qs.Vehicle):
    """Calls `steps[time](lapse)` at that time, and notes what is left of each tick that it is given."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.steps, self.left = {}, []

    def tick(self, lapse):
        self.left.append(lapse.left)
        for time, step in self.steps.items():
            if lapse.now <= time < lapse.end:
                lapse.consume(time - lapse.now)
                step(lapse)


SOLVERS = {"random": {}, "insertion": {}, "improve": {"iterations": 30}, "pyvrp": {"iterations": 30}}


class Yard:
    """Vans at a depot at (0, 0). It keeps each snapshot that a user's solver gets."""

    def __init__(self, solver=qs.cheapest_insertion, vans=({},), roads=None, seed=0, **options):
        def spy(snapshot):
            self.snapshots.append(snapshot)
            return solver(snapshot)

        self.snapshots = []
        self.sim = qs.Simulator(seed=seed)
        self.sim.add_model(roads or qs.PlaneRoads(100, 100, **UNITS))
        self.delivery = self.sim.add_model(qs.PickupDelivery("tardy_allowed"))
        self.sim.add_model(qs.Dispatcher(solver if isinstance(solver, str) else spy, **options))
        self.sim.register(qs.Depot(at=(0, 0)))
        self.vans = [self.sim.register(qs.RouteVehicle(**{"speed": 1, **van})) for van in vans]

    def parcel(self, at, to, **terms):
        return self.sim.register(qs.Parcel(at, to, **terms))

    def parcel_at(self, time, *places, **terms):
        self.sim.at(time, lambda: self.parcel(*places, **terms))

    def snapshot(self, until=1):
        self.sim.run(until=until)
        return self.snapshots[-1]

    def measure(self, label, name):
        return self.sim.result()[label].measures[name].value
