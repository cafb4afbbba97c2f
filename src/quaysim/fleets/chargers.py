"""Where electric vehicles charge."""

from collections.abc import Iterable, Iterator
from typing import Any

from quaysim.fleets.engine.chargers import ChargersCore
from quaysim.fleets.motion.controller import MotionController
from quaysim.fleets.positions import Positions
from quaysim.kernel.errors import ModelError, located
from quaysim.resources.demands import Lender
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.model import Resources
from quaysim.resources.settings import Varying, varies
from quaysim.roads.graphs.roadway import positive
from quaysim.scene.live import Details, Status
from quaysim.scene.marks import ChargerMark
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_level, total_time


class Chargers(Lender):
    """`count` chargers of `kw` each, with one queue. Give them to one fleet or several, as `chargers=`.

    `at` is one position, or a list with one for each charger, which roads with collisions need. `count` is a number,
    a schedule or a level, and by default one for each position.
    """

    _kind = "chargers"

    def __init__(self, label: str, *, at: Any, count: int | Varying | None = None, kw: float) -> None:
        super().__init__(label)
        with located(repr(label)):
            self._positions = Positions(at, count, "count", "charger")
            self._kw = positive("kw", kw)
        self._chargers: ChargersCore | None = None

    def _stand_on(self, controller: MotionController) -> ChargersCore:
        """Its core, for a fleet that is being put on these roads."""
        positions = self._positions
        if self._chargers is None:
            with located(repr(self.label)):
                numbers = range(1 if positions.listed is None else positions.most)
                places = [positions.place(controller, "its position", number) for number in numbers]
                if controller.space.has_collisions and len({place.position for place in places}) < positions.most:
                    raise ModelError(
                        "on roads with collisions, only one vehicle fits in a place. Give at= a list, with a position"
                        " of its own for each charger."
                    )
            core = ChargersCore(controller.calendar, self.label, positions.most * UNIT, places, self._kw)
            core.counted_as, core.most_counted = "count", positions.most
            self._core = self._chargers = core
        return self._chargers

    def _settings(self) -> Iterable[object]:
        return (self._positions.size,)

    def _build(self, resources: Resources) -> None:
        if self._chargers is None:
            raise ModelError("no fleet uses these chargers. Give them to one, as in qs.Fleet(..., chargers=).")
        self._chargers.follow(resources.variable(self._positions.size))

    def _figures(self) -> Figures:
        core = self._chargers
        assert core is not None
        now, hours = core.calendar.now, int(core.calendar.scale.unit) / 3.6e9
        plugged_in = read_level(core.plugged_in, now, with_series=False)
        measures = {
            "energy": Measure(total_time(core.plugged_in, now) * hours * self._kw, "kWh", is_total=False),
            "peak_load": Measure(None if plugged_in.max is None else plugged_in.max * self._kw, "kW", is_total=False),
        }
        capacity = None if varies(self._positions.size) else self._positions.most
        return self._lending(core.duty, True, capacity=capacity, measures=measures)

    def _live(self) -> Iterator[Status]:
        core = self._chargers
        assert core is not None
        yield Status(self.label, int(core.inside), int(core.size // UNIT), "in use")

    def _site_plan(self) -> Iterator[ChargerMark]:
        core = self._chargers
        assert core is not None
        details, waiting = Details(facts={"load": f"{core.load():,.0f} kW"}), int(core.line.length)
        points = [None if place.point is None else (place.point.x, place.point.y) for place in core.places]
        if len(set(points)) == 1:
            yield ChargerMark(self.label, int(core.size) // UNIT, int(core.inside), waiting, points[0], details)
            return
        taken = {int(unit.number) for unit in core.units if unit.holder is not None}
        for at in dict.fromkeys(points):
            here = {number for number, point in enumerate(points) if point == at}
            yield ChargerMark(self.label, len(here), len(here & taken), waiting, at, details)
