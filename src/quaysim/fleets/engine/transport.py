"""The adapter between a network and a fleet: the link that holds an item while a vehicle has its job."""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.fleets.engine.choices import Places
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.jobs.transport import Carrying, Handling
from quaysim.network.engine.regions.item_claims import ItemClaim, Work
from quaysim.resources.engine.claims import Claim
from quaysim.resources.engine.operations import Operator
from quaysim.roads.motion.legs import Place


@final
class TransportCore(Carrying):
    """The admission before it lets an item in only with a vehicle."""

    def __init__(
        self,
        items: Items,
        label: str,
        fleet: FleetCore,
        origin: Places,
        destination: Places,
        load: Handling,
        unload: Handling,
    ) -> None:
        super().__init__(items, label, fleet, load, unload)
        self.fleet: Final = fleet
        self.origin: Final = origin
        self.destination: Final = destination

    def job_for(self, item: object) -> "ItemJob":
        """What an item's claim on the fleet wishes."""
        return ItemJob(self, item)

    def put(self, item: i64) -> None:
        self.begin(item)
        need = cast(ItemClaim, self.items.values[self.items.token[item]]).first
        assert need is not None
        job = cast(ItemJob, need.wish)
        job.row = item
        self.fleet.begin(job)


@final
class ItemJob(FleetJob):
    def __init__(self, transport: TransportCore, item: object) -> None:
        super().__init__(transport, item)
        self.transport: Final = transport
        # The item's row, once it has come in.
        self.row: i64 = NO_ITEM
        self._work: HandlingWork | None = None

    def find_origin(self) -> Place:
        return self.transport.origin.draw(self.transport, self.item)

    def find_destination(self) -> Place:
        self.transport.items.at_hand = self.row
        return self.transport.destination.draw(self.transport, self.item)

    def claim_handling(self, is_loading: bool) -> bool:
        admission = self._handling(is_loading).admission
        if admission is None:
            return True
        work = self._work = HandlingWork(self)
        admission.lend(self.row, work)
        if not work.has_loan():
            self.transport.awaited[work] = None
        return work.has_loan()

    def handling_claim(self) -> Claim | None:
        return None if self._work is None else self._work.loan

    def operator(self, is_loading: bool) -> Operator | None:
        return self._handling(is_loading).operator

    def handling_time(self, is_loading: bool) -> i64:
        return self._handling(is_loading).times.draw(self.transport, self.row)

    def handled(self, is_loading: bool) -> None:
        admission, work = self._handling(is_loading).admission, self._work
        if admission is not None and work is not None and work.loan is not None:
            admission.give_back(work.loan, False)
            self._work = None

    def delivered(self) -> None:
        self.transport.fire(self.row)

    def _handling(self, is_loading: bool) -> Handling:
        return self.transport.load if is_loading else self.transport.unload


@final
class HandlingWork(Work):
    """The loading or unloading of one item, which stops while what it has claimed is down."""

    def __init__(self, job: ItemJob) -> None:
        super().__init__(job.transport.calendar, None)
        self._job: Final = job

    def advance(self) -> None:
        transport, has_loan = self._job.transport, self.has_loan()
        if self in transport.awaited:
            del transport.awaited[self]
            transport.fleet.go_on(self._job)
        elif self.loan is not None:
            transport.fleet.vehicles[self._job.vehicle].set_unequipped(not has_loan)
            self.loan.set_working(has_loan)
