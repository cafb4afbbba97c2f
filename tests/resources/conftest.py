import pytest

from network.building import Yard


@pytest.fixture
def yard():
    return Yard()
