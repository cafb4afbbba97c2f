"""The tasks of a job, and driving, which other lists of tasks have too."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.timesheet import (
    BLOCKED,
    EMPTY,
    LOADED,
    LOADING,
    UNLOADING,
    WAITING_TO_LOAD,
    WAITING_TO_UNLOAD,
)
from quaysim.fleets.engine.vehicles import Task, VehicleCore
from quaysim.kernel.errors import ModelError, RunError, UnknownNameError
from quaysim.resources.engine.operations import Operation, OperationClient
from quaysim.roads.motion.legs import Place
from quaysim.stats.engine.meters import TimeMeter


def tasks_of_a_job(pickups: TimeMeter) -> vec[Task]:
    return vec[Task](
        [Fetch(pickups), AwaitHandling(True), Handle(True), Carry(), AwaitHandling(False), Handle(False), HandOver()]
    )


class DriveTask(Task):
    def __init__(self, state: i64) -> None:
        self._state: Final = state

    def target(self, vehicle: VehicleCore) -> Place | None:
        """With None, it stays where it is."""
        raise NotImplementedError

    def failure(self, vehicle: VehicleCore, error: Exception) -> RunError:
        raise NotImplementedError

    def begin(self, vehicle: VehicleCore) -> bool:
        vehicle.change(self._state, True)
        return not vehicle.account.is_down and self._send(vehicle)

    def resume(self, vehicle: VehicleCore) -> None:
        # One that was down from the start has yet to be sent.
        if vehicle.goal is None and self._send(vehicle):
            vehicle.work_for(0)

    def pause(self, vehicle: VehicleCore) -> None:
        vehicle.stop_work()

    def call_off(self, vehicle: VehicleCore) -> None:
        vehicle.stop_work()
        if vehicle.goal is not None:
            vehicle.context.controller.call_off(vehicle)

    def _send(self, vehicle: VehicleCore) -> bool:
        place = self.target(vehicle)
        if place is None:
            return True
        vehicle.set_out()
        try:
            return vehicle.context.controller.send(vehicle, place)
        except (ModelError, UnknownNameError) as error:
            raise self.failure(vehicle, error) from None


@final
class Fetch(DriveTask):
    def __init__(self, pickups: TimeMeter) -> None:
        super().__init__(EMPTY)
        self._pickups: Final = pickups

    def target(self, vehicle: VehicleCore) -> Place:
        return job_of(vehicle).origin_place()

    def failure(self, vehicle: VehicleCore, error: Exception) -> RunError:
        return _cannot(vehicle, "fetch", error)

    def end(self, vehicle: VehicleCore) -> None:
        self._pickups.record(vehicle.context.calendar.now - job_of(vehicle).since)


@final
class Carry(DriveTask):
    def __init__(self) -> None:
        super().__init__(LOADED)

    def target(self, vehicle: VehicleCore) -> Place:
        return job_of(vehicle).find_destination()

    def failure(self, vehicle: VehicleCore, error: Exception) -> RunError:
        return _cannot(vehicle, "deliver", error)


@final
class AwaitHandling(Task):
    def __init__(self, is_loading: bool) -> None:
        self._is_loading: Final = is_loading

    def begin(self, vehicle: VehicleCore) -> bool:
        vehicle.change(WAITING_TO_LOAD if self._is_loading else WAITING_TO_UNLOAD)
        return job_of(vehicle).claim_handling(self._is_loading)


@final
class Handle(Task):
    def __init__(self, is_loading: bool) -> None:
        self._is_loading: Final = is_loading

    def begin(self, vehicle: VehicleCore) -> bool:
        job, state = job_of(vehicle), LOADING if self._is_loading else UNLOADING
        operator = job.operator(self._is_loading)
        if operator is None:
            vehicle.change(state)
            vehicle.work_for(job.handling_time(self._is_loading))
        else:
            client = VehicleClient(vehicle)
            job.operation = operator.start(client, state, job.item)
            client.advanced(job.operation)
        return False

    def end(self, vehicle: VehicleCore) -> None:
        job_of(vehicle).handled(self._is_loading)

    def pause(self, vehicle: VehicleCore) -> None:
        vehicle.stop_work()

    def resume(self, vehicle: VehicleCore) -> None:
        if job_of(vehicle).operation is None:
            vehicle.resume_work()

    def call_off(self, vehicle: VehicleCore) -> None:
        vehicle.stop_work()
        operation = job_of(vehicle).operation
        if operation is not None:
            operation.cancel()


@final
class VehicleClient(OperationClient):
    """The operation's token is the vehicle's state while that is under way. It goes on if the vehicle breaks down."""

    def __init__(self, vehicle: VehicleCore) -> None:
        self._vehicle: Final = vehicle

    def advanced(self, operation: Operation) -> None:
        if operation.waiting is None:
            self._vehicle.change(operation.token)

    def finished(self, operation: Operation) -> None:
        vehicle = self._vehicle
        job_of(vehicle).operation = None
        if vehicle.account.is_down:
            vehicle.work_for(0)
        else:
            vehicle.arrived()


@final
class HandOver(Task):
    def begin(self, vehicle: VehicleCore) -> bool:
        job = job_of(vehicle)
        assert job.need is not None
        vehicle.change(BLOCKED)
        job.need.claimant().set_working(False)
        job.delivered()
        return False


def job_of(vehicle: VehicleCore) -> FleetJob:
    job = vehicle.job
    assert job is not None
    return job


def _cannot(vehicle: VehicleCore, verb: str, error: Exception) -> RunError:
    job = job_of(vehicle)
    return job.client.failure(f"{vehicle.entity!r} cannot {verb} the item {job.item!r:.200}. {error}")
