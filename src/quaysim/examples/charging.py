"""Electric carriers share a few chargers: a model of your own, with its own associated type.

`Charging` accepts whatever is `BatteryPowered`, works out its charge from the distance that it has driven, and queues
it for a charger.
"""

from collections import deque
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import NamedTuple

import quaysim as qs

STATION = qs.Point(0.5, 0.5)


class BatteryPowered(qs.Mover):
    """The associated type of `Charging`, which sets `charging` at registration."""

    battery_kwh = 100.0
    kwh_per_km = 4.0
    charging: "Charging"


class Request(NamedTuple):
    vehicle: BatteryPowered
    then: Callable[[], object]
    made_at: float


class Charging(qs.Model):
    """Chargers of one power, with one queue.

    Associated type: `BatteryPowered`. Provides: nothing. Needs: `TimeModel`, `RoadModel`.
    """

    accepts = BatteryPowered
    needs = (qs.TimeModel, qs.RoadModel)

    def __init__(self, chargers: int, kilowatts: float) -> None:
        if chargers < 1 or kilowatts <= 0:
            raise qs.ModelError(f"Charging needs a charger and some power, not {chargers} of {kilowatts} kW.")
        self._chargers, self._kilowatts = chargers, kilowatts
        self._odometer_when_full: dict[BatteryPowered, float] = {}
        self._queue: deque[Request] = deque()
        self._in_use = 0
        self._stays: list[float] = []
        self._energy = 0.0

    def setup(self, services: qs.Services) -> None:
        self._clock, self._roads = services[qs.TimeModel], services[qs.RoadModel]

    def register(self, entity: BatteryPowered) -> None:
        entity.charging = self
        self._odometer_when_full[entity] = 0

    def used(self, vehicle: BatteryPowered) -> float:
        """The kWh that it has used since its battery was full."""
        kilometres, _ = self._roads.odometer(vehicle)
        return (kilometres - self._odometer_when_full[vehicle]) * vehicle.kwh_per_km

    def charge(self, vehicle: BatteryPowered, then: Callable[[], object]) -> None:
        """Wait for a charger, fill the battery, and call `then()`."""
        self._queue.append(Request(vehicle, then, self._clock.now))
        self._plug_in()

    def report(self) -> Iterator[qs.Figures]:
        left, inside = len(self._stays), len(self._queue) + self._in_use
        yield qs.Figures(
            "Chargers",
            entered=left + inside,
            left=left,
            inside=inside,
            time=qs.Estimate.of(self._stays),
            measures={"energy": qs.Measure(self._energy, "kWh")},
        )

    def _plug_in(self) -> None:
        if self._queue and self._in_use < self._chargers:
            self._in_use += 1
            request = self._queue.popleft()
            hours = self.used(request.vehicle) / self._kilowatts
            self._clock.after(timedelta(hours=hours), lambda: self._unplug(request))

    def _unplug(self, request: Request) -> None:
        self._energy += self.used(request.vehicle)
        self._odometer_when_full[request.vehicle], _ = self._roads.odometer(request.vehicle)
        self._stays.append(self._clock.now - request.made_at)
        self._in_use -= 1
        self._plug_in()
        request.then()


class Carrier(BatteryPowered):
    """Drives from job to job, and to the station once less than a fifth of its charge is left."""

    def work(self) -> None:
        if self.charging.used(self) > 0.8 * self.battery_kwh:
            self.drive_to(STATION, then=lambda: self.charging.charge(self, then=self.work))
        else:
            self.drive_to(self.roads.random_position(self.random), then=self.work)


@qs.scenario(time_unit="min", until="2d")
def charging(sim: qs.Simulator, carriers: int = 12, chargers: int = 3, kilowatts: float = 300) -> None:
    sim.add_model(qs.PlaneRoads(1, 1))
    sim.add_model(Charging(chargers, kilowatts))
    for _ in range(carriers):
        sim.register(Carrier(at=STATION, speed=18)).work()

    sim.name_items("carrier")
    sim.key_figure("Stay at the chargers", "Chargers")
    sim.key_figure("Energy", "Chargers", "energy")
