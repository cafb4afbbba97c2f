"""The times that are expected for the turns, given their order."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.plans import MOMENT, Lane, PlannedVehicle, TrafficNode, Turn, Turns, VehicleStack

# Until one has been seen to end, a breakdown is taken to last ten minutes.
_FIRST_GUESS_AT_A_HALT: Final = 6e8
# A closed lane is always taken to open in an hour, so that others plan to go first.
_GUESS_AT_A_CLOSURE: Final = 3.6e9
_WEIGHT_OF_THE_LATEST: Final = 0.2
# Longer than any trip.
_AGE: Final = 1e13


@final
class TurnTimes:
    def __init__(self) -> None:
        # By row, with None in the rows that are free.
        self.vehicles: Final[list[PlannedVehicle | None]] = []
        self._spare_rows: Final[list[int]] = []
        self.turns: Final = Turns()
        self.now = 0.0
        # Something has not gone as the times say.
        self.is_stale = False
        self.revision: i64 = 0
        self._revised_at = -1.0
        self._usual_stay = -1.0
        self._usual_halt = -1.0
        self._ready: Final = VehicleStack()

    def add(self, vehicle: PlannedVehicle) -> None:
        if not self._spare_rows:
            self._spare_rows.append(len(self.vehicles))
            self.vehicles.append(None)
        vehicle.row = self._spare_rows.pop()
        self.vehicles[vehicle.row] = vehicle

    def remove(self, vehicle: PlannedVehicle) -> None:
        self.vehicles[vehicle.row] = None
        self._spare_rows.append(vehicle.row)

    def everyone(self) -> list[PlannedVehicle]:
        return [vehicle for vehicle in self.vehicles if vehicle is not None]

    # How long vehicles stand. The fleet does not say, so it is judged by the past.

    def stay_at(self, node: TrafficNode) -> float:
        return node.usual_stay if node.usual_stay >= 0.0 else max(self._usual_stay, 0.0)

    def end_stay(self, vehicle: PlannedVehicle, now: float) -> None:
        here = vehicle.here
        if vehicle.is_staying and here is not None:
            stay = now - vehicle.staying_since
            here.node.usual_stay = _blend(here.node.usual_stay, stay)
            self._usual_stay = _blend(self._usual_stay, stay)
            self.is_stale = self.is_stale or (stay > 0.0 and _is_expected_to_go(vehicle))
            vehicle.is_staying = False

    def end_halt(self, vehicle: PlannedVehicle, now: float) -> None:
        self._usual_halt = _blend(self._usual_halt, now - vehicle.halted_since)
        self.is_stale = self.is_stale or _is_expected_to_go(vehicle)
        vehicle.is_halted = False

    def free_at(self, vehicle: PlannedVehicle) -> float:
        """When it will be able to move."""
        time, here = self.now, vehicle.here
        if vehicle.is_halted:
            usual = self._usual_halt if self._usual_halt >= 0.0 else _FIRST_GUESS_AT_A_HALT
            time += _time_left(usual, self.now - vehicle.halted_since)
        if vehicle.is_staying and here is not None:
            time += _time_left(self.stay_at(here.node), self.now - vehicle.staying_since)
        return time

    def set_out_at(self, vehicle: PlannedVehicle) -> float:
        """When it leaves `here`. If it has left, when it would have had to, to be where it is when it is free."""
        lane = vehicle.lane
        return self.free_at(vehicle) - (0.0 if lane is None else vehicle.offset_at(self.now) / vehicle.pace_on(lane))

    def reaches(self, turn: Turn) -> float:
        """When a vehicle is on the node of a turn that it has been granted, and free to go on."""
        vehicle, lane = turn.vehicle, turn.lane
        ahead = 0.0 if lane is None or turn is vehicle.here else lane.length / vehicle.pace_on(lane)
        return self.set_out_at(vehicle) + ahead

    def ready_at_end(self, vehicle: PlannedVehicle) -> float:
        """When it could go on from the end of its plan."""
        last = vehicle.last
        assert last is not None
        if not last.is_granted():
            return max(last.ready, self.free_at(vehicle))
        return self.reaches(last) + (self.stay_at(last.node) if last is vehicle.stop else 0.0)

    # Revising.

    def needs_revising(self) -> bool:
        if not self.is_stale and self._revised_at != self.now:
            for vehicle in self.vehicles:
                if vehicle is not None and self._is_standing(vehicle) and _is_expected_to_go(vehicle):
                    self.is_stale = True
        return self.is_stale

    def _is_standing(self, vehicle: PlannedVehicle) -> bool:
        return vehicle.is_halted or (vehicle.is_staying and vehicle.staying_since < self.now)

    def update(self) -> None:
        if self.needs_revising():
            self.revise(None)

    def revise(self, favoured: PlannedVehicle | None) -> None:
        """Set every time as early as the orders allow.

        All that waits for the `favoured` vehicle is put off for an age, so that it can then plan to go first.
        """
        self.revision += 1
        self.is_stale, self._revised_at = favoured is not None, self.now
        for vehicle in self.vehicles:
            if vehicle is not None and (vehicle.here is None or _is_at_rest(vehicle, vehicle.here)):
                vehicle.cursor = None
            elif vehicle is not None and vehicle.here is not None:
                vehicle.cursor = vehicle.here
                vehicle.here.ready = self.set_out_at(vehicle) + (_AGE if vehicle is favoured else 0.0)
                if vehicle.here is vehicle.stop:
                    vehicle.here.ready += self.stay_at(vehicle.here.node)
                self._ready.push(vehicle)
        while self._ready.size > 0:
            self._go_on(self._ready.pop())

    def _go_on(self, vehicle: PlannedVehicle) -> None:
        """Time a plan as far as the times of the others are known."""
        turn = vehicle.cursor
        if turn is None:
            return
        if not turn.is_granted() and turn.entered != self.revision:  # it is yet to come on to the road
            if not self._enter(turn, turn.ready):
                return
            turn.ready = turn.enter
        while turn.onward is not None:
            onward = turn.onward
            lane = onward.lane
            assert lane is not None
            pace = vehicle.pace_on(lane)
            clearing = max(lane.clear / pace, MOMENT)
            earliest = turn.ready
            if lane.is_closed and not (turn is vehicle.here and lane is vehicle.lane):
                earliest += _GUESS_AT_A_CLOSURE
            if lane.room > 0:
                head = None if turn.is_over or lane.end.turns <= lane.room else _ahead_by(onward, lane.room)
                if turn.left != self.revision and not self._leave_after(turn, head, earliest + clearing):
                    return
                earliest = turn.leave + (lane.gate - lane.clear) / pace
            if not onward.is_granted():
                if not self._enter(onward, earliest):
                    return
                earliest = onward.enter
            if lane.room == 0:
                self._leave(turn, earliest + clearing)
            onward.ready = earliest + max((lane.length - lane.gate) / pace, MOMENT)
            if onward is vehicle.stop:
                onward.ready += self.stay_at(onward.node)
            vehicle.cursor = turn = onward
        if vehicle.is_leaving:
            self._leave(turn, turn.ready + MOMENT)
        elif vehicle.is_adrift and vehicle.lane is not None:
            self._drift(vehicle, turn, vehicle.lane)

    def _drift(self, vehicle: PlannedVehicle, turn: Turn, lane: Lane) -> None:
        """A vehicle needs no plan to clear the node behind it, if it has room."""
        head: PlannedVehicle | None = vehicle
        for _ in range(lane.room):
            head = head.ahead if head is not None else None
            if head is None:
                break
        if head is None or not head.is_adrift:
            entering = None if head is None or head.here is None else head.here.onward
            self._leave_after(turn, entering, turn.ready + max(lane.clear / vehicle.pace_on(lane), MOMENT))

    def _enter(self, turn: Turn, earliest: float) -> bool:
        previous = turn.previous
        if previous is not None and previous.left != self.revision:
            previous.dependant = turn.vehicle
            return False
        turn.enter = max(earliest, 0.0 if previous is None else previous.leave)
        turn.entered = self.revision
        if turn.room_for is not None:
            self._ready.push(turn.room_for)
            turn.room_for = None
        return True

    def _leave(self, turn: Turn, time: float) -> None:
        turn.leave, turn.left = time, self.revision
        if turn.dependant is not None:
            self._ready.push(turn.dependant)
            turn.dependant = None

    def _leave_after(self, turn: Turn, head: Turn | None, earliest: float) -> bool:
        """A full lane has room again once the vehicle at its head has been given the node at its end."""
        if head is not None and not head.is_granted():
            if head.entered != self.revision:
                head.room_for = turn.vehicle
                return False
            earliest = max(earliest, head.enter + MOMENT)
        self._leave(turn, earliest)
        return True


def _ahead_by(turn: Turn, places: i64) -> Turn | None:
    other = turn.previous
    while other is not None:
        if other.lane is turn.lane:
            places -= 1
            if places == 0:
                break
        other = other.previous
    return other


def _is_at_rest(vehicle: PlannedVehicle, here: Turn) -> bool:
    return here.onward is None and here.is_granted() and not (vehicle.is_leaving or vehicle.is_adrift)


def _is_expected_to_go(vehicle: PlannedVehicle) -> bool:
    return vehicle.is_leaving or vehicle.here is not vehicle.last


def _blend(usual: float, latest: float) -> float:
    return latest if usual < 0.0 else usual + _WEIGHT_OF_THE_LATEST * (latest - usual)


def _time_left(usual: float, so_far: float) -> float:
    """What has lasted longer than usual is expected to last the longer, the longer it has lasted."""
    return max(usual - so_far, so_far / 2.0)
