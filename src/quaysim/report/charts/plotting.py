"""What all charts share. A chart is a Plotly figure as a plain dict, so that making one does not import Plotly."""

import html
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from quaysim.report.text.spelling import readable

Chart = dict[str, Any]

# Each has a contrast of at least 3 to 1 on both the light and the dark page.
COLOURS = ("#2f7fc1", "#d1700f", "#1f9479", "#b25fb0", "#8a8a2a", "#d0526b")
BLUE = COLOURS[0]
GREY, FAINT = "#7d8894", "rgba(125,136,148,0.2)"
_FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'


def plotly_script() -> Path:
    """The file of plotly.js that comes with Plotly."""
    spec = find_spec("plotly")
    assert spec is not None
    return Path(str(spec.origin)).parent / "package_data" / "plotly.min.js"


def as_plotly(drawn: Chart, title: str) -> Any:
    """A chart that stands by itself, as a `plotly.graph_objects.Figure`."""
    import plotly.graph_objects as go

    layout = drawn["layout"] | {"title": {"text": literal(title)}, "template": "plotly_white"}
    layout |= {"height": layout["height"] + 150, "margin": {"t": 80}, "paper_bgcolor": None, "plot_bgcolor": None}
    return go.Figure(drawn["data"], layout)


def literal(text: str) -> str:
    """Users' text, safe from Plotly's tags, its %{templates} and its $formulas$."""
    return html.escape(readable(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": literal(title), "standoff": 8, "font": {"size": 12}},
        "automargin": True,
        "gridcolor": FAINT,
        "zerolinecolor": GREY,
        "separatethousands": True,
        "exponentformat": "none",
        **settings,
    }


def chart(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Chart:
    common = {
        "xaxis": x,
        "yaxis": y,
        "height": 250,
        "margin": {"l": 10, "r": 14, "t": 22, "b": 10},
        "font": {"family": _FONT, "size": 12},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": common | layout}


def rule(at: float, along: str = "x", dash: str = "dash") -> dict[str, Any]:
    """A line across the whole chart, at this value of one axis."""
    other = "y" if along == "x" else "x"
    ends = {f"{along}0": at, f"{along}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": f"{other} domain"}
    return {"type": "line", "line": {"color": GREY, "width": 1.5, "dash": dash}, **ends}


def note_above(text: str, at: float, anchor: str) -> dict[str, Any]:
    position = {"x": at, "xanchor": anchor, "y": 1, "yref": "y domain", "yanchor": "bottom"}
    return {"text": literal(text), "showarrow": False, "font": {"size": 11}, **position}


def compact(value: float) -> float:
    """As many digits as a chart can show, to keep a page small."""
    return float(f"{value:.6g}")
