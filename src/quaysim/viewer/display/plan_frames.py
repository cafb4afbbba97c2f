"""The site plan, and what is said of things on the map, packed for the page."""

from typing import Any

from quaysim.kernel.time.timescale import Timescale
from quaysim.report.site.glyphs import Glyph
from quaysim.report.text.spelling import printable, shortened
from quaysim.report.text.time_spans import spelled_duration
from quaysim.scene.live import Details
from quaysim.viewer.display.clock_face import spelled_moment

_LONGEST_LINE = 200


def packed_glyph(glyph: Glyph, scale: Timescale, now: float) -> dict[str, Any]:
    return {
        "pose": [round(number, 1) for number in glyph.pose],
        "strokes": glyph.strokes,
        "labels": [
            [list(map(printable, texts)), round(x, 1), round(y, 1), round(room), side, is_minor]
            for texts, (x, y), room, side, is_minor in glyph.labels
        ],
        "card": card(glyph.name, glyph.details, scale, now) if glyph.name else None,
        "path": glyph.path,
        "legend": glyph.legend,
        "isRaised": glyph.is_raised,
    }


def card(name: str, details: Details, scale: Timescale, now: float) -> dict[str, Any]:
    """The name of something, and the lines under it."""
    since = ""
    if details.since is not None:
        lasted = spelled_duration(max(now - details.since, 0), scale.symbol)
        since = f"{spelled_moment(scale, round(details.since * int(scale.unit)))} ({lasted})"
    lines = {"state": details.state, "job": details.job, "waits for": details.waits_for, "since": since}
    texts = ((term, str(value)) for term, value in {**lines, **details.facts}.items())
    return {
        "name": printable(name),
        "lines": [[printable(term), shortened(text, _LONGEST_LINE)] for term, text in texts if text],
    }
