"""What has passed each edge of a graph since the warm-up."""

from collections import Counter

from quaysim.fleets.motion.controller import MotionController
from quaysim.scene.live import HoldUps
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.traits import Trait

Ends = tuple[object, object]


class EdgeFigures:
    def __init__(self, controller: MotionController) -> None:
        self._controller = controller
        self._at_cut: tuple[Counter[Ends], Counter[Ends]] = Counter(), Counter()
        controller.calendar.meters.append(self)

    def restart(self) -> None:
        self._at_cut = self._totals()

    def figures(self) -> Figures:
        """The edges that have been used: those with the longest hold-ups first, and then the busiest."""
        scale = self._controller.calendar.scale
        passed, held_up = self._totals()
        if any(self._at_cut):
            passed, held_up = passed - self._at_cut[0], held_up - self._at_cut[1]
        edges = [*passed, *(ends for ends in held_up if ends not in passed)]
        rows = sorted((-held_up.get(ends, 0), -passed.get(ends, 0), str(ends[0]), str(ends[1])) for ends in edges)
        table = {
            "start": tuple([row[2] for row in rows]),
            "end": tuple([row[3] for row in rows]),
            "passed": tuple([-row[1] for row in rows]),
            "held_up_time": tuple([-row[0] / int(scale.unit) for row in rows]),
        }
        measures = {
            "passed": Measure(passed.total(), is_total=False),
            "held_up_time": Measure(held_up.total() / int(scale.unit), scale.symbol, is_total=False),
        }
        return Figures("Edges", "edges", "Roads", measures=measures, table=table, traits=Trait.ROADS)

    def hold_ups(self) -> HoldUps:
        scale = self._controller.calendar.scale
        held_up = self._totals()[1] - self._at_cut[1]
        amounts = {ends: micros / int(scale.unit) for ends, micros in held_up.items()}
        return HoldUps(f"Time held up so far ({scale.symbol})", amounts)

    def _totals(self) -> tuple[Counter[Ends], Counter[Ends]]:
        """By the ids of the ends, so that an edge that was closed and opened again counts as one."""
        passed: Counter[Ends] = Counter()
        held_up: Counter[Ends] = Counter()
        for edge, count in self._controller.edge_counts().items():
            ends = edge.start.id, edge.end.id
            if count.passed:
                passed[ends] = passed.get(ends, 0) + count.passed
            if count.held_up:
                held_up[ends] = held_up.get(ends, 0) + count.held_up
        return passed, held_up
