"""A copy of all plans, to go back to if planning afresh leaves some vehicle with no way on."""

from typing import Final, final

from quaysim.fleets.traffic.plans import PlannedVehicle, TrafficNode, Turn


@final
class PlanBackup:
    """It is good until a vehicle moves. The times are not kept, as they follow from the orders."""

    def __init__(self, vehicles: list[PlannedVehicle]) -> None:
        self._plans: Final = [_SavedPlan(vehicle) for vehicle in vehicles]
        self._orders: Final[dict[TrafficNode, list[Turn]]] = {}
        for plan in self._plans:
            for turn in plan.turns:
                if turn.node not in self._orders:
                    self._orders[turn.node] = _order_at(turn.node)

    def restore(self) -> None:
        for plan in self._plans:
            plan.vehicle.cut_after(plan.vehicle.foremost())
            plan.vehicle.set_adrift(False)
        for node, order in self._orders.items():
            # What is left are the turns that have been granted, and those come first.
            for turn in order[int(node.turns) :]:
                node.insert(turn, node)
                turn.is_over = False
        for plan in self._plans:
            plan.restore()


@final
class _SavedPlan:
    def __init__(self, vehicle: PlannedVehicle) -> None:
        self.vehicle: Final = vehicle
        self.turns: Final[list[Turn]] = []
        turn = vehicle.here
        while turn is not None:
            self.turns.append(turn)
            turn = turn.onward
        self._stop: Final = vehicle.stop
        self._is_leaving: Final = vehicle.is_leaving
        self._last_leave: Final = self.turns[-1].leave if self.turns else 0.0

    def restore(self) -> None:
        vehicle, turns = self.vehicle, self.turns
        if not turns:
            return
        for index in range(1, len(turns)):
            turns[index - 1].onward, turns[index].before = turns[index], turns[index - 1]
        turns[-1].leave = self._last_leave
        vehicle.here, vehicle.last, vehicle.stop = turns[0], turns[-1], self._stop
        vehicle.is_leaving = self._is_leaving


def _order_at(node: TrafficNode) -> list[Turn]:
    order: list[Turn] = []
    turn = node.first
    while turn is not None:
        order.append(turn)
        turn = turn.following
    return order
