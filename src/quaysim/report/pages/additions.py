"""The text and the charts that a user adds to a report."""

import inspect
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.kernel.checks import check_kind
from quaysim.report.charts.own_charts import own_chart
from quaysim.report.charts.plotting import chart
from quaysim.report.pages.page import Panel
from quaysim.stats.chart_data import ChartData


class Additions(NamedTuple):
    notes: dict[str, list[str]]
    """The paragraphs under each heading."""
    panels: list[Panel]

    @classmethod
    def of(
        cls, declared: Mapping[str, str], notes: Any, charts: Any, made: Sequence[ChartData], time_unit: str
    ) -> "Additions":
        """The model's own notes and charts, then those that were passed to `report`."""
        check_kind("notes", notes, Mapping | None, 'texts by heading, such as {"Advice": "Build a seventh gate."}')
        check_kind("charts", charts, Mapping | None, 'Plotly figures by heading, such as {"Cost": figure}')
        return cls(
            {str(heading): _paragraphs(heading, text) for heading, text in {**declared, **(notes or {})}.items()},
            [Panel(data.title, data.caption, own_chart(data, time_unit)) for data in made]
            + [_panel(str(heading), figure) for heading, figure in (charts or {}).items()],
        )


def _paragraphs(heading: str, text: str) -> list[str]:
    check_kind(f"The note {heading!r}", text, str, "text")
    return [" ".join(block.split()) for block in re.split(r"\n\s*\n", inspect.cleandoc(text))]


def _panel(heading: str, figure: Any) -> Panel:
    import plotly.graph_objects as go

    check_kind(f"The chart {heading!r}", figure, go.Figure, "a Plotly figure")
    plain = json.loads(figure.to_json())
    # The page sets the colours and the width, so that the chart suits a dark page and a phone.
    own = {name: value for name, value in plain["layout"].items() if name not in ("template", "width", "margin")}
    axes = {name: {"automargin": True} | own.get(name, {}) for name in ("xaxis", "yaxis")}
    drawn = chart(plain["data"], {}, {}, height=340, showlegend=len(plain["data"]) > 1)
    drawn["layout"] |= own | axes | ({"margin": {"l": 10, "r": 14, "t": 60, "b": 10}} if "title" in own else {})
    return Panel(heading, "", drawn)
