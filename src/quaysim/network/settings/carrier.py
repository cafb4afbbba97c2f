"""What a network needs of whatever moves its items through space. It passes places on without looking into them."""

from typing import Any

from quaysim.network.base.context import BuildContext, Carrier
from quaysim.network.engine.jobs.transport import Handling
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.worker import Worker
from quaysim.resources.demands import Lender
from quaysim.stats.traits import Trait

ADD_ROADS = "Add a road model to the simulator, as in sim.add_model(qs.GraphRoads(graph))."


class Vehicles(Lender):
    """A fleet, as the network sees it."""

    _kind = "fleet"
    _traits = Trait.MOVES | Trait.SHARED
    _size: Any
    _assign: Any

    def _transport(
        self, context: BuildContext, path: str, origin: Any, destination: Any, load: Handling, unload: Handling
    ) -> tuple[Admission, Worker]:
        """The link that claims a vehicle for each item, and the core for the items that have one."""
        raise NotImplementedError


class CarrierUser:
    """A model that is given the simulator's carrier, if there are roads."""

    _carrier: Any = None

    def _use_carrier(self, carrier: Carrier) -> None:
        self._carrier = carrier
