"""The adapter between a network and a fleet: a link that claims a vehicle for an item, and the link that holds it."""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.fleets.engine.choices import Places
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.kernel.calendar import Handler
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import NEXT
from quaysim.network.engine.stores import Keys
from quaysim.network.engine.transport import Carrying, Handling, Hiring
from quaysim.network.engine.waiting import WaitingRoom
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import Claim, Need, ResourceCore
from quaysim.roads.motion.legs import Place


@final
class TransportCore(Carrying):
    """The link before it lets an item in only with a vehicle."""

    def __init__(
        self,
        items: Items,
        label: str,
        fleet: FleetCore,
        sharers: list[Carrying],
        origin: Places,
        destination: Places,
        load: Handling,
        unload: Handling,
    ) -> None:
        super().__init__(items, label, fleet.most_counted, sharers, load, unload)
        self.fleet: Final = fleet
        self.origin: Final = origin
        self.destination: Final = destination
        self.jobs: Final[dict[int, ItemJob]] = {}

    def put(self, item: i64) -> None:
        self.begin(item)
        self.fleet.begin(self.jobs[item])

    def granted(self, vehicle: i64) -> None:
        self.fleet.go_on(cast(ItemJob, self.fleet.vehicles[vehicle].job))

    def depart(self, item: i64) -> None:
        need = self.jobs.pop(item).need
        assert need is not None
        need.claimant().release()
        super().depart(item)
        self.fleet.eased()


@final
class ItemJob(FleetJob):
    def __init__(self, transport: TransportCore, item: object) -> None:
        super().__init__(transport, item)
        self._transport: Final = transport
        # The item's row, once it has come in, and that of its stand-in while it waits for handling or is handled.
        self.row: i64 = NO_ITEM
        self._stand_in: i64 = NO_ITEM

    def find_origin(self) -> Place:
        return self._transport.origin.draw(self._transport, self.item)

    def find_destination(self) -> Place:
        return self._transport.destination.draw(self._transport, self.item)

    def claim_handling(self, is_loading: bool) -> bool:
        bay = self._handling(is_loading).bay
        if bay is not None:
            self._stand_in = bay.ask(self.row, self.vehicle)
        return bay is None

    def handling_time(self, is_loading: bool) -> i64:
        return self._handling(is_loading).times.draw(self._transport, self.row)

    def handled(self, is_loading: bool) -> None:
        bay = self._handling(is_loading).bay
        if bay is not None:
            bay.give_back(self._stand_in)

    def delivered(self) -> None:
        self._transport.fire(self.row)

    def _handling(self, is_loading: bool) -> Handling:
        return self._transport.load if is_loading else self._transport.unload


@final
class VehicleLink(Hiring):
    """Lets an item pass once it has a vehicle. Under an assignment rule, any item of a queue may be the one."""

    def __init__(self, transport: TransportCore) -> None:
        super().__init__(transport.items, transport.label)
        self.transport: Final = transport
        self.priorities: Keys | None = None
        self.sifts = transport.fleet.chooses
        self.claims: Final[dict[int, ItemClaim]] = {}
        # It has refused an item that was not waiting anywhere.
        self.is_owing = False
        # Since when it has lacked vehicles without a break, and when the last item that had waited passed.
        self.short_since: i64 = 0
        self._last_served: i64 = -1

    def accepts(self, item: i64) -> bool:
        claim = self._claim_for(item)
        if claim.is_grantable():
            return True
        if self.items.probe != NOWHERE:
            return False
        if claim.ticket == 0:
            self.is_owing = True
        elif item not in self.claims:
            self._note_shortage()
            self.claims[item] = claim
            claim.enrol()
        return False

    def put(self, item: i64) -> None:
        claim = self._claim_for(item, True)
        self._note_shortage()
        if self.claims.pop(item, None) is not None:
            self._last_served = self.calendar.now
        claim.job.row, self.transport.jobs[item] = item, claim.job
        claim.take()
        self.next.put(item)

    def is_closed(self) -> bool:
        return any(not claim.has_lapsed() for claim in self.claims.values())

    def lacks_vehicles(self, item: i64) -> bool:
        fleet, claim = self.transport.fleet, self.claims.get(item)
        return fleet.used >= fleet.largest and (claim is None or claim.need.credit == 0)

    def survey(self) -> None:
        super().survey()
        self.picky = self.heeds = True
        self.asks_early = self.priorities is not None

    def _note_shortage(self) -> None:
        if not self.claims and self._last_served != self.calendar.now:
            self.short_since = self.calendar.now

    def _claim_for(self, item: i64, is_leaving: bool = False) -> "ItemClaim":
        claim = self.claims.get(item)
        if claim is not None and not (is_leaving and self.items.ticket[item] == 0) and claim.has_lapsed():
            claim.withdraw()
            claim = None
        if claim is None:
            claim = ItemClaim(self, item)
        if self.priorities is not None:
            claim.need.priority = self.priorities.answer(item, is_leaving)
        return claim


@final
class ItemClaim(Claim):
    def __init__(self, link: VehicleLink, item: i64) -> None:
        items, transport = link.items, link.transport
        need = Need(transport.fleet, UNIT)
        super().__init__(link.calendar, need)
        self.need: Final = need
        self.job: Final = ItemJob(transport, items.value(item))
        self.ticket: Final = items.ticket[item]
        self._link: Final = link
        self._item: Final = item
        need.wish, need.ticket, self.since = self.job, self.ticket or link.calendar.new_ticket(), link.calendar.now
        place = link.link_at(items.place[item]) if items.place[item] != NOWHERE else link
        if isinstance(place, TransportCore) and place.fleet is transport.fleet and item in place.jobs:
            need.credit = UNIT
        if self.ticket != 0:
            is_in_queue = isinstance(place, WaitingRoom)
            self.since = items.since[item] if is_in_queue else max(items.since[item], items.finished[item])

    def subject(self) -> object:
        return self.job.item

    def has_lapsed(self) -> bool:
        return self._link.items.ticket[self._item] != self.ticket

    def is_ready(self, resource: ResourceCore) -> bool:
        return not self.has_lapsed()

    def is_holder(self) -> bool:
        return self.need.credit > 0

    def holds(self, resource: ResourceCore) -> bool:
        return self.need.credit > 0

    def waited_for(self, resource: ResourceCore) -> i64:
        return self.calendar.now - max(self.since, self._link.short_since)

    def proceed(self) -> None:
        link = self._link
        if self.has_lapsed():
            self.withdraw()
        elif link.sifts:
            if link.offer(self._item, True) != NO_ITEM:
                link.prev.opened()
        else:
            link.opened()
            if self.is_waiting() and link.offer(NEXT, False) == NO_ITEM:
                self.withdraw()

    def withdraw(self) -> None:
        del self._link.claims[self._item]
        self.release()


@final
class Reopener(Handler):
    """Has the links of a fleet try again that have refused an item which left no claim."""

    def __init__(self) -> None:
        super().__init__()
        self.links: Final[list[VehicleLink]] = []

    def catch_up(self) -> None:
        for link in self.links:
            if link.is_owing and link.transport.fleet.room() > 0:
                link.is_owing = False
                link.opened()
