"""A lapse that is made by hand gives a mover no time beyond its tick. Units are m, m/s and s."""

import pytest

import quaysim as qs

GOAL = (100, 0)


def world(steer=None):
    sim = qs.Simulator()
    roads = sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))
    sim.add_model(qs.PickupDelivery())

    class Van(qs.Vehicle):
        def tick(self, lapse):
            if steer is not None:
                steer(self, lapse)

    return sim, roads, sim.register(Van(speed=1))


@pytest.mark.parametrize("span", [(0, 50), (0, 1), (3, 4)])
def test_one_that_is_not_within_the_tick_is_refused(span):
    sim, _, van = world(lambda van, lapse: lapse.start == 2 and van.roads.move_to(van, GOAL, qs.TimeLapse(*span)))
    with pytest.raises(qs.RunError, match="not part of a tick"):
        sim.run(until=5)
    assert van.position.x == 0


def test_between_ticks_it_can_neither_move_nor_serve():
    sim, roads, van = world()
    parcel = sim.register(qs.Parcel((0, 0), GOAL, pickup_duration=20))
    sim.run(until=2)
    for spend in (
        lambda lapse: roads.move_to(van, GOAL, lapse),
        lambda lapse: roads.follow_path(van, [GOAL], lapse),
        lambda lapse: van.delivery.pick_up(van, parcel, lapse),
    ):
        with pytest.raises(qs.RunError, match="not part of a tick"):
            spend(qs.TimeLapse(2, 50))
    assert (van.position.x, parcel.state) == (0, "available")


@pytest.mark.parametrize("order", ["own own", "own given", "given own", "half given half given"])
def test_a_tick_cannot_be_driven_twice(order):
    def steer(van, lapse):
        for kind in order.split():
            own = qs.TimeLapse(lapse.start, lapse.start + (0.5 if kind == "half" else 1))
            van.roads.move_to(van, GOAL, lapse if kind == "given" else own)

    sim, _, van = world(steer)
    sim.run(until=9.5)
    assert van.position.x == pytest.approx(10)
