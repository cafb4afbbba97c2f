"""One watched run of a scenario."""

import math
import sys
from collections.abc import Callable, Set
from concurrent.futures import Future
from contextlib import nullcontext
from functools import partial
from typing import Any

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.time.units import Moment
from quaysim.processes.model import Processes
from quaysim.report.text.time_spans import spelled_duration
from quaysim.scene.description import Description
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario
from quaysim.viewer.display import panel
from quaysim.viewer.display.clock_face import clock_face, read_moment, spelled_moment
from quaysim.viewer.display.frames import Frames, as_json
from quaysim.viewer.display.headline import headline
from quaysim.viewer.form import END, in_field
from quaysim.viewer.governor import Abandoned, Governor
from quaysim.viewer.mailbox import Mailbox

Explain = Callable[[Exception], str]

_SLOWEST, _FASTEST = 1e-6, 1e12


class ViewedRun:
    """It starts paused. Only the thread that calls `work` touches the model. Others get futures of JSON."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int | None,
        until: Moment | None,
        explain: Explain,
        identity: tuple[str, int] = ("", 1),
    ) -> None:
        """`identity` is that of its viewer, and its number there."""
        self._viewer, self.number = identity
        self.description = Description()
        self.frames = Frames()
        self.result: Result | None = None
        """The final result, once the run has ended."""
        self.error = ""
        self._scenario, self._seed, self._until, self._explain = scenario, seed, until, explain
        self._governor: Governor | None = None
        self._has_ended = False
        self._mailbox = Mailbox()

    def frame(self, asked_about: Set[str] = frozenset()) -> Future[bytes]:
        """With the details of the markers that have these ids."""
        return self._mailbox.ask("frame", asked_about, partial(self._frame, asked_about))

    def figures(self, path: str | None, with_lanes: bool) -> Future[bytes]:
        """The figures of one part, or a line on each."""

        def answer() -> bytes:
            result = self._result_so_far()
            figures = panel.overview(result) if path is None else panel.details(result, path, with_lanes)
            return as_json(figures | {"headline": headline(result, self._sim.warmup)})

        return self._mailbox.ask("figures", (path, with_lanes), answer)

    def command(self, action: object, value: object = None) -> Future[bytes]:
        """Play, pause, step, set the speed, or run to a time."""

        def answer() -> bytes:
            if self._governor is not None and not self._has_ended:
                self._obey(self._governor, action, value)
            return b"{}"

        return self.call(answer)

    def call(self, function: Callable[[], bytes]) -> Future[bytes]:
        """Have the model's thread call it between events."""
        return self._mailbox.ask("command", object(), function)

    def explained(self, error: Exception | SystemExit) -> str:
        return self._explain(error) if isinstance(error, Exception) else "The model called sys.exit()."

    def close(self) -> None:
        self._mailbox.close()

    def work(self) -> None:
        """Build the model, run it as told and answer questions, until it is closed."""
        try:
            if self._governor is None:
                self.build()
            self.result = self._sim.run(math.inf if self._end is None else self._until)
        except Abandoned:
            pass
        except (Exception, SystemExit) as error:
            self.error = self.explained(error)
            print(self.error, file=sys.stderr)
        self._has_ended = True
        while not self._mailbox.is_closed:
            self._mailbox.wait(1)
            self._mailbox.answer()
        # Other threads may hold on to this run, but its model must be freed on this one.
        for name in ("_sim", "_clock", "_governor"):
            vars(self).pop(name, None)

    def build(self) -> None:
        self._sim = self._scenario.start(self._seed)
        self._clock = clock = self._sim.model(TimeModel)
        with in_field(END, f"{END}: "):
            until = self._sim.until if self._until is None else self._until
            self._end = None if until is None or until == math.inf else clock.not_past(until)
        self.description, self._diagram_size = self._sim.describe(), 0
        self._governor = Governor(clock, self._end, self._mailbox)

    def _obey(self, governor: Governor, action: object, value: object) -> None:
        if action == "play":
            governor.play()
        elif action == "pause":
            governor.pause()
        elif action == "step":
            governor.step()
        elif action == "speed":
            if value is not None and not (isinstance(value, int | float) and _SLOWEST <= value <= _FASTEST):
                raise ModelError(f"A speed is a factor from {_SLOWEST:g} to {_FASTEST:g}, not {value!r:.100}.")
            governor.set_speed(value)
        elif action == "run to":
            governor.play(self._target(str(value), governor.shown))
        else:
            raise ModelError(f"There is no command {action!r:.100}.")

    def _target(self, text: str, now: int) -> int:
        scale = self._clock.scale
        with located("Run to"):
            target = read_moment(scale, text, now)
            if target < now:
                raise ModelError(f"{spelled_moment(scale, target)} has passed. To see it again, restart first.")
            if self._end is not None and target > self._end:
                end = spelled_duration(scale.number(self._end), scale.symbol)
                raise ModelError(f"the run ends after {end}. To go further, restart with a later end.")
        return target

    def _frame(self, asked_about: Set[str]) -> bytes:
        governor = self._governor
        state = "playing" if governor and governor.is_playing else "paused"
        state = "failed" if self.error else "ended" if self._has_ended else state
        frame: dict[str, Any] = {"viewer": self._viewer, "run": self.number, "state": state, "error": self.error}
        if governor is None:
            return as_json(frame)
        frame |= clock_face(self._clock.scale, max(governor.shown, self._clock.calendar.now), self._end)
        frame |= {"speed": governor.speed, "isRealTime": bool(self._clock.pacer)}
        if (size := self._sim.model(Processes).diagram_size()) != self._diagram_size:
            self._diagram_size, self.description = size, self._sim.describe()
        frame["diagramSize"] = size
        frame["hasDiagram"] = bool(self.description.parts)
        frame["hasTarget"] = state == "playing" and governor.target is not None
        try:
            with governor.at_time_shown():
                return as_json(frame | self.frames.pack(self._sim, asked_about))
        except Exception as error:
            return as_json(frame | {"error": self.error or self._explain(error)})

    def _result_so_far(self) -> Result:
        if self._governor is None:
            raise RunError("The model could not be built.")
        if self.result is not None:
            return self.result
        # Without an end, the run may turn out to have been over before the time that is shown.
        with nullcontext() if self._end is None else self._governor.at_time_shown():
            return self._sim.result()
