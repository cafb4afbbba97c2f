"""The charts of when a part is busy, and of what its items wait for."""

import math
from collections.abc import Sequence

from quaysim.kernel.time.units import WEEKDAYS
from quaysim.report.charts.part_charts import filled_steps, level_of
from quaysim.report.charts.plotting import BLUE, Chart, axis, chart, compact, literal, titled
from quaysim.report.text.causes import main_causes
from quaysim.report.text.lanes import set_paths
from quaysim.report.text.spelling import number, percent
from quaysim.stats.figures import Figures

_MOST_CAUSES = 8
_LONGEST_NAME = 32
# The axis is this many times as long as the longest bar, so that its figure fits beside it.
_ROOM_FOR_TEXT = 1.6


def week_chart(part: Figures, items: str) -> Chart | None:
    """A part's mean level in each hour of the week. None if it has no such profile."""
    quantity = level_of(part, items)
    if quantity is None or not (means := quantity.estimate.week):
        return None
    steps = filled_steps(range(len(means) + 1), means) | {
        "customdata": [f"{day} {hour:02}:00" for day in WEEKDAYS for hour in range(24)] + [f"{WEEKDAYS[-1]} 23:00"],
        "hovertemplate": f"%{{customdata}}: %{{y:,.3~r}} {literal(quantity.unit)}<extra></extra>",
    }
    days = {
        "tickvals": list(range(0, len(means), 24)),
        "ticktext": list(WEEKDAYS),
        "ticklabelposition": "outside right",
    }
    return chart(
        [steps],
        axis("Hour of the week (lines at midnight)", zeroline=False, range=[0, len(means)], **days),
        axis(titled(quantity.name, quantity.unit), rangemode="tozero"),
    )


def causes_chart(part: Figures, every_part: Sequence[Figures], time_unit: str, item: str) -> Chart | None:
    """A bar for each thing that a part's items waited for, the longest on top. None if they did not wait."""
    causes = main_causes(part, set_paths(every_part), _MOST_CAUSES)
    if not causes:
        return None
    names, times = zip(*causes, strict=True)
    places, total = list(range(len(times))), math.fsum(times)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [compact(time) for time in times],
        "y": places,
        "marker": {"color": BLUE},
        "text": [f"{number(time)} ({percent(time / total)}%)" for time in times],
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": [literal(name) for name in names],
        "hovertemplate": f"%{{customdata}}: %{{x:,.3~r}} {literal(time_unit)}<extra></extra>",
    }
    short = [literal(name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}") for name in names]
    return chart(
        [bars],
        axis(titled(f"Mean wait per {item}", time_unit), range=[0, _ROOM_FOR_TEXT * max(times)]),
        axis("Waited for", tickvals=places, ticktext=short, autorange="reversed", showgrid=False, zeroline=False),
    )
