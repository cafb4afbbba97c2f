"""A stretch of a run as one HTML file: the viewer's page, with the frames in it in place of a server."""

import base64
import gzip
import json
import re
from contextlib import suppress
from typing import Any

from quaysim.formats.output import FilePath, write_file
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import MICROSECOND, Moment
from quaysim.report.pages.page import check_report
from quaysim.report.sweep import spelled_value
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario
from quaysim.simulation.simulator import Simulator
from quaysim.viewer.display import panel
from quaysim.viewer.display.clock_face import clock_face, read_moment, spelled_moment
from quaysim.viewer.display.frames import Frames, as_json
from quaysim.viewer.display.headline import headline
from quaysim.viewer.display.layout import live_diagram
from quaysim.viewer.files import ASSETS, SHARED_STYLES
from quaysim.viewer.governor import Abandoned, Governor, usual_speed
from quaysim.viewer.mailbox import Mailbox

# A day in steps of 10 s where something drives, and of a minute elsewhere.
_MOST_FRAMES, _FRAMES_WITHOUT_ROADS = 8_640, 1_440
# A crowd gets fewer frames, so that the file stays small enough to send.
_MOST_POSITIONS = 900_000
_SHORTEST_STEP = 1_000_000
_FRAMES_PER_CHUNK = 240
_HEADLINES = 24
_ROOM = [930, 560]
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"


