"""Works a result out from a snapshot, a field at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from quaysim.kernel.lazy import lazy, worked_out
from quaysim.scene.description import Description
from quaysim.simulation.collecting.snapshot import Outline, Snapshot
from quaysim.simulation.result import Result
from quaysim.stats.diagnosis.dilution import with_dilution_marked
from quaysim.stats.diagnosis.overload import without_false_intervals
from quaysim.stats.diagnosis.reasons import diagnose
from quaysim.stats.figures import ESTIMATES, Figures
from quaysim.stats.warnings import ResultWarning


@dataclass
class ResultDraft:
    snapshot: Snapshot
    outline: Outline
    warmup: float
    is_random: bool
    is_cut_off: bool
    """Whether the run has begun, and could go on."""
    first_warnings: tuple[ResultWarning, ...]
    last_warnings: tuple[ResultWarning, ...]

    def result(self, **known: Any) -> Result:
        return lazy(Result, lambda name: {name: getattr(self, name)}, warmup=self.warmup, **known)

    @cached_property
    def nodes(self) -> dict[str, Figures]:
        checked = without_false_intervals(self.snapshot.figures, self.warmup, self.is_random, self._channels)
        return with_dilution_marked(checked, self.first_warnings)

    @cached_property
    def description(self) -> Description:
        return self.outline.description(lambda: self.snapshot.figures)

    @property
    def warnings(self) -> tuple[ResultWarning, ...]:
        found = diagnose(list(self.nodes.values()), self.warmup, self.is_random, self.is_cut_off)
        return tuple(map(self._in_own_words, (*self.first_warnings, *found, *self.last_warnings)))

    def _in_own_words(self, warning: ResultWarning) -> ResultWarning:
        """With the model's name for the items, if all the parts that it is about have the same."""
        names = {self.description.item_name(path) for path in warning.parts} if "item" in warning.finding else set()
        if len(names) != 1:
            return warning
        return ResultWarning(names.pop().put_into(warning.finding), warning.remedy, warning.category, warning.parts)

    def _channels(self) -> list[tuple[str, str]]:
        """Those of the main flow. A side item's wait is no part of another item's stay."""
        return self.description.main_channels()


def with_part(result: Result, part: Figures) -> Result:
    """Like `dataclasses.replace`, but what has not been worked out stays so."""
    return lazy(Result, lambda name: {name: getattr(result, name)}, nodes={**result.nodes, part.path: part})


def completed(result: Result) -> Result:
    """With all of it worked out, so that it no longer holds on to the model."""
    for part in worked_out(result).nodes.values():
        for name in ESTIMATES:
            worked_out(getattr(part, name))
    return result
