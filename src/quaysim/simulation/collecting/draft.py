"""Works a result out from a snapshot, a field at a time."""

from collections import ChainMap
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from quaysim.kernel.lazy import lazy, worked_out
from quaysim.scene.description import Description
from quaysim.simulation.collecting.snapshot import Outline, Snapshot
from quaysim.simulation.result import Result
from quaysim.stats.diagnosis.dilution import with_dilution_marked
from quaysim.stats.diagnosis.overload import overloaded_parts, without_false_intervals
from quaysim.stats.diagnosis.reasons import doubts_about_intervals, find_flaws
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import ESTIMATES, Figures
from quaysim.stats.parts import Parts
from quaysim.stats.warnings import ResultWarning


@dataclass
class ResultDraft:
    snapshot: Snapshot
    outline: Outline
    warmup: float
    is_random: bool
    is_cut_off: bool
    """Whether the run has begun, and could go on."""
    is_within_a_period: bool
    """Whether the model's schedules repeat, but have not yet done so while it was measured."""
    first_warnings: tuple[ResultWarning, ...]
    last_warnings: tuple[ResultWarning, ...]

    def result(self, **known: Any) -> Result:
        return lazy(Result, lambda name: {name: getattr(self, name)}, warmup=self.warmup, **known)

    @property
    def nodes(self) -> dict[str, Figures]:
        return self._parts.read_all()

    @cached_property
    def description(self) -> Description:
        return self.outline.description(lambda: self.snapshot.figures)

    @property
    def warnings(self) -> tuple[ResultWarning, ...]:
        parts = list(self._parts.values())
        doubts = doubts_about_intervals(parts, self._flaws, self.warmup, self.is_random, self.is_cut_off)
        return tuple(map(self._in_own_words, (*self.first_warnings, *self._flaws, *doubts, *self.last_warnings)))

    @cached_property
    def _parts(self) -> Parts:
        parts = self.snapshot.figures
        checked = without_false_intervals(parts, self._overloaded, self.warmup, self.is_random, self._channels)
        return with_dilution_marked(checked, self.first_warnings)

    @property
    def _main_warnings(self) -> tuple[ResultWarning, ...]:
        return tuple(map(self._in_own_words, (*self.first_warnings, *self._flaws, *self.last_warnings)))

    @cached_property
    def _overloaded(self) -> list[str]:
        return overloaded_parts(self.snapshot.figures, self.warmup, self.is_random)

    @cached_property
    def _flaws(self) -> list[ResultWarning]:
        growing = [path for path in self._overloaded if self._parts[path].occupancy.reason is Reason.GROWING]
        return list(find_flaws(self.snapshot.figures, growing, self.is_cut_off, self.is_within_a_period))

    def _in_own_words(self, warning: ResultWarning) -> ResultWarning:
        """With the model's name for the items, if all the parts that it is about have the same."""
        if "item" not in warning.finding:
            return warning
        # The links matter only for names that hold from a certain part on.
        description = self.description if any(self.outline.declared.item_names) else self.outline.declared
        names = {description.item_name(path) for path in warning.parts}
        if len(names) != 1:
            return warning
        return ResultWarning(names.pop().put_into(warning.finding), warning.remedy, warning.category, warning.parts)

    def _channels(self) -> list[tuple[str, str]]:
        """Those of the main flow. A side item's wait is no part of another item's stay."""
        return self.description.main_channels()


def with_part(result: Result, part: Figures) -> Result:
    """Like `dataclasses.replace`, but what has not been worked out stays so."""

    def work(name: str) -> dict[str, Any]:
        if name not in ("nodes", "_parts"):
            return {name: getattr(result, name)}
        parts = ChainMap({part.path: part}, cast(Any, result._parts))
        return {name: dict(parts) if name == "nodes" else parts}

    return lazy(Result, work)


def completed(result: Result) -> Result:
    """With all of it worked out, so that it no longer holds on to the model."""
    for part in worked_out(result).nodes.values():
        worked_out(part)
        for name in ESTIMATES:
            worked_out(getattr(part, name))
    return result
