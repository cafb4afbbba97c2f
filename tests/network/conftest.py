import pytest

import quaysim as qs
from network.building import Yard


@pytest.fixture
def yard():
    return Yard()


@pytest.fixture
def sim():
    return qs.Simulator()


@pytest.fixture
def network(sim):
    return sim.add_model(qs.Network())
