"""Building every point once before any run starts, to refuse mistakes and to learn which files it reads."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from quaysim.experiment.contents.inputs import Inputs
from quaysim.experiment.measures import find_figure
from quaysim.experiment.outcomes import Figure, Outcome
from quaysim.experiment.points import Shown
from quaysim.experiment.workers import worker
from quaysim.experiment.workers.executors import Backend
from quaysim.kernel.errors import UnknownNameError
from quaysim.kernel.labels import has_label
from quaysim.report.sweep import describe_point
from quaysim.stats.figures import WAITED_FOR


class Survey:
    def __init__(
        self, backend: Backend, packed_points: Sequence[bytes], listed_files: Sequence[str], wants_figures: bool
    ) -> None:
        indices = range(len(packed_points))
        answers = dict(
            backend.answers(deque(indices), lambda i: (worker.inspect, packed_points[i], wants_figures, i == 0))
        )
        self._inspections = [_as_inspection(answers[index]) for index in indices]
        self.files = [sorted({*listed_files, *inspection.files}) for inspection in self._inspections]
        """For each point."""
        self.inputs = Inputs({file for files in self.files for file in files})
        units = {inspection.time_unit for inspection in self._inspections if inspection.time_unit}
        self.time_unit = units.pop() if len(units) == 1 else ""
        self.description = self._inspections[0].description
        """Of the first point."""
        self.failures = [inspection.failure for inspection in self._inspections]
        """For each point, what went wrong if it could not be built."""
        self.common_failure = self.failures[0] if all(self.failures) else None
        """The first point's failure, if no point could be built."""

    def check_points(self, shown_points: Sequence[Mapping[str, Shown]]) -> None:
        """Raise the first error that is sure to spoil every run of a point."""
        for point, inspection in zip(shown_points, self._inspections, strict=True):
            if mistake := inspection.mistake:
                raise type(mistake)(f"With {describe_point(point)}: {mistake}") if point else mistake

    def check_figures(self, wanted: Iterable[Figure]) -> None:
        """Refuse a label or a measure that the model will not have."""
        has_processes = any(inspection.has_processes for inspection in self._inspections)
        if known := [figure for inspection in self._inspections for figure in inspection.figures or ()]:
            for figure in wanted:
                may_be_of_processes = has_processes and not has_label((path for path, _ in known), figure[0])
                if not (may_be_of_processes or _may_appear_later(figure, known)):
                    find_figure(known, figure)


def resolved(wanted: Iterable[Figure], known: Sequence[Figure]) -> list[Figure]:
    """Those of the wanted figures that the runs turned out to have, by their full paths."""
    found = []
    for figure in wanted:
        with suppress(UnknownNameError):
            found.append(find_figure(known, figure))
    return found


def _may_appear_later(figure: Figure, known: Sequence[Figure]) -> bool:
    """The figures for one key of the items come with the first such item, and a cause with the first wait."""
    label, measure = figure
    return (" [" in label or measure.startswith(f"{WAITED_FOR}.")) and has_label(
        (path for path, _ in known), label.partition(" [")[0]
    )


def _as_inspection(answer: worker.Inspection | Outcome) -> worker.Inspection:
    return worker.Inspection([], failure=answer) if isinstance(answer, Outcome) else answer
