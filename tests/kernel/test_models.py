import pytest

import quaysim as qs


class Vehicle:
    def __eq__(self, other):
        return isinstance(other, Vehicle)


class Truck(Vehicle):
    pass


class Keeper(qs.Model):
    def __init__(self, accepts=Vehicle):
        self.accepts, self.kept = accepts, []

    def register(self, entity):
        self.kept.append(entity)

    def unregister(self, entity):
        self.kept = [other for other in self.kept if other is not entity]


class Tides:
    pass


class Winds:
    pass


def model(name, provides=(), needs=(), children=(), log=None):
    def setup(self, services):
        self.got = [services[service] for service in needs]
        if log is not None:
            log.append(name)

    members = {"provides": provides, "needs": needs, "setup": setup, "children": lambda _: children}
    return type(name, (qs.Model,), members)()


def simulator(*models):
    sim = qs.Simulator()
    for each in models:
        assert sim.add_model(each) is each
    return sim


def test_providers_are_set_up_first_and_handed_to_those_that_need_them():
    log = []
    pilot = model("Pilot", needs=(Tides, qs.TimeModel, qs.RandomModel), log=log)
    sea, sky = model("Sea", (Tides,), (Winds,), log=log), model("Sky", (Winds,), log=log)
    sim = simulator(pilot, sea, sky)
    sim.run()
    assert log == ["Sky", "Sea", "Pilot"]
    assert pilot.got == [sea, sim.model(qs.TimeModel), sim.model(qs.RandomModel)]


def test_a_service_may_be_another_object_than_its_model():
    tides, sea, pilot = Tides(), model("Sea", (Tides,)), model("Pilot", needs=(Tides,))
    sea.provide = lambda _: tides
    simulator(sea, pilot).run()
    assert pilot.got == [tides]


def test_a_missing_provider_is_named_and_can_still_be_added():
    pilot, sea = model("Pilot", needs=(Tides,)), model("Sea", (Tides,))
    sim = simulator(pilot)
    with pytest.raises(qs.ModelError, match="Pilot needs Tides"):
        sim.run()
    sim.add_model(sea)
    sim.run()
    assert pilot.got == [sea]


def test_a_second_provider_is_refused_along_with_its_whole_family():
    sim, parent = simulator(model("Sea", (Tides,))), model("Coast", children=[model("River", (Tides,))])
    with pytest.raises(qs.ModelError, match="Sea and River both provide Tides"):
        sim.add_model(parent)
    with pytest.raises(qs.ModelError, match="has no Coast"):
        sim.model(type(parent))


def test_a_cycle_of_needs_is_named():
    sim = simulator(model("Sea", (Tides,), (Winds,)), model("Sky", (Winds,), (Tides,)))
    with pytest.raises(qs.ModelError, match=r"Sea needs Sky needs Sea|Sky needs Sea needs Sky"):
        sim.run()


def test_a_model_gets_only_the_services_that_it_has_declared():
    class Pilot(qs.Model):
        def setup(self, services):
            services[qs.TimeModel]

    with pytest.raises(qs.ModelError, match=r"Pilot asks for TimeModel.*needs"):
        simulator(Pilot()).run()


def test_a_simulator_whose_model_failed_to_set_up_does_not_run_half_built():
    class Pilot(qs.Model):
        def setup(self, services):
            raise OSError("no tide table")

    sim = simulator(Pilot())
    for _ in range(2):
        with pytest.raises(OSError, match="no tide table"):
            sim.run()


def test_children_at_any_depth_come_along():
    keeper = Keeper()
    assert simulator(model("Port", children=[model("Quay", children=[keeper])])).model(Keeper) is keeper


def test_a_type_that_fits_several_models_finds_none():
    with pytest.raises(qs.ModelError, match="narrower type"):
        simulator(Keeper(), Keeper()).model(Keeper)


