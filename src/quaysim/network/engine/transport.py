"""Where an item that is on a vehicle waits for the pools that its loading or unloading needs, such as a crane.

The item stays in its transport. A stand-in for it passes a short chain of its own: a `Bay`, a claim and a `Hoist`.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.claim import Claim
from quaysim.network.engine.delay import Times
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, ORIGIN_BITS, Items
from quaysim.network.engine.sieve import Sieve
from quaysim.network.engine.worker import Worker


@final
class Handling:
    """Loading or unloading: how long it takes, and where vehicles wait for it if it needs pools."""

    def __init__(self, times: Times, bay: "Bay | None") -> None:
        self.times: Final = times
        self.bay: Final = bay


class Carrying(Worker):
    """The base of a transport's core."""

    def __init__(
        self, items: Items, label: str, vehicles: i64, sharers: "list[Carrying]", load: Handling, unload: Handling
    ) -> None:
        super().__init__(items, label, UNLIMITED, True)
        self.most = vehicles
        # All transports of its fleet.
        self.sharers: Final = sharers
        sharers.append(self)
        self.load: Final = load
        self.unload: Final = unload
        self.bays: Final[list[Bay]] = [bay for bay in [load.bay, unload.bay] if bay is not None]
        for bay in self.bays:
            bay.hoist.transport = self

    def is_stalled(self) -> bool:
        """Whether some vehicles are in its bays, and none of the fleet is free, driving or being handled."""
        standing: i64 = 0
        for sharer in self.sharers:
            standing += sharer.in_bays() + len(sharer.blocked.listed())
        return self.in_bays() > 0 and standing >= self.most

    def in_bays(self) -> i64:
        waiting: i64 = 0
        for bay in self.bays:
            waiting += bay.level.value
        return waiting

    def granted(self, vehicle: i64) -> None:
        """The vehicle with this number has what it was waiting for."""
        raise NotImplementedError


class Hiring(Sieve):
    """The base of the link before a transport."""

    def lacks_vehicles(self, item: i64) -> bool:
        """Whether the item has to wait for one of the fleet's vehicles to be given back."""
        raise NotImplementedError


@final
class Bay(Worker):
    def __init__(self, claim: Claim) -> None:
        super().__init__(claim.items, claim.label, UNLIMITED, True)
        # No newcomer frees those that wait here.
        self.most = 0
        self.claim: Final = claim
        self.hoist: Final = Hoist(claim.items, claim.label)
        self.connect(claim)
        claim.connect(self.hoist)

    def ask(self, item: i64, vehicle: i64) -> i64:
        """Returns the stand-in, which holds all that the item holds."""
        items = self.items
        stand_in = items.create(self.address, vehicle)
        items.set_value(stand_in, items.value(item))
        items.claim[stand_in] = items.claim[item]
        self.begin(stand_in)
        self.finish_after(0, stand_in)
        return stand_in

    def give_back(self, stand_in: i64) -> None:
        self.hoist.depart(stand_in)
        self.claim.reclaim(stand_in, False)
        self.items.claim[stand_in] = NO_ITEM
        self.items.retire(stand_in)


@final
class Hoist(Holder):
    """Holds the stand-ins of the items that are being handled."""

    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label, UNLIMITED)
        self.transport: Carrying | None = None

    def put(self, item: i64) -> None:
        assert self.transport is not None
        self.admit(item)
        self.transport.granted(self.items.identity[item] >> ORIGIN_BITS)
