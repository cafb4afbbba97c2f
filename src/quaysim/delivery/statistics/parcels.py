"""The figures of the parcels."""

from collections.abc import Iterator

from quaysim.delivery.entities.records import Order, Stop
from quaysim.delivery.statistics.stages import StageMeter
from quaysim.kernel.engine.calendar import Calendar
from quaysim.stats.figures import Figures, Measure


class ParcelStatistics:
    def __init__(self, calendar: Calendar) -> None:
        self._scale = calendar.scale
        self._whole, self._waiting, self._riding = StageMeter(calendar), StageMeter(calendar), StageMeter(calendar)
        self._declined = self._rejected = 0
        self._tardiness = {"pickup": 0, "delivery": 0}
        self.pickups = 0

    @property
    def registered(self) -> int:
        return self._whole.entered - self._declined

    def accept(self, order: Order) -> None:
        self._whole.enter(order.since)
        self._waiting.enter(order.since)

    def decline(self, time: int) -> None:
        self._declined += 1
        self._whole.enter(time)
        self._whole.lose(time, time)

    def reject(self, order: Order, time: int) -> None:
        self._rejected += 1
        self.lose(order, time)

    def board(self, order: Order, time: int) -> None:
        self._move(order, self._waiting, self._riding, time)

    def drop(self, order: Order, time: int) -> None:
        self._move(order, self._riding, self._waiting, time)

    def deliver(self, order: Order, time: int) -> None:
        self._riding.leave(order.since, time)
        self._whole.leave(order.registered_at, time)

    def lose(self, order: Order, time: int) -> None:
        (self._waiting if order.hold is None else self._riding).lose(order.since, time)
        self._whole.lose(order.since, time)

    def forget_loss(self) -> None:
        self._whole.forget_loss()
        self._waiting.forget_loss()

    def start_service(self, kind: str, stop: Stop, time: int) -> None:
        if kind != "drop":
            self._tardiness[kind] += max(time + stop.duration - stop.closes, 0)

    def report(self, label: str) -> Iterator[Figures]:
        late = {f"{kind}_tardiness": micros for kind, micros in self._tardiness.items()}
        late["tardiness"] = sum(late.values())
        measures = {
            "announced": Measure(self._whole.entered),
            "accepted": Measure(self.registered - self._rejected),
            "pickups": Measure(self.pickups),
            "deliveries": Measure(self._whole.left),
        } | {name: Measure(micros / self._scale.unit, self._scale.symbol) for name, micros in late.items()}
        yield self._whole.figures(label, "parcels", measures=measures)
        yield self._waiting.figures("Wait for pickup", "parcels", group=label)
        yield self._riding.figures("Ride", "parcels", group=label)

    def _move(self, order: Order, source: StageMeter, target: StageMeter, time: int) -> None:
        # Within one tick, a vehicle may be earlier in its own time than the one that left the parcel there.
        time = max(time, order.since)
        source.leave(order.since, time)
        target.enter(time)
        order.since = time
