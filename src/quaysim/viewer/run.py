"""One watched run of a scenario."""

import json
import math
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from itertools import count
from typing import Any

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.units import Moment
from quaysim.report.text.time_spans import spelled_span
from quaysim.scene.description import Description
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario
from quaysim.viewer import panel
from quaysim.viewer.clock_face import clock_face
from quaysim.viewer.frames import Frames
from quaysim.viewer.governor import Governor
from quaysim.viewer.mailbox import Mailbox
from quaysim.viewer.pace import Pace

Explain = Callable[[Exception], str]

_SLOWEST, _FASTEST = 1e-6, 1e12
_numbers = count(1)


class ViewedRun:
    """It starts paused. Only the thread that calls `work` touches the model. Others get futures of JSON."""

    def __init__(self, scenario: Scenario, seed: int | None, until: Moment | None, explain: Explain) -> None:
        self.number = next(_numbers)
        self.description = Description()
        self.frames = Frames()
        self.result: Result | None = None
        """The final result, once the run has ended."""
        self.error = ""
        self._scenario, self._seed, self._until, self._explain = scenario, seed, until, explain
        self._pace = Pace(None)
        self._governor: Governor | None = None
        self._has_ended = False
        self._mailbox = Mailbox()

    def frame(self) -> Future[bytes]:
        return self._mailbox.ask("frame", None, self._frame)

    def figures(self, path: str | None, with_lanes: bool) -> Future[bytes]:
        """The figures of one part, or a line on each."""

        def answer() -> bytes:
            result = self._result_so_far()
            return as_json(panel.overview(result) if path is None else panel.details(result, path, with_lanes))

        return self._mailbox.ask("figures", (path, with_lanes), answer)

    def command(self, action: object, value: object = None) -> Future[bytes]:
        """Play, pause, step, set the speed, or run to a time."""

        def answer() -> bytes:
            if self._governor is not None and not self._has_ended:
                self._obey(self._governor, action, value)
            return b"{}"

        return self._mailbox.ask("command", object(), answer)

    def close(self) -> None:
        self._mailbox.close()

    def work(self) -> None:
        """Build the model, run it as told and answer questions, until it is closed."""
        try:
            self._build()
            self.result = self._sim.run(math.inf if self._end is None else self._until)
        except (Exception, SystemExit) as error:
            if not self._mailbox.is_closed:
                self.error = self._explain(error) if isinstance(error, Exception) else "The model called sys.exit()."
                print(self.error, file=sys.stderr)
        self._has_ended = True
        self._pace.pause()
        while not self._mailbox.is_closed:
            self._mailbox.wait(1)
            self._mailbox.answer()
        # Other threads may hold on to this run, but its model must be freed on this one.
        for name in ("_sim", "_clock", "_governor"):
            vars(self).pop(name, None)

    def _build(self) -> None:
        self._sim = self._scenario.start(self._seed)
        self._clock = clock = self._sim.model(TimeModel)
        self._end = clock.end_of(self._sim.until if self._until is None else self._until)
        self.description = self._sim.describe()
        # A time unit in each second suits most models. Those that count in seconds have vehicles that need longer.
        self._pace.speed = clock.pacer.factor if clock.pacer else max(int(clock.scale.unit) / 1e6, 10.0)
        self._governor = Governor(clock, self._end, self._pace, self._mailbox)

    def _obey(self, governor: Governor, action: object, value: object) -> None:
        if action == "play":
            self._pace.play()
        elif action == "pause":
            self._pace.pause()
        elif action == "step":
            governor.step()
        elif action == "speed":
            if value is not None and not (isinstance(value, int | float) and _SLOWEST <= value <= _FASTEST):
                raise ModelError(f"A speed is a factor from {_SLOWEST:g} to {_FASTEST:g}, not {value!r:.100}.")
            self._pace.speed = value
        elif action == "run to":
            self._pace.play(self._target(str(value)))
        else:
            raise ModelError(f"There is no command {action!r:.100}.")

    def _target(self, text: str) -> int:
        scale = self._clock.scale
        with located("Run to"):
            target = scale.moment(text)
            if target < self._pace.shown:
                raise ModelError(f"{scale.describe(target)} has passed. To see it again, restart first.")
            if self._end is not None and target > self._end:
                end = spelled_span(scale.number(self._end), scale.symbol)
                raise ModelError(f"the run ends after {end}. To go further, restart with a later end.")
        return target

    def _frame(self) -> bytes:
        pace = self._pace
        state = "failed" if self.error else "ended" if self._has_ended else "playing" if pace.is_playing else "paused"
        frame: dict[str, Any] = {"run": self.number, "state": state, "error": self.error}
        if self._governor is None:
            return as_json(frame)
        frame |= clock_face(self._clock.scale, max(pace.shown, self._clock.calendar.now), self._end)
        frame |= {"speed": pace.speed, "isRealTime": bool(self._clock.pacer), "hasTarget": pace.target is not None}
        try:
            with self._governor.at_time_shown():
                return as_json(frame | self.frames.pack(self._sim.live()))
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


def as_json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=float).encode()
