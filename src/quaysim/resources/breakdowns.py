"""How machines fail."""

from dataclasses import dataclass
from typing import Any, Literal

from quaysim.kernel.checks import check_option
from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import Durations
from quaysim.kernel.time.units import to_micros
from quaysim.resources.engine.failures import FailureProcess, Machine
from quaysim.resources.model import Resources


@dataclass(frozen=True, kw_only=True)
class Breakdowns:
    """Each server, vehicle or unit of a pool fails on its own. Its job waits for the repair, and then goes on.

    `every` is the time from a repair to the next failure, and `repair` the time that it is then down, each a constant
    or a distribution. `every` counts only time at work, unless `by` is "clock".
    """

    every: Any
    repair: Any
    by: Literal["busy", "clock"] = "busy"

    def __post_init__(self) -> None:
        with located("Breakdowns"):
            check_option("by", self.by, ("busy", "clock"))
        for name, time in (("every", self.every), ("repair", self.repair)):
            with located(f"Breakdowns, {name}"):
                if as_distribution(time) is None and to_micros(time, 1_000) == 0 and name == "every":
                    raise ModelError("it must be above zero.")

    def _failure_process(self, resources: Resources, owner: Core, machine: Machine, number: int) -> FailureProcess:
        every, repair = (
            Durations(time, resources.stream(owner.label, f"{purpose} {number}"), resources.clock.scale)
            for purpose, time in (("failures", self.every), ("repairs", self.repair))
        )
        return FailureProcess(owner, machine, every, repair, self.by == "clock")


def check_breakdowns(breakdowns: object) -> None:
    if not (breakdowns is None or isinstance(breakdowns, Breakdowns)):
        raise ModelError(f"breakdowns= takes qs.Breakdowns(every=, repair=), not {breakdowns!r:.200}.")
