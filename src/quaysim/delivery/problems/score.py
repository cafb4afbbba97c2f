"""What the run of a problem has cost, and which of its rules it has broken."""

from collections.abc import Mapping
from typing import Any

from quaysim.delivery.entities.arguments import as_window
from quaysim.delivery.events import DeliveryEvent, DeliveryStarted, ParcelRejected, PickupStarted
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.problems.events import AddParcel
from quaysim.delivery.problems.terms import ProblemTerms
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.time.units import unit_micros
from quaysim.roads.model import Moved, RoadModel
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.traits import Trait

_MINUTE = unit_micros("min")


class Score:
    def __init__(
        self,
        problem: ProblemTerms,
        clock: TimeModel,
        roads: RoadModel,
        delivery: PickupDelivery,
        announcements: Mapping[int, AddParcel],
    ) -> None:
        self._problem, self._clock, self._delivery, self._announcements = problem, clock, delivery, announcements
        self.tardiness = self.rejected = 0
        self._late_stops: list[str] = []
        self._used: set[int] = set()
        self._last_arrivals: dict[int, int] = {}
        delivery.events.subscribe(self._service_started, PickupStarted, DeliveryStarted)
        delivery.events.subscribe(self._count_rejection, ParcelRejected)
        if problem.hard_windows:
            # The model's overtime goes by whole ticks, which is too coarse for a rule.
            roads.events.subscribe(self._moved, Moved)

    def violations(self) -> list[str]:
        if not self._problem.hard_windows:
            return []
        late_vehicles = [
            f"Vehicle {number} is late: it is home {micros / _MINUTE:.6g} min after its availability ends."
            for number, micros in enumerate(self._exact_overtimes(), start=1)
            if micros
        ]
        return self._late_stops + late_vehicles

    def figures(self, is_valid: bool) -> Figures:
        fleet = self._delivery.fleet_figures().measures
        minutes = int(self._clock.scale.unit) / _MINUTE
        driving, overtime = ((fleet[name].value or 0.0) * minutes for name in ("driving_time", "overtime"))
        if self._problem.hard_windows:
            overtime = sum(self._exact_overtimes()) / _MINUTE
        times = driving, self.tardiness / _MINUTE, overtime
        cost = sum(w * time for w, time in zip(self._problem.weights, times, strict=True))
        cost += self.rejected * (self._problem.rejection_cost or 0)
        measures = {
            # Work that is left undone adds nothing, so the cost of an unfinished run would flatter it.
            "cost": Measure(cost if is_valid else None, "min"),
            "vehicles": Measure(len(self._used)),
            "distance": fleet["distance"],
            "tardiness": Measure(self.tardiness / _MINUTE, "min"),
            "overtime": Measure(overtime, "min"),
            "rejected": Measure(self.rejected),
            "valid": Measure(int(is_valid)),
            "feasible": Measure(int(is_valid and not self.violations())),
        }
        # The score is that of the whole problem, whatever the warm-up.
        whole = {name: measure._replace(is_total=False) for name, measure in measures.items()}
        return Figures("Problem", "problem", measures=whole, traits=Trait.FINITE)

    def _count_rejection(self, event: DeliveryEvent) -> None:
        self.rejected += 1

    def _service_started(self, event: DeliveryEvent) -> None:
        self._used.add(id(event.vehicle))
        service, order = event.vehicle._service, event.parcel._order
        # A last stop at the depot itself takes no drive home.
        self._last_arrivals[id(event.vehicle)] = service.end
        if service.kind == "drop":
            return
        stop = order.pickup if service.kind == "pickup" else order.delivery
        if not self._problem.hard_windows:
            self.tardiness += max(service.end - stop.closes, 0)
        elif service.start >= stop.closes:
            last_chance = stop.closes - 1
            self.tardiness += service.start - last_chance
            self._late_stops.append(
                f"{self._name_of_stop(event.parcel, service.kind)} is late: vehicle"
                f" {self._delivery.vehicles.index(event.vehicle) + 1} starts it at {service.start / _MINUTE:.10g} min,"
                f" and its window ends at {last_chance / _MINUTE:.10g} min."
            )

    def _name_of_stop(self, parcel: Any, kind: str) -> str:
        announcement = self._announcements.get(id(parcel))
        if announcement and announcement.tasks:
            return f"Task {announcement.tasks[kind == 'delivery']}"
        return f"The {kind} of {parcel._order.name}"

    def _moved(self, event: Any) -> None:
        if event.move.arrived and event.move.distance > 0:
            self._last_arrivals[id(event.entity)] = self._clock.ticker.present()

    def _exact_overtimes(self) -> list[int]:
        return [
            max(self._last_arrivals.get(id(vehicle), 0) - self._due_home(vehicle), 0) * self._delivery.is_home(vehicle)
            for vehicle in self._delivery.vehicles
        ]

    def _due_home(self, vehicle: Any) -> int:
        return as_window("availability", vehicle.availability).in_micros(self._clock.scale)[1]
