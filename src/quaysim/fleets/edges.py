"""What has passed each edge of a graph since the warm-up."""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

from quaysim.fleets.motion.controller import MotionController
from quaysim.scene.live import HoldUps
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.traits import Trait

Columns = NDArray[np.int64]


class EdgeFigures:
    """Edges go by the numbers of their ends, so that one that was closed and opened again counts as one."""

    def __init__(self, controller: MotionController) -> None:
        self._controller = controller
        self._numbers: dict[object, int] = defaultdict(count().__next__)
        self._at_cut: Columns = np.zeros((4, 0), np.int64)
        controller.calendar.meters.append(self)

    def restart(self) -> None:
        self._at_cut = self._counts()

    def figures(self) -> Figures:
        """The edges that have been used: those with the longest hold-ups first, and then the busiest."""
        scale, columns = self._controller.calendar.scale, self._since_cut()
        names = np.array([str(node) for node in self._numbers], object)
        ranks = names.argsort(kind="stable").argsort()
        starts, ends, passed, held_up = columns
        starts, ends, passed, held_up = columns[:, np.lexsort((ranks[ends], ranks[starts], -passed, -held_up))]
        table = {
            "start": names[starts],
            "end": names[ends],
            "passed": passed,
            "held_up_time": held_up / int(scale.unit),
        }
        measures = {
            "passed": Measure(int(passed.sum()), is_total=False),
            "held_up_time": Measure(sum(held_up.tolist()) / int(scale.unit), scale.symbol, is_total=False),
        }
        rows = {name: tuple(column.tolist()) for name, column in table.items()}
        return Figures("Edges", "edges", "Roads", measures=measures, table=rows, traits=Trait.ROADS)

    def hold_ups(self) -> HoldUps:
        scale, columns = self._controller.calendar.scale, self._since_cut()
        nodes, rows = list(self._numbers), columns[:, columns[3] > 0].T.tolist()
        amounts = {(nodes[start], nodes[end]): micros / int(scale.unit) for start, end, _, micros in rows}
        return HoldUps(f"Time held up so far ({scale.symbol})", amounts)

    def _counts(self) -> Columns:
        """Starts, ends, vehicles passed and microseconds held up."""
        counts, number = self._controller.edge_counts(), self._numbers.__getitem__
        return np.array(
            [[*map(number, counts.starts)], [*map(number, counts.ends)], counts.passed, counts.held_up], int
        )

    def _since_cut(self) -> Columns:
        """As `_counts`, with each edge once."""
        columns = np.hstack([self._counts(), self._at_cut * [[1], [1], [-1], [-1]]])
        _, first, edge = np.unique(columns[0] * len(self._numbers) + columns[1], return_index=True, return_inverse=True)
        sums = np.zeros((2, len(first)), np.int64)
        np.add.at(sums[0], edge, columns[2])
        np.add.at(sums[1], edge, columns[3])
        return np.vstack([columns[:2, first], sums.clip(0)])[:, (sums > 0).any(axis=0)]
