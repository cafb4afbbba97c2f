"""The core of a transport: the steps by which a fleet's vehicle carries an item."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.fleets.engine.choices import Places
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.vehicles import (
    EMPTY,
    LOADED,
    LOADING,
    UNLOADING,
    WAITING_TO_LOAD,
    WAITING_TO_UNLOAD,
    Task,
    VehicleCore,
)
from quaysim.kernel.backlog import zeros
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.network.engine.transport import Carrying, Handling
from quaysim.network.engine.waiting import WaitingRoom
from quaysim.roads.motion.legs import Place


@final
class TransportCore(Carrying):
    """The claim before it lets an item in only when a vehicle is free."""

    def __init__(
        self, label: str, fleet: FleetCore, origin: Places, destination: Places, load: Handling, unload: Handling
    ) -> None:
        super().__init__(fleet.items, label, fleet.most, fleet.transports, load, unload)
        self._fleet: Final = fleet
        self._origin: Final = origin
        self._steps: Final = Steps(self, fleet, destination)
        # By item: since when it has been ready to come in, and the number of its vehicle once it is finished.
        self._ready = vec[i64]()
        self._vehicle_of = vec[i64]()

    def accepts(self, item: i64) -> bool:
        """The item is still in the node before, which is the last chance to see how long it has waited."""
        items = self.items
        if item >= len(self._ready):
            more = zeros(len(items.ticket) - len(self._ready))
            self._ready, self._vehicle_of = extend(self._ready, more), extend(self._vehicle_of, more)
        if item >= 0 and items.ticket[item] == 0:
            self._ready[item] = self.calendar.now
        elif item >= 0:
            is_in_queue = isinstance(self.link_at(items.place[item]), WaitingRoom)  # `finished` is when it gives up
            self._ready[item] = items.since[item] if is_in_queue else max(items.since[item], items.finished[item])
        return True

    def put(self, item: i64) -> None:
        self.begin(item)
        self._fleet.assign(self._steps, item, self._origin.draw(self, item))

    def granted(self, vehicle: i64) -> None:
        self._steps.handle(self._fleet.vehicles[vehicle])

    def waited(self, item: i64) -> i64:
        return self.calendar.now - self._ready[item]

    def deliver(self, vehicle: VehicleCore) -> None:
        self._vehicle_of[vehicle.item] = vehicle.number
        self.fire(vehicle.item)

    def depart(self, item: i64) -> None:
        self._fleet.free(self._fleet.vehicles[self._vehicle_of[item]])
        super().depart(item)


@final
class Steps(Task):
    def __init__(self, transport: TransportCore, fleet: FleetCore, destination: Places) -> None:
        super().__init__(transport)
        self._transport: Final = transport
        self._fleet: Final = fleet
        self._destination: Final = destination

    def begin_job(self, vehicle: VehicleCore, origin: Place) -> None:
        vehicle.waited = self._transport.waited(vehicle.item)
        self._drive(vehicle, origin)

    def step_ended(self, vehicle: VehicleCore) -> None:
        fleet, transport, state = self._fleet, self._transport, vehicle.state
        if state == EMPTY:
            fleet.timesheet.end_drive(vehicle)
            fleet.waits.record(vehicle.waited)
            fleet.pickups.record(transport.waited(vehicle.item))
            self._queue_up(vehicle, WAITING_TO_LOAD, transport.load)
        elif state == LOADING:
            _give_back(vehicle, transport.load)
            fleet.change(vehicle, LOADED)
            self._drive(vehicle, self._destination.draw(transport, vehicle.item))
        elif state == LOADED:
            fleet.timesheet.end_drive(vehicle)
            self._queue_up(vehicle, WAITING_TO_UNLOAD, transport.unload)
        else:
            _give_back(vehicle, transport.unload)
            fleet.end_work(vehicle)
            transport.deliver(vehicle)

    def handle(self, vehicle: VehicleCore) -> None:
        transport, is_loading = self._transport, vehicle.state == WAITING_TO_LOAD
        self._fleet.change(vehicle, LOADING if is_loading else UNLOADING)
        self._fleet.handle_for(
            vehicle, (transport.load if is_loading else transport.unload).times.draw(transport, vehicle.item)
        )

    def _queue_up(self, vehicle: VehicleCore, state: i64, handling: Handling) -> None:
        self._fleet.change(vehicle, state)
        if handling.bay is None:
            self.handle(vehicle)
        else:
            vehicle.stand_in = handling.bay.ask(vehicle.item, vehicle.number)

    def _drive(self, vehicle: VehicleCore, place: Place) -> None:
        self._fleet.timesheet.begin_drive(vehicle)
        try:
            is_there = self._fleet.controller.send(vehicle, place)
        except (ModelError, UnknownNameError) as error:
            verb, item = "fetch" if vehicle.state == EMPTY else "deliver", self._transport.items.value(vehicle.item)
            raise self._transport.failure(f"{vehicle.entity!r} cannot {verb} the item {item!r:.200}. {error}") from None
        if is_there:
            self.step_ended(vehicle)


def _give_back(vehicle: VehicleCore, handling: Handling) -> None:
    if handling.bay is not None:
        handling.bay.give_back(vehicle.stand_in)