def test_a_wrapper_takes_the_place_of_the_model_inside():
    class Doubling(qs.WrappingModel):
        def register(self, entity):
            super().register(entity)
            super().register(entity)

    keeper, pilot = Keeper(), model("Pilot", needs=(Tides,))
    keeper.provides = (Tides,)
    wrapper = Doubling(keeper)
    sim = simulator(wrapper, pilot)
    sim.register(Truck())
    assert (sim.model(Keeper), pilot.got, len(wrapper.kept)) == (wrapper, [wrapper], 2)


def test_a_wrapped_network_runs_and_reports():
    sim = qs.Simulator()
    sim.add_model(qs.WrappingModel(qs.Network())).arrivals("In", times=[1]).then_sink("Out")
    assert sim.run()["Out"].entered == 1


def test_a_clock_of_ones_own_replaces_the_default_unless_both_are_given():
    assert simulator(qs.TimeModel(time_unit="h")).run("90 min").duration == 1.5
    with pytest.raises(qs.ModelError, match="give no time_unit"):
        qs.Simulator(time_unit="min").add_model(qs.TimeModel(time_unit="h"))


def test_an_entity_goes_to_every_model_whose_type_fits():
    vehicles, trucks, tides = Keeper(Vehicle), Keeper(Truck), Keeper(Tides)
    sim = simulator(vehicles, trucks, tides)
    truck, other = sim.register(Truck()), sim.register(Vehicle())
    assert [len(keeper.kept) for keeper in (vehicles, trucks, tides)] == [2, 1, 0]
    sim.unregister(truck)
    assert (trucks.kept, [id(entity) for entity in vehicles.kept]) == ([], [id(other)])


def test_models_are_offered_to_each_other():
    keeper, network = Keeper(qs.Network), qs.Network()
    simulator(keeper, network).run()
    assert keeper.kept == [network]


def test_entities_come_and_go_during_a_run():
    keeper, truck = Keeper(), Truck()
    sim = simulator(keeper)
    for time, change in enumerate([sim.register, sim.unregister, sim.register]):
        sim.at(time, lambda change=change: change(truck))
    assert [len(keeper.kept) for _ in iter(sim.step, False)] == [1, 0, 1]


@pytest.mark.parametrize("fix", [lambda sim: sim.register(Truck()), lambda sim: sim.run(1), lambda sim: sim.step()])
def test_the_models_are_fixed_by_the_first_entity_or_the_first_move(fix):
    sim = simulator(Keeper())
    fix(sim)
    with pytest.raises(qs.ModelError, match="Network comes too late"):
        sim.add_model(qs.Network())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.register(Tides()), "No model accepts a Tides"),
        (lambda sim: sim.register(Keeper()), "is a model"),
        (lambda sim: sim.unregister(Truck()), "not registered"),
        (lambda sim: sim.add_model(Truck()), "go to register"),
        (lambda sim: sim.add_model(qs.Network), r"Did you mean Network\(\)"),
        (lambda sim: sim.add_model(sim.model(Keeper)), "added already"),
    ],
)
def test_a_refused_call_changes_nothing(call, message):
    keeper = Keeper()
    sim = simulator(keeper)
    with pytest.raises(qs.ModelError, match=message):
        call(sim)
    sim.add_model(qs.TimeModel(time_unit="h"))
    assert (keeper.kept, sim.run().time_unit) == ([], "h")


def test_an_entity_is_registered_only_once():
    keeper = Keeper()
    sim = simulator(keeper)
    truck = sim.register(Truck())
    with pytest.raises(qs.ModelError, match="registered already"):
        sim.register(truck)
    assert len(keeper.kept) == 1


def test_an_entity_that_one_model_refuses_stays_in_none():
    class Barrier(Keeper):
        is_shut = True

        def register(self, entity):
            if self.is_shut:
                raise PermissionError

    keeper, barrier, truck = Keeper(), Barrier(), Truck()
    sim = simulator(keeper, barrier)
    with pytest.raises(PermissionError):
        sim.register(truck)
    assert keeper.kept == []
    barrier.is_shut = False
    sim.register(truck)
    assert keeper.kept == [truck]
