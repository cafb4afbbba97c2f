"""What processes have in common: those with one label their figures, and those with one function too their draws."""

from typing import Any, Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.randomness.variates import Answers
from quaysim.processes.generators import may_return_a_value
from quaysim.resources.engine.causes import CauseTotals
from quaysim.stats.engine.meters import LevelMeter, TimeMeter


@final
class ProcessGroup:
    """The processes with one label. Those with none are grouped by their function, and are not measured."""

    def __init__(self, calendar: Calendar, label: str, is_measured: bool) -> None:
        self.label: Final = label
        self.is_measured: Final = is_measured
        self.counts_causes = is_measured
        self.started: i64 = 0
        self.failed: i64 = 0
        self.level: Final = LevelMeter(calendar)
        self.times: Final = TimeMeter(calendar)
        self.causes: Final = CauseTotals(calendar)
        self.has_been_interrupted = False
        # The addresses of the parts that they have used.
        self.used: Final[list[int]] = []
        self._is_used = vec[i64]()

    def uses(self, address: i64) -> None:
        if address >= len(self._is_used):
            self._is_used = extend(self._is_used, zeros(address + 1))
        if self._is_used[address] == 0:
            self._is_used[address] = 1
            self.used.append(address)


@final
class ProcessKind:
    """The processes with one function and one label."""

    def __init__(self, code: Any, function: str, label: Any, group: ProcessGroup) -> None:
        self.code: Final = code
        self.returns_values: Final[bool] = may_return_a_value(code)
        self.function: Final = function
        self.label: Final = label
        self.group: Final = group
        self.durations: Answers | None = None