def record(
    scenario: Scenario,
    path: FilePath,
    *,
    start: Moment = 0,
    until: Moment | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> None:
    """Save a run from `start` to `until` as one HTML file, which plays it as the viewer does and works offline."""
    if not isinstance(scenario, Scenario):
        raise ModelError(f"record() takes a scenario with its parameters, as in port(gates=7), not {scenario!r:.100}.")
    write_recording(scenario.start(seed, real_time=False), path, start, until, overwrite)


def write_recording(sim: Simulator, path: FilePath, start: Moment, until: Moment | None, overwrite: bool) -> None:
    check_report(path, overwrite)
    clock = sim.model(TimeModel)
    with located("start"):
        first = read_moment(clock.scale, start, 0) if isinstance(start, str) else clock.scale.moment(start)
    last = clock.end_of(sim.until if until is None else until)
    if last is None or last <= first:
        raise ModelError('A recording needs an end that is after its start. Give one, such as until="1d".')
    recorder = _Recorder(sim, first, last)
    result = recorder.run()
    contents = {
        "settings": _settings(result),
        "diagram": live_diagram(result.description, None, _ROOM),
        "times": recorder.times,
        "maps": recorder.maps,
        "headlines": recorder.headlines,
        "overview": (overview := panel.overview(result)),
        "details": {path: panel.details(result, path, False) | {"charts": []} for path in result.nodes},
        "lanes": {
            row["path"]: panel.details(result, row["path"], True) | {"charts": []}
            for row in overview["rows"]
            if row["withLanes"]
        },
        "figuresAt": spelled_moment(clock.scale, clock.scale.moment(recorder.times[-1])),
        "secondsPerUnit": int(clock.scale.unit) / 1e6,
        "speed": usual_speed(clock),
        "framesPerChunk": _FRAMES_PER_CHUNK,
    }
    write_file(path, _page([_packed(contents), *recorder.chunks]).encode(), overwrite)


class _Recorder(Mailbox):
    """Takes a page's place before a governor, so that the run is the one that `quaysim run` makes."""

    def __init__(self, sim: Simulator, first: int, last: int) -> None:
        super().__init__()
        self.times: list[float] = []
        self.chunks: list[str] = []
        self.maps: dict[int, Any] = {}
        self.headlines: list[tuple[float, Any]] = []
        self._sim, self._clock, self._first, self._last = sim, sim.model(TimeModel), first, last
        # The warm-up may depend on the scenario's own end.
        self._end = max(last, self._clock.end_of(sim.until) or 0)
        self._frames = Frames()
        self._governor = Governor(self._clock, self._end, self)
        self._unpacked: list[Any] = []
        self._result: Result | None = None

    def run(self) -> Result:
        """The figures at the end of the stretch."""
        self._governor.play(self._first)
        with suppress(Abandoned):
            self._sim.run(self._end * MICROSECOND)
            if (now := self._clock.calendar.now) < self._first:
                raise ModelError(f"The run ends at {self._clock.scale.describe(now)}. Give an earlier start.")
            self._take_a_frame(is_last=True)
        assert self._result is not None
        return self._result

    def wait(self, seconds: float) -> None:
        """Nobody else asks, so there is nothing to wait for."""

    def answer(self, is_short_of_time: bool = False) -> None:
        governor = self._governor
        if not governor.is_playing:
            with governor.at_time_shown():
                markers = self._take_a_frame(is_last=governor.shown == self._last)
            if governor.shown == self._last:
                raise Abandoned
            number = min(_MOST_FRAMES, _MOST_POSITIONS // markers + 1) if markers else _FRAMES_WITHOUT_ROADS
            span = self._last - self._first
            step = max(-(-span // number), min(_SHORTEST_STEP, span // 100 + 1))
            governor.play(min(governor.shown + step, self._last))

    def _take_a_frame(self, is_last: bool) -> int:
        """It gives the number of markers."""
        micros = self._clock.calendar.now
        frame = clock_face(self._clock.scale, micros, self._last) | self._frames.pack(self._sim, None)
        self.times.append(frame["now"])
        self.maps[self._frames.road_map["version"]] = self._frames.road_map
        if is_last or (micros - self._first) * _HEADLINES >= (self._last - self._first) * len(self.headlines):
            self._result = self._sim.result()
            self.headlines.append((frame["now"], headline(self._result, self._sim.warmup)))
        self._unpacked.append(frame)
        if is_last or len(self._unpacked) == _FRAMES_PER_CHUNK:
            self.chunks.append(_packed(list(map(_changes, [None, *self._unpacked], self._unpacked))))
            self._unpacked = []
        return len(frame.get("map", {}).get("ids", ()))


def _settings(result: Result) -> dict[str, Any]:
    fields = [
        {"name": name, "text": spelled_value(value)[:80], "isFixed": True} for name, value in result.parameters.items()
    ]
    return {"name": result.name, "parameters": fields, "seed": str(result.seed)}


def _changes(old: Any, new: Any) -> Any:
    """`[new]`, or the changes by key or index where both have the same ones. `patched` in recorded.js undoes it."""
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        return {key: _changes(old[key], value) for key, value in new.items() if value != old[key]}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        changed = [index for index, value in enumerate(new) if value != old[index]]
        if 4 * len(changed) <= len(new):
            return {index: _changes(old[index], new[index]) for index in changed}
    return [new]


def _packed(data: object) -> str:
    return base64.b64encode(gzip.compress(as_json(data), 6, mtime=0)).decode()


def _page(packed: list[str]) -> str:
    """No text of the user's stands in it as it is, so none can become markup."""
    scripts = {path.name: path for path in ASSETS.glob("*.js")} | {"server.js": ASSETS / "recorded.js"}
    # A module in a data URL can import others only by a bare name.
    sources = {name: path.read_bytes().replace(b'from "./', b'from "') for name, path in scripts.items()}
    imports = {name: f"data:text/javascript;base64,{base64.b64encode(code).decode()}" for name, code in sources.items()}
    page = (ASSETS / "index.html").read_text(encoding="utf-8")
    styles = {path.name: path for path in (*SHARED_STYLES, *ASSETS.glob("*.css"))}
    page = re.sub(
        r'<link rel="stylesheet" href="assets/(.*?)">',
        lambda link: f"<style>{styles[link[1]].read_text(encoding='utf-8')}</style>",
        page,
    )
    opening = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n<link rel="icon" href="data:,">'
    return (
        page.replace('<link rel="icon" href="assets/icon.svg">', opening)
        .replace("<body>", '<body class="recorded">')
        .replace(
            '<script type="module" src="assets/main.js"></script>',
            f'<script type="importmap">{json.dumps({"imports": imports})}</script>\n'
            f'<script type="application/json" id="recording">{json.dumps(packed)}</script>\n'
            '<script type="module">import "main.js";</script>',
        )
    )
