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
        self, label: str, crew: FleetCore, origin: Places, destination: Places, load: Handling, unload: Handling
    ) -> None:
        super().__init__(crew.items, label, crew.most, crew.transports, load, unload)
        self._crew: Final = crew
        self._origin: Final = origin
        self._steps: Final = Steps(self, crew, destination)
        # By item: since when it has been ready to come in, and the number of its vehicle once it is finished.
        self._ready = vec[i64]()
        self._rig_of = vec[i64]()

    def accepts(self, item: i64) -> bool:
        """The item is still in the node before, which is the last chance to see how long it has waited."""
        items = self.items
        if item >= len(self._ready):
            more = zeros(len(items.ticket) - len(self._ready))
            self._ready, self._rig_of = extend(self._ready, more), extend(self._rig_of, more)
        if item >= 0 and items.ticket[item] == 0:
            self._ready[item] = self.calendar.now
        elif item >= 0:
            is_in_queue = isinstance(self.link_at(items.place[item]), WaitingRoom)  # `finished` is when it gives up
            self._ready[item] = items.since[item] if is_in_queue else max(items.since[item], items.finished[item])
        return True

    def put(self, item: i64) -> None:
        self.begin(item)
        self._crew.assign(self._steps, item, self._origin.draw(self, item))

    def granted(self, vehicle: i64) -> None:
        self._steps.handle(self._crew.rigs[vehicle])

    def waited(self, item: i64) -> i64:
        return self.calendar.now - self._ready[item]

    def deliver(self, rig: VehicleCore) -> None:
        self._rig_of[rig.item] = rig.number
        self.fire(rig.item)

    def depart(self, item: i64) -> None:
        self._crew.free(self._crew.rigs[self._rig_of[item]])
        super().depart(item)


@final
class Steps(Task):
    def __init__(self, carriage: TransportCore, crew: FleetCore, destination: Places) -> None:
        super().__init__(carriage)
        self._carriage: Final = carriage
        self._crew: Final = crew
        self._destination: Final = destination

    def begin_job(self, rig: VehicleCore, origin: Place) -> None:
        rig.waited = self._carriage.waited(rig.item)
        self._drive(rig, origin)

    def step_ended(self, rig: VehicleCore) -> None:
        crew, carriage, state = self._crew, self._carriage, rig.state
        if state == EMPTY:
            crew.timesheet.end_drive(rig)
            crew.waits.record(rig.waited)
            crew.pickups.record(carriage.waited(rig.item))
            self._queue_up(rig, WAITING_TO_LOAD, carriage.load)
        elif state == LOADING:
            _give_back(rig, carriage.load)
            crew.change(rig, LOADED)
            self._drive(rig, self._destination.draw(carriage, rig.item))
        elif state == LOADED:
            crew.timesheet.end_drive(rig)
            self._queue_up(rig, WAITING_TO_UNLOAD, carriage.unload)
        else:
            _give_back(rig, carriage.unload)
            crew.end_work(rig)
            carriage.deliver(rig)

    def handle(self, rig: VehicleCore) -> None:
        carriage, is_loading = self._carriage, rig.state == WAITING_TO_LOAD
        self._crew.change(rig, LOADING if is_loading else UNLOADING)
        self._crew.handle_for(rig, (carriage.load if is_loading else carriage.unload).times.draw(carriage, rig.item))

    def _queue_up(self, rig: VehicleCore, state: i64, handling: Handling) -> None:
        self._crew.change(rig, state)
        if handling.bay is None:
            self.handle(rig)
        else:
            rig.stand_in = handling.bay.ask(rig.item, rig.number)

    def _drive(self, rig: VehicleCore, place: Place) -> None:
        self._crew.timesheet.begin_drive(rig)
        try:
            is_there = self._crew.pilot.send(rig, place)
        except (ModelError, UnknownNameError) as error:
            verb, item = "fetch" if rig.state == EMPTY else "deliver", self._carriage.items.value(rig.item)
            raise self._carriage.failure(f"{rig.entity!r} cannot {verb} the item {item!r:.200}. {error}") from None
        if is_there:
            self.step_ended(rig)


def _give_back(rig: VehicleCore, handling: Handling) -> None:
    if handling.bay is not None:
        handling.bay.give_back(rig.stand_in)
