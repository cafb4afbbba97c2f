"""Doing stored runs again, to learn whether they are still the runs of this model.

One run of each point shows a change however it came about: through a database, the environment or a library. It can
miss a change to a branch that the run never takes. So where the model's hash has changed, every run is done again.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import NoReturn

from quaysim.experiment.contents.packing import pack
from quaysim.experiment.outcomes import Figure, Outcome, Run
from quaysim.experiment.plan import Plan
from quaysim.experiment.setup import DesignPoint
from quaysim.experiment.stores.manifest import Manifest, PointRecord
from quaysim.experiment.stores.store import StoredStudy, refusal
from quaysim.experiment.workers.dispatch import outcomes_of
from quaysim.experiment.workers.executors import Backend
from quaysim.report.sweep import DESIGN, describe_point
from quaysim.stats.warnings import ResultWarning, WarningCategory

_FURTHER_TRIES = 3
# Another processor may round differently.
_TOLERANCE = 1e-9
_NOT_REPEATABLE = ResultWarning(
    "This model's runs do not repeat exactly, so a change in what it reads may not show against the stored runs.",
    "List its files in inputs=, or use a new store after a change.",
    WarningCategory.INPUT,
)


@dataclass
class Confirmation:
    """What came of a replay that found no change."""

    renewed: dict[Run, Outcome] = field(default_factory=dict)
    """To take the place of stored runs, whose figures they share. They are numbered as in the store."""
    notes: list[ResultWarning] = field(default_factory=list)


def confirm(stored: StoredStudy, manifest: Manifest, plan: Plan, backend: Backend) -> Confirmation:
    """Refuse the store, unless the model in `plan` gives the figures that it holds."""
    return _Replay(stored, manifest, plan, backend).confirm()


class _Replay:
    def __init__(self, stored: StoredStudy, manifest: Manifest, plan: Plan, backend: Backend) -> None:
        self._stored, self._backend = stored, backend
        self._runs: dict[int, list[Run]] = {}
        for run in sorted(run for run, outcome in stored.outcomes.items() if not outcome.error):
            self._runs.setdefault(run.point, []).append(run)
        self._points: dict[int, DesignPoint] = {}
        self._rehashed: set[int] = set()
        self._choose_points(manifest, plan)
        self._packed_points = dict(zip(self._points, pack(*self._points.values()), strict=True))
        self._unsteady: set[Figure] = set()
        """Figures that differ from one try to the next, such as a solver's under a deadline."""

    def confirm(self) -> Confirmation:
        first = dict(self._agreeing([self._runs[place][0] for place in self._points]))
        # With figures that the stored runs lack, their rows would have gaps.
        gains = {run.point: set(fresh.figures) - set(self._old(run).figures) for run, fresh in first.items()}
        whole = self._rehashed | {place for place, figures in gains.items() if figures - self._unsteady}
        renewed = {run: fresh for run, fresh in first.items() if run.point in whole}
        renewed |= self._agreeing([run for place in sorted(whole) for run in self._runs[place][1:]])
        return Confirmation(renewed, [_NOT_REPEATABLE] * bool(self._unsteady))

    def _choose_points(self, manifest: Manifest, plan: Plan) -> None:
        has_new_hash = manifest.model_hash != self._stored.manifest.model_hash
        wanted = {record.key: (record, point) for record, point in zip(manifest.points, plan.points, strict=True)}
        files = {name for record in manifest.points for name, _ in record.inputs}
        records = {place: self._stored.manifest.points[place] for place in self._runs}
        for place, record in records.items():
            if record.key in wanted:
                new_record, self._points[place] = wanted[record.key]
                if has_new_hash or new_record.hash != record.hash:
                    self._rehashed.add(place)
        # The store's other points would be mixed with the new ones when it is loaded.
        for place, record in records.items():
            if record.key in wanted or (self._points and not has_new_hash):
                continue
            lacks_files = self._backend.reads_copies and not files.issuperset(name for name, _ in record.inputs)
            if not lacks_files and (point := _rebuilt(record, plan)):
                self._points[place] = point
                self._rehashed.update([place] * has_new_hash)
            elif has_new_hash:
                self._refuse(f"the model has changed, and its runs with {describe_point(record.values)} are not swept")

    def _agreeing(self, runs: list[Run]) -> Iterator[tuple[Run, Outcome]]:
        with closing(outcomes_of(self._backend, self._packed_points, deque(runs))) as outcomes:
            for run, fresh in outcomes:
                if fresh.error or set(_differing(self._old(run), fresh)) - self._unsteady:
                    fresh = self._tried_again(run, fresh)
                yield run, fresh

    def _tried_again(self, run: Run, first: Outcome) -> Outcome:
        """Tell a changed model from one whose runs never repeat, and from a run that failed by bad luck."""
        further = outcomes_of(self._backend, self._packed_points, deque([run] * _FURTHER_TRIES))
        tries = [outcome for outcome in (first, *(outcome for _, outcome in further)) if not outcome.error]
        values = self._stored.manifest.points[run.point].values
        which = f"replication {run.replication}" + (f" with {describe_point(values)}" if values else "")
        if not tries:
            self._refuse(f"the model has changed, or something that it reads, as {which} now fails ({first.error})")
        old, fresh = self._old(run), tries[0]
        unsteady = {each for other in tries[1:] for each in (*_differing(fresh, other), *_differing(other, fresh))}
        differing = _differing(old, fresh)
        changed = [figure for figure in differing if figure not in unsteady]
        # Among many figures that wander, a few stand still by chance.
        if differing and (run.point in self._rehashed or len(changed) >= len(unsteady)):
            figure = (changed or differing)[0]
            then, now = (_by_figure(each).get(figure, math.nan) for each in (old, fresh))
            self._refuse(
                f"the model has changed, or something that it reads. In {which}, {figure[1]} at {figure[0]!r} was"
                f" {then:.10g} and is now {'unknown' if math.isnan(now) else format(now, '.10g')}"
            )
        if run.point not in self._rehashed:
            self._unsteady |= unsteady
        return fresh

    def _old(self, run: Run) -> Outcome:
        return self._stored.outcomes[run]

    def _refuse(self, reason: str) -> NoReturn:
        raise refusal(self._stored.folder, reason)


def _rebuilt(record: PointRecord, plan: Plan) -> DesignPoint | None:
    """The point that a record stands for, if its values are plain enough to have been stored as they are."""
    values = dict(record.values)
    scenario = values.pop("scenario", None) if len(plan.setup.scenarios) > 1 else next(iter(plan.setup.scenarios))
    configuration = str(values.pop("configuration", None)) if plan.setup.configurations else None
    design = None if plan.points[0].design is None else str(values.pop(DESIGN, None))
    point = DesignPoint(str(scenario), configuration, values, design)
    return point if plan.hash_of(point) == record.hash else None


def _differing(old: Outcome, new: Outcome) -> list[Figure]:
    """The figures of `old` that have another value in `new`, or none."""
    values = _by_figure(new)
    return [figure for figure, value in _by_figure(old).items() if not _same(value, values.get(figure, math.nan))]


def _by_figure(outcome: Outcome) -> Mapping[Figure, float]:
    return dict(zip(outcome.figures, outcome.values, strict=True))


def _same(old: float, new: float) -> bool:
    return math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2) or (math.isnan(old) and math.isnan(new))
