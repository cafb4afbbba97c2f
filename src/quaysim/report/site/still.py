"""The site plan as one SVG picture, with the roads' congestion on it. assets/site.css colours it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rich.cells import cell_len

from quaysim.report.site.drawing import draw_site
from quaysim.report.site.glyphs import Glyph, Label, line
from quaysim.report.text.spelling import count, html_text, printable
from quaysim.report.text.time_spans import spelled_duration
from quaysim.scene.site import SitePlan
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_WIDTH, _MOST_HEIGHT, _MARGIN = 1000, 620, 26
_LETTER = 6.2
# The least share of the worst hold-up that each grade has, and the width of its line.
_GRADES = ((0.02, 2.5), (0.2, 4), (0.5, 6))
_MOST_PLACES = 5


class Still(NamedTuple):
    svg: str
    legend: list[tuple[str, str]]
    """The ink and the words of each entry."""
    congested: list[tuple[str, str]]
    """The worst places, and the time for which vehicles were held up there."""


def still_of(plan: SitePlan, figures: Mapping[str, Figures], now: float, time_unit: str) -> Still:
    glyphs, (left, bottom), (right, top) = draw_site(plan, now, time_unit)
    scale = min((_WIDTH - 2 * _MARGIN) / (right - left), (_MOST_HEIGHT - 2 * _MARGIN) / (top - bottom))
    height = round(scale * (top - bottom) + 2 * _MARGIN + 10)
    across, down = (_WIDTH - scale * (left + right)) / 2, _MARGIN + scale * top
    held = _hold_ups(figures.values())
    worst = max(held.values(), default=0)
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="site" viewBox="0 0 {_WIDTH} {height}" role="img"'
        f' aria-label="Plan of the site"><g transform="matrix({scale:.6g} 0 0 {-scale:.6g} {across:.1f} {down:.1f})">',
        *(
            f'<image href="{html_text(address)}" x="{x}" y="{-y - tall}" width="{wide}" height="{tall}"'
            ' transform="scale(1 -1)" preserveAspectRatio="none"/>'
            for address, (x, y), wide, tall in plan.backdrops
        ),
        *(_glyph(glyph) for glyph in glyphs if not glyph.is_raised),
        _path("".join(line([road.start, road.end]) for road in plan.roads), "road", 1.2),
    ]
    legend = list(dict.fromkeys((key[2], f"{key[0]} {key[1]}") for glyph in glyphs if (key := glyph.legend)))
    for grade, (least, width) in enumerate(_GRADES if worst and plan.roads else (), start=1):
        slow = (road for road in plan.roads if held.get(road[:2], 0) > least * worst)
        svg.append(_path("".join(line([road.start, road.end]) for road in slow), f"hold-up-{grade}", width))
        legend.append((f"hold-up-{grade}", f"Held up over {spelled_duration(least * worst, time_unit)}"))
    svg += [*(_glyph(glyph) for glyph in glyphs if glyph.is_raised), "</g>"]
    svg += [text for glyph in glyphs for label in glyph.labels for text in _text(label, scale, across, down)]
    svg += [_scale_bar(scale, height), "</svg>"]
    places = sorted(held, key=held.__getitem__, reverse=True)[:_MOST_PLACES]
    congested = [(printable(" → ".join(ends)), spelled_duration(held[ends], time_unit)) for ends in places]
    return Still("\n".join(svg), legend, congested)


def _hold_ups(parts: Iterable[Figures]) -> dict[tuple[str, str], float]:
    table = next((part.table for part in parts if Trait.ROADS in part.traits and "held_up_time" in part.table), {})
    rows = zip(*(table.get(column, ()) for column in ("start", "end", "held_up_time")), strict=False)
    return {(str(start), str(end)): float(time) for start, end, time in rows if time}


def _path(d: str, ink: str, width: float, opacity: float = 1, is_dashed: bool = False) -> str:
    paint = f"fill:none;stroke:var(--site-{ink});stroke-width:{width}" if width else f"fill:var(--site-{ink})"
    return f'<path d="{d}" style="{paint};opacity:{opacity}{";stroke-dasharray:5 4" * is_dashed}"/>' if d else ""


def _glyph(glyph: Glyph) -> str:
    x, y, angle = glyph.pose
    title = ": ".join(filter(None, (glyph.name, glyph.details.state)))
    return (
        f'<g transform="translate({x:.1f} {y:.1f}) rotate({angle:.2f})">'
        f"{f'<title>{html_text(title)}</title>' * bool(title)}{''.join(_path(*each) for each in glyph.strokes)}</g>"
    )


def _text(label: Label, scale: float, across: float, down: float) -> Iterator[str]:
    (x, y), (east, north) = label.at, label.side
    if text := next((text for text in label.texts if cell_len(text) * _LETTER <= label.room * scale), ""):
        x = across + scale * x + east * (cell_len(text) * _LETTER / 2 + 4)
        y = down - scale * y - 9 * north + 4
        yield f'<text x="{x:.1f}" y="{y:.1f}" class="{"minor" * label.is_minor}">{html_text(text)}</text>'


def _scale_bar(scale: float, height: float) -> str:
    power = 10 ** math.floor(math.log10(120 / scale))
    metres = power * next(step for step in (5, 2, 1) if step * power <= 120 / scale * (1 + 1e-9))
    return (
        _path(f"M14,{height - 8}h{metres * scale:.1f}", "edge", 2)
        + f'<text x="{14 + metres * scale / 2:.1f}" y="{height - 13}" class="minor">{count(metres)} m</text>'
    )
