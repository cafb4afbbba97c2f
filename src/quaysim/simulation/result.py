"""What a run gives back."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from quaysim.formats.output import FilePath
from quaysim.formats.results import write_result
from quaysim.formats.tables.exports import export_tables
from quaysim.formats.tables.run_sheets import run_sheets
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError
from quaysim.kernel.labels import find_by_label, has_label
from quaysim.kernel.lazy import stand_in, worked_out
from quaysim.kernel.time.units import WEEKDAYS
from quaysim.scene.description import Description
from quaysim.scene.site import SitePlan
from quaysim.stats.chart_data import ChartData
from quaysim.stats.figures import COUNTS, ESTIMATES, Figures, main_level
from quaysim.stats.key_figures import KeyValue
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, as_warning, warnings_as_dict

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import polars as pl

# What each kind of chart needs.
_CHARTS = {
    "histogram": "Choose a part that holds items, a tally or a level.",
    "series": "Choose a part that holds items, or a level.",
    "week": "That needs a part that holds items or a level, a schedule that repeats, and a run of at least a day.",
    "causes": "Choose a part whose items have waited: result.causes() lists them.",
}


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The figures of one run. Print it for a table, or look a part up: `result["Entry gate"].utilization.mean`."""

    nodes: Mapping[str, Figures]
    """The figures of each part, by path."""
    duration: float
    """The simulated time that the figures cover, in `time_unit`. It leaves out the warm-up."""
    time_unit: str
    start: datetime
    seed: int
    replication: int = 0
    warmup: float = 0.0
    name: str = ""
    """The scenario's name."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[ResultWarning, ...] = ()
    """Reasons why some of these figures may mislead, each with its remedy."""
    description: Description = field(default_factory=Description)
    """The model's parts and links, from which its diagram is drawn, and what it declares."""
    site: SitePlan = field(default_factory=SitePlan)
    """What the site looked like at the end of the run."""
    charts: tuple[ChartData, ...] = ()
    """Those made with `sim.chart`. A part's own are in its figures."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "warnings", tuple(map(as_warning, self.warnings)))

    def __getitem__(self, label: str) -> Figures:
        return find_by_label(self._parts, label)

    def __contains__(self, label: object) -> bool:
        return has_label(self._parts, label)

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    def __eq__(self, other: object) -> bool:
        return self._as_saved() == other._as_saved() if isinstance(other, Result) else NotImplemented

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        from quaysim.report.tables.notebook import html_summary

        return html_summary(self._heading(), list(self.nodes.values()), self.time_unit, self.warnings, self.description)

    @property
    def key_figures(self) -> dict[str, KeyValue]:
        """The figures that the model has declared with `sim.key_figure`, by name."""
        return {figure.name: figure.read(self._parts) for figure in self.description.key_figures}

    @property
    def busy_time(self) -> float:
        """The time at work of all servers together."""
        return math.fsum(part.busy_time or 0 for part in self.nodes.values())

    @property
    def duty_time(self) -> float:
        """The time on duty of all servers together."""
        return math.fsum(part.duty_time or 0 for part in self.nodes.values())

    @property
    def distance(self) -> float | None:
        """The distance driven on the road model, if there is one."""
        return next((part.distance for part in self._roads() if part.distance is not None), None)

    def series(self, label: str) -> "pl.DataFrame":
        """A level over time, the warm-up included.

        It is a Polars frame with the `start`, `end`, `mean`, `min` and `max` of each step.
        """
        import polars as pl

        level = main_level(self[label])
        ends = level.series_times
        columns: dict[str, Any] = {"start": (0.0, *ends)[:-1], "end": ends, "mean": level.series}
        columns |= {"min": level.series_min or [None] * len(ends), "max": level.series_max or [None] * len(ends)}
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.Float64))

    def week(self, label: str) -> "pl.DataFrame":
        """A level by hour of the week on the wall clock: a Polars frame of `day`, `hour` and `mean`."""
        import polars as pl

        part = self[label]
        if not (means := main_level(part).week):
            raise ModelError(f"{part.path!r} has no profile by hour of the week. {_CHARTS['week']}")
        rows = [(WEEKDAYS[hour // 24], hour % 24, mean) for hour, mean in enumerate(means)]
        return pl.DataFrame(rows, {"day": pl.Enum(WEEKDAYS), "hour": pl.Int64, "mean": pl.Float64}, orient="row")

    def edges(self) -> "pl.DataFrame":
        """A Polars frame of the edges that fleets and drives have used, those with the longest hold-ups first.

        Its columns are `start` and `end` as text, the vehicles that `passed`, and their `held_up_time`.
        """
        import polars as pl

        schema = {"start": pl.String, "end": pl.String, "passed": pl.Int64, "held_up_time": pl.Float64}
        return pl.DataFrame(next((part.table for part in self._roads() if part.table), None), schema)

    def causes(self) -> "pl.DataFrame":
        """A Polars frame of why items waited: for each `label` and `cause`, the mean `time` per item."""
        import polars as pl

        rows = [(path, cause, time) for path, part in self.nodes.items() for cause, time in part.waited_for.items()]
        return pl.DataFrame(rows, {"label": pl.String, "cause": pl.String, "time": pl.Float64}, orient="row")

    def table(self, fold: bool = True) -> str:
        """The figures as text. Like lanes share a row, unless `fold` is False."""
        from quaysim.report.tables.table import summary

        return summary(
            self._heading(), list(self.nodes.values()), self.time_unit, self.warnings, fold, self.description
        )

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the whole result to a JSON file, which `qs.load` opens."""
        write_result(path, self._as_saved(), overwrite)

    def export(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write `to_frame()` to a .csv, .parquet or .xlsx file.

        A workbook also gets sheets of the warnings, the parameters, the run's seed and times, and the units.
        """
        export_tables(run_sheets(self._about(), self.to_frame(), self.nodes.values()), path, overwrite)

    def report(
        self,
        path: FilePath,
        *,
        title: str | None = None,
        notes: Mapping[str, str] | None = None,
        charts: "Mapping[str, go.Figure] | None" = None,
        overwrite: bool = False,
    ) -> None:
        """Write the findings, the diagram, charts and tables to one HTML file that works offline.

        `notes` adds plain texts of your own, and `charts` Plotly figures, each under its heading.
        """
        from quaysim.report.pages.additions import Additions
        from quaysim.report.pages.run_page import write_run_report

        additions = Additions.of(self.description.notes, notes, charts, self.charts, self.time_unit)
        write_run_report(
            self._about(), self.warnings, self.nodes, self.description, self.site, additions, path, title, overwrite
        )

    def plot(self, label: str, kind: str | None = None) -> "go.Figure":
        """A Plotly figure of a part, or the chart that `sim.chart` made under this title.

        `kind` is "histogram" for how its times or values are spread, "series" for its level over time, "week" for that
        by hour of the week, "causes" for what its items waited for, or the title of a chart of its own. The default is
        its first own chart, or else the histogram.
        """
        from quaysim.report.charts.own_charts import own_chart
        from quaysim.report.charts.part_charts import histogram_chart, series_chart
        from quaysim.report.charts.pattern_charts import causes_chart, week_chart
        from quaysim.report.charts.plotting import as_plotly

        unit = self.time_unit
        if kind is None and (made := [data for data in self.charts if data.title == label]):
            return as_plotly(own_chart(made[0], unit), label)
        part = self[label]
        items = self.description.item_name(part.path)
        own = {data.title: data for data in part.charts}
        kind = next(iter(own), "histogram") if kind is None else kind
        check_option("kind", kind, (*_CHARTS, *own))
        if kind in own:
            return as_plotly(own_chart(own[kind], unit), f"{part.path}: {kind}")
        chart = {
            "histogram": lambda: histogram_chart(part, unit, items.many),
            "series": lambda: series_chart(part, unit, self.warmup, items.many),
            "week": lambda: week_chart(part, items.many),
            "causes": lambda: causes_chart(part, list(self.nodes.values()), unit, items.one),
        }[kind]()
        if chart is None:
            raise ModelError(f"{part.path!r} has no {kind} to draw. {_CHARTS[kind]}")
        return as_plotly(chart, part.path)

    def to_dict(self) -> dict[str, Any]:
        """The run and its figures in a form that JSON can hold."""
        return self._about() | {
            "key_figures": {name: key.to_dict() for name, key in self.key_figures.items()},
            "nodes": {path: figures.to_dict() for path, figures in self.nodes.items()},
        }

    @property
    def _parts(self) -> Mapping[str, Figures]:
        """As `nodes`, but after a short run only those that are looked up are read."""
        return cast("Mapping[str, Figures]", stand_in(self, "nodes", "_parts"))

    @property
    def _main_warnings(self) -> tuple[ResultWarning, ...]:
        """As `warnings`, but those about intervals and start-up may be left out. They take every estimate to find."""
        return cast("tuple[ResultWarning, ...]", stand_in(self, "warnings", "_main_warnings"))

    def _roads(self) -> Iterator[Figures]:
        return (part for part in self.nodes.values() if Trait.ROADS in part.traits)

    def _about(self) -> dict[str, Any]:
        return {
            "scenario": self.name,
            "parameters": _plain(self.parameters),
            "seed": self.seed,
            "replication": self.replication,
            "start": self.start.isoformat(),
            "warmup": self.warmup,
            "duration": self.duration,
            "time_unit": self.time_unit,
            **warnings_as_dict(self.warnings),
        }

    def to_frame(self) -> "pl.DataFrame":
        """A Polars frame with a row for each part, and columns such as `entered`, `time_mean` and `time_p95`."""
        import polars as pl

        rows = [{"label": path, **_flat(figures)} for path, figures in self.nodes.items()]
        types = dict.fromkeys(("label", "kind", "unit", "main_cause"), pl.String) | dict.fromkeys(
            ("servers", "capacity", *COUNTS), pl.Int64
        )
        columns = ("label", *_flat(Figures("")), *(name for part in self.nodes.values() for name in part.measures))
        schema = {column: types.get(column, pl.Float64) for column in columns}
        return pl.DataFrame(rows, schema=schema)

    def _as_saved(self) -> dict[str, Any]:
        """A parameter may be any object, so it is saved, and compared, in its plain form."""
        return vars(worked_out(self)) | {"parameters": _plain(self.parameters)}

    def _heading(self) -> str:
        settings = ", ".join(f"{name}={_short(_plain(value))}" for name, value in self.parameters.items())
        warmup = f" after a warm-up of {self.warmup:,.10g} {self.time_unit}" if self.warmup else ""
        replication = f", replication {self.replication}" if self.replication else ""
        run = f"{self.duration:,.10g} {self.time_unit}{warmup}, seed {self.seed}{replication}"
        return f"{self.name}({settings}): {run}" if self.name else run


def _flat(figures: Figures) -> dict[str, Any]:
    row = figures.to_dict()
    for name in ESTIMATES:
        row |= {f"{name}_{figure}": value for figure, value in row.pop(name).items() if figure != "reason"}
    del row["measures"], row["waited_for"]
    causes = figures.waited_for.items()
    row["main_cause"], row["main_cause_time"] = max(causes, key=lambda pair: pair[1], default=(None, None))
    return row | {name: measure.value for name, measure in figures.measures.items()}


def _short(value: object) -> object:
    return float(f"{value:.6g}") if isinstance(value, float) and abs(value) < 1e6 else value


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    is_finite = isinstance(value, float) and abs(value) < float("inf")
    return value if is_finite or value is None or isinstance(value, int | str) else str(value)
