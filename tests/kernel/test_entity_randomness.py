import numpy as np
import pytest

import quaysim as qs


class Truck(qs.RandomUser):
    pass


class Crane(qs.RandomUser):
    pass


class Taker(qs.RandomUser):
    def __init__(self, take):
        self.take = take

    def take_random(self, provider):
        self.provider, self.random = provider, self.take(provider)


class OtherTaker(Taker):
    pass


def draws(*kinds, **settings):
    sim = qs.Simulator(**settings)
    return [sim.register(kind()).random.random() for kind in kinds]


def test_a_stream_is_named_by_class_and_index():
    first, crane, second = draws(Truck, Crane, Truck)
    assert draws(Crane, Crane, Truck, Truck)[2:] == [first, second]
    assert len({first, crane, second}) == 3


def test_the_seed_and_the_bit_generator_matter():
    assert len({draws(Truck)[0], draws(Truck, seed=1)[0], draws(Truck, generator=np.random.Philox)[0]}) == 3


def test_a_derived_integer_is_reproducible_and_its_own():
    def seeds():
        sim = qs.Simulator()
        return [sim.register(Taker(qs.RandomProvider.seed)).random for _ in range(2)]

    first, second = seeds()
    assert (type(first), first != second, seeds()) == (int, True, [first, second])


@pytest.mark.parametrize(
    ("take", "spans_classes"), [(qs.RandomProvider.shared, False), (qs.RandomProvider.master, True)]
)
def test_shared_generators(take, spans_classes):
    sim = qs.Simulator()
    a, b, other = (sim.register(kind(take)).random for kind in (Taker, Taker, OtherTaker))
    assert (a is b, a is other, "shared" in repr(a)) == (True, spans_classes, True)
    assert a.random() != sim.random("master").random()
    with pytest.raises(qs.ModelError, match="cannot be reset"):
        a.bit_generator.advance(1)


def test_a_second_or_late_request_fails():
    sim = qs.Simulator()
    with pytest.raises(qs.ModelError, match="one source"):
        sim.register(Taker(lambda provider: (provider.seed(), provider.master())))
    with pytest.raises(qs.ModelError, match="one source"):
        sim.register(Taker(lambda provider: None)).provider.private()


def test_a_refused_entity_uses_up_no_stream():
    def draw(refusals):
        sim = qs.Simulator()
        sim.random("first")  # so that the random model is offered the mover before the roads are
        sim.add_model(qs.PlaneRoads())
        for _ in range(refusals):
            with pytest.raises(qs.ModelError, match="outside"):
                sim.register(qs.Mover((-1, 0), 1))
        return sim.register(qs.Mover((1, 0), 1)).random.random()

    assert draw(refusals=2) == draw(refusals=0)
