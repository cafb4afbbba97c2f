"""What a network knows of a transport: its items, and those that wait on their vehicles for a crane or the like."""

from typing import Final, final

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.items import Items
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.item_claims import Work
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.operations import Operator
from quaysim.resources.engine.pools import PoolCore


@final
class Handling:
    """Loading or unloading: how long it takes, and what makes its claims if it needs resources."""

    def __init__(self, times: Times, admission: Admission | None, operator: Operator | None) -> None:
        self.times: Final = times
        self.admission: Final = admission
        # If there is one, its operations take the place of the times.
        self.operator: Final = operator


class Carrying(Worker):
    """The base of a transport's core. Each item's innermost token is for its vehicle."""

    def __init__(self, items: Items, label: str, vehicles: PoolCore, load: Handling, unload: Handling) -> None:
        super().__init__(items, label, UNLIMITED, True)
        self.most = vehicles.largest // UNIT
        self.vehicles: Final = vehicles
        self.load: Final = load
        self.unload: Final = unload
        # The handling that waits for its resources, in the order in which it began to.
        self.awaited: Final[dict[Work, None]] = {}
