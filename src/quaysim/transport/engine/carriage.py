"""The core of a transport: the steps by which a fleet's vehicle carries an item."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import zeros
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.network.engine.delay import Times
from quaysim.network.engine.holder import UNLIMITED
from quaysim.network.engine.worker import Worker
from quaysim.roads.engine.legs import Place
from quaysim.transport.engine.choices import Places
from quaysim.transport.engine.crew import Crew
from quaysim.transport.engine.rigs import EMPTY, LOADED, LOADING, UNLOADING, Rig, Task


@final
class Carriage(Worker):
    """The claim before it lets an item in only when a vehicle is free."""

    def __init__(self, label: str, crew: Crew, origin: Places, destination: Places, load: Times, unload: Times) -> None:
        super().__init__(crew.items, label, UNLIMITED, True)
        self._crew: Final = crew
        self._origin: Final = origin
        self._steps: Final = Steps(self, crew, destination, load, unload)
        # By item: since when it has been ready to come in, and the number of its vehicle once it is finished.
        self._ready = vec[i64]()
        self._rig_of = vec[i64]()

    def accepts(self, item: i64) -> bool:
        """The item is still in the node before, which is the last chance to see how long it has waited."""
        items = self.items
        if item >= len(self._ready):
            more = zeros(len(items.ticket) - len(self._ready))
            self._ready, self._rig_of = extend(self._ready, more), extend(self._rig_of, more)
        if item >= 0:
            self._ready[item] = (
                max(items.since[item], items.finished[item]) if items.ticket[item] else self.calendar.now
            )
        return True

    def put(self, item: i64) -> None:
        self.begin(item)
        self._crew.assign(self._steps, item, self._origin.draw(self, item))

    def waited(self, item: i64) -> i64:
        return self.calendar.now - self._ready[item]

    def deliver(self, rig: Rig) -> None:
        self._rig_of[rig.item] = rig.number
        self.fire(rig.item)

    def depart(self, item: i64) -> None:
        self._crew.free(self._crew.rigs[self._rig_of[item]])
        super().depart(item)


@final
class Steps(Task):
    def __init__(self, carriage: Carriage, crew: Crew, destination: Places, load: Times, unload: Times) -> None:
        super().__init__(carriage)
        self._carriage: Final = carriage
        self._crew: Final = crew
        self._destination: Final = destination
        self._load: Final = load
        self._unload: Final = unload

    def begin_job(self, rig: Rig, origin: Place) -> None:
        rig.waited = self._carriage.waited(rig.item)
        self._drive(rig, origin)

    def step_ended(self, rig: Rig) -> None:
        crew, carriage, state = self._crew, self._carriage, rig.state
        if state == EMPTY:
            crew.timesheet.end_drive(rig)
            crew.waits.record(rig.waited)
            crew.pickups.record(carriage.waited(rig.item))
            crew.change(rig, LOADING)
            crew.handle_for(rig, self._load.draw(carriage, rig.item))
        elif state == LOADING:
            crew.change(rig, LOADED)
            self._drive(rig, self._destination.draw(carriage, rig.item))
        elif state == LOADED:
            crew.timesheet.end_drive(rig)
            crew.change(rig, UNLOADING)
            crew.handle_for(rig, self._unload.draw(carriage, rig.item))
        else:
            crew.end_work(rig)
            carriage.deliver(rig)

    def _drive(self, rig: Rig, place: Place) -> None:
        self._crew.timesheet.begin_drive(rig)
        try:
            is_there = self._crew.pilot.send(rig, place)
        except (ModelError, UnknownNameError) as error:
            verb, item = "fetch" if rig.state == EMPTY else "deliver", self._carriage.items.value(rig.item)
            raise self._carriage.failure(f"{rig.entity!r} cannot {verb} the item {item!r:.200}. {error}") from None
        if is_there:
            self.step_ended(rig)
