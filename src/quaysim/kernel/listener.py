"""The base of everything that acts on each tick."""

from quaysim.kernel.clock import TickListenerBase, TimeModel
from quaysim.kernel.engine.ticks import Phase, TimeLapse


class TickListener(TickListenerBase):
    """An entity or a model that acts on each tick. Override either method or both; the other costs nothing."""

    clock: TimeModel
    """Set at registration. It has `now`, `date`, `at` and `after`."""

    def tick(self, lapse: TimeLapse) -> None:
        """The first phase. Each listener has the whole of the tick to spend."""

    def after_tick(self, lapse: TimeLapse) -> None:
        """The second phase, once every listener has had its tick. There is no time to spend."""

    def _phases(self) -> tuple[Phase | None, Phase | None]:
        return self._if_overridden("tick"), self._if_overridden("after_tick")

    def _if_overridden(self, name: str) -> Phase | None:
        method: Phase = getattr(self, name)
        return None if getattr(method, "__func__", None) is getattr(TickListener, name) else method
