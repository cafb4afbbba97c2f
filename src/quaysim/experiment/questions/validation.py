"""`validate`: a run or a study beside what was observed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from quaysim.experiment.analysis import digest
from quaysim.experiment.analysis.samples import Numbers, for_many
from quaysim.experiment.analysis.study import Study
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.questions.model_side import FINE_SHARES, ModelledSpread, ModelSide, RunSide, StudySide
from quaysim.experiment.questions.naming import named_figure
from quaysim.experiment.questions.observations import (
    Observations,
    is_sorted,
    observed_mean,
    observed_quantile,
    quantile_of,
    read_observations,
)
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import check_kind, is_number
from quaysim.kernel.errors import ModelError, listing, located
from quaysim.kernel.time.units import unit_micros
from quaysim.report.charts.plotting import as_plotly, titled
from quaysim.report.charts.question_charts import distributions_chart
from quaysim.report.pages.page import Panel
from quaysim.report.pages.study_page import Exhibit, write_answer_report
from quaysim.report.sweep import Answer, Interval, Quantity, capitalized
from quaysim.report.text.spelling import in_a_list, number
from quaysim.simulation.result import Result
from quaysim.stats.figures import is_a_time
from quaysim.stats.warnings import warnings_as_dict

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import polars as pl

Verdict: TypeAlias = Literal["agrees", "differs", "undecided"]

_QUANTILES = {"median": 0.5, "90th percentile": 0.9}
_MOST_CLASSES_DRAWN = 11
# The correction for many comparisons needs degrees of freedom. Each side of a difference has about this many values.
_BATCHES = 10


def validate(
    subject: Result | Study,
    observed: Any,
    of: Figure | str | None = None,
    *,
    column: str | Sequence[str] | None = None,
    by: str | None = None,
    unit: str | None = None,
    tolerance: float = 0.1,
    at: Mapping[str, Any] | None = None,
) -> Validation:
    """Compare a run or a study with observed values, overall and by class.

    Args:
        subject: The run or the study. Replications give the surer answer.
        observed: The values in the order of time: a list, a mapping from each class to its list, or a table or frame.
        of: A label and a measure, or the name of a key figure. The default is the model's first key figure.
        column: The table's column of values, or its two columns with the start and the end of each.
        by: Its column of classes, which are the keys of the node's `split_by`.
        unit: The time unit of the observed numbers. The default is the model's, or that of a key figure meant by `of`.
        tolerance: The difference that does not matter, as a share of what was observed.
        at: The point that was observed, in a study of several.
    """
    check_kind("What is validated", subject, Result | Study, "the result of a run, or a study")
    if not (is_number(tolerance) and 0 < tolerance < 1):
        raise ModelError(f"tolerance is a share between 0 and 1, such as 0.1, not {tolerance!r}.")
    if isinstance(subject, Result) and at is not None:
        raise ModelError("at= chooses a point of a study, but this is one run. Leave it out.")
    side: ModelSide = RunSide(subject) if isinstance(subject, Result) else StudySide(subject, at)
    figure = side.find(named_figure(of, side.description))
    if "." in figure[1] and not figure[1].startswith("waited_for"):
        raise ModelError(f"The whole distribution is compared, so name {figure[1].partition('.')[0]!r} as the measure.")
    own_unit = side.unit(figure)
    quantity = Quantity.of(*figure, own_unit, side.description)
    scale, read_in = (1 / quantity.scale, quantity.unit) if of is None or isinstance(of, str) else (1, own_unit)
    if unit is not None:
        with located("unit= is for times"):
            scale, read_in = unit_micros(unit) / unit_micros(own_unit), unit
    observations = read_observations(observed, column, by, scale, own_unit * is_a_time(figure[1]))
    return Validation(side, quantity, observations, read_in, tolerance)


class _Comparison(NamedTuple):
    """One statistic of one class, which is "" for all items."""

    key: str
    statistic: str
    observations: int
    observed: Interval
    model: Interval
    difference: Interval
    allowed: float


class Validation:
    """The answer of `validate`. Print it for the verdict and the differences."""

    def __init__(self, side: ModelSide, quantity: Quantity, seen: Observations, unit: str, tolerance: float) -> None:
        self._side, self._quantity, self._seen, self._unit, self._tolerance = side, quantity, seen, unit, tolerance
        label, measure = quantity.label, quantity.measure
        own = {path[len(label) + 2 : -1].casefold(): path for path in side.labels if path.startswith(f"{label} [")}
        if seen.by_class and not own.keys() & map(str.casefold, seen.by_class):
            fix = f"It has {listing(own)}." if own else "Give that node split_by=, or leave the classes out."
            raise ModelError(f"The model has none of the classes {listing(seen.by_class)} at {label!r}. {fix}")
        self._unknown = [key for key in seen.by_class if key.casefold() not in own]
        self._pairs = {"": (seen.overall, side.distribution((label, measure)))} | {
            key: (values, side.distribution((own[key.casefold()], measure)))
            for key, values in seen.by_class.items()
            if key not in self._unknown
        }
        self._rows = [row for key, pair in self._pairs.items() for row in _compared(key, *pair, tolerance)]
        verdicts = set(map(self._verdict_of, self._rows))
        self.verdict: Verdict = (
            "differs" if "differs" in verdicts else "agrees" if verdicts == {"agrees"} else "undecided"
        )
        """It "agrees" if all differences are surely within the tolerance, and "differs" if one is clearly not."""

    @property
    def message(self) -> str:
        """The question, the verdict and the reasons, each on a line."""
        return str(self._answer())

    def differences(self) -> pl.DataFrame:
        """For each `class` (null for all) and `statistic`: `count`, `observed`, `model`, and the model's excess.

        That is `difference`, with its 95% `low` and `high` and a `verdict`. All are in the model's units.
        """
        import polars as pl

        texts, numbers = ("class", "statistic"), ("observed", "model", "difference", "low", "high")
        schema = dict.fromkeys(texts, pl.String()) | {"count": pl.Int64()} | dict.fromkeys(numbers, pl.Float64())
        rows = [
            (
                row.key or None,
                row.statistic,
                row.observations,
                row.observed.mean,
                row.model.mean,
                *row.difference,
                self._verdict_of(row),
            )
            for row in self._rows
        ]
        return pl.DataFrame(rows, schema | {"verdict": pl.String()}, orient="row").fill_nan(None)

    def to_dict(self) -> dict[str, Any]:
        """The verdict and the differences in a form that JSON can hold."""
        asked = {"of": self._quantity[:2], "tolerance": self._tolerance}
        found = {"verdict": self.verdict, "message": self.message, "differences": self.differences().to_dicts()}
        return asked | found | warnings_as_dict(self._side.background(None).warnings)

    def plot(self, key: str | None = None) -> go.Figure:
        """Both distributions as a Plotly chart, of all items or of one class."""
        if (key or "") not in self._pairs:
            raise ModelError(f"There is no class {key!r}. Choose from {listing(filter(None, self._pairs))}.")
        panel = self._panel(key or "")
        figure: go.Figure = as_plotly(panel.chart, f"{panel.title}: {panel.caption}")
        return figure

    def report(self, path: FilePath, *, title: str | None = None, overwrite: bool = False) -> None:
        """Write the verdict, both distributions and the differences to one HTML file that works offline."""
        panels = [self._panel(key) for key in list(self._pairs)[: 1 + _MOST_CLASSES_DRAWN]]
        exhibit = Exhibit(panels, "A difference is the model's figure minus the observed one.", self._table())
        write_answer_report(self._side.background(title), self._answer(), exhibit, list(self._pairs), path, overwrite)

    def __repr__(self) -> str:
        about = self._side.background(None)
        table = digest.as_text(
            about.lead, digest.plain_grid(self._table()), [f"Warning: {each}" for each in about.warnings]
        )
        return f"{digest.answer_as_text(self._answer())}\n\n{table}"

    def _verdict_of(self, row: _Comparison) -> Verdict:
        if max(abs(row.difference.low), abs(row.difference.high)) <= row.allowed:
            return "agrees"
        return "differs" if self._is_clear(row) and abs(row.difference.mean) > row.allowed else "undecided"

    def _is_clear(self, row: _Comparison) -> bool:
        """Among many comparisons, one would often be off by chance."""
        return for_many(row.difference, _BATCHES, len(self._rows)).leaves_out_zero

    def _answer(self) -> Answer:
        quantity, within = self._quantity, f"{100 * self._tolerance:g}%"
        subject = quantity.subject.replace("the mean ", "the ", 1)
        question = f"Does the model give {subject} as it was observed, to within {within}?"
        wrong = [row for row in self._rows if self._verdict_of(row) == "differs"]
        wrong.sort(key=lambda row: row.allowed / abs(row.difference.mean))
        unsure = [row for row in self._rows if self._verdict_of(row) == "undecided"]
        if wrong:
            verdict = "No, the model differs from the observations."
        elif unsure and all(row.difference.has_ends and not self._is_clear(row) for row in self._rows):
            verdict = (
                f"Undecided: nothing speaks against the model, but the data are too few to confirm it to {within}."
            )
        elif unsure:
            verdict = f"Undecided: the data show no clear difference beyond {within}, but cannot rule one out."
        else:
            statistics = in_a_list(list(dict.fromkeys(row.statistic for row in self._rows)))
            verdict = (
                f"Yes, the model agrees in the {statistics}"
                + ", overall and in each class" * (len(self._pairs) > 1)
                + "."
            )
        told = [row for row in dict.fromkeys([self._rows[0], *wrong]) if row not in wrong[:1]]
        return Answer(
            question, verdict, [*map(self._told, told), *self._remarks(unsure)], self._told(wrong[0]) if wrong else ""
        )

    def _told(self, row: _Comparison) -> str:
        quantity = self._quantity
        model, observed = (quantity.spelled(each.without_ends()) for each in (row.model, row.observed))
        opening = f"For {row.key!r}, the" if row.key else "The"
        if row.difference.leaves_out_zero:
            gap = f"{quantity.spelled_change(row.difference.size())} too {'high' if row.difference.mean > 0 else 'low'}"
        else:
            gap = f"a difference of {quantity.spelled_change(row.difference)}"
        return f"{opening} {row.statistic} is {model} in the model and {observed} as observed: {gap}."

    def _remarks(self, unsure: Sequence[_Comparison]) -> Iterator[str]:
        seen = self._seen
        if self._pairs[""][1].is_drifting:
            yield "The model is overloaded, so its figure depends on the length of the run and has no interval."
        elif unsure:
            by_key = {key: [row.statistic for row in unsure if row.key == key] for key in self._pairs}
            open_ = [
                f"the {in_a_list(names)} of {repr(key) if key else 'all'}" for key, names in by_key.items() if names
            ]
            noise = sum(1 if _arm(row.model) > _arm(row.observed) else -1 for row in unsure)
            remedy = "More replications or longer runs" if noise > 0 else "More observations"
            yield f"Left open: {'; '.join(open_)}. {remedy} would help most."
        if self._unknown:
            yield f"The model has no items of the classes {listing(self._unknown)}. They count only among all."
        if is_sorted(seen.overall):
            yield "The observations are sorted by size, so they are taken as independent. Give them in order of time."
        unit, skipped = (
            f", read in {self._unit}" * bool(self._unit),
            f" {seen.skipped:,} more are empty." * bool(seen.skipped),
        )
        yield f"There are {len(seen.overall):,} observations{unit}.{skipped}"

    def _panel(self, key: str) -> Panel:
        (values, model), quantity = self._pairs[key], self._quantity
        curves = {"observed": {share: quantile_of(values, share) * quantity.scale for share in FINE_SHARES}}
        if model.quantiles:
            curves["model"] = {share: each.mean * quantity.scale for share, each in model.quantiles.items()}
        elif model.mean.is_known:
            curves["the model's mean"] = dict.fromkeys((0.0, 1.0), model.mean.mean * quantity.scale)
        name = quantity.title or capitalized(quantity.name.removeprefix("mean "))
        chart = distributions_chart(curves, titled(name, quantity.unit))
        return Panel(key or quantity.heading, f"{len(values):,} observations, and the model", chart)

    def _table(self) -> list[list[str]]:
        scale, unit = self._quantity.scale, self._quantity.unit
        rows = [["", titled("Observed", unit), titled("Model", unit), "Difference", "95% interval", "Verdict"]]
        for row in self._rows:
            means = [
                number(each.mean * scale) if each.is_known else "-"
                for each in (row.observed, row.model, row.difference)
            ]
            name = capitalized(row.statistic) + f", {row.key}" * bool(row.key)
            rows.append([name, *means, row.difference.times(scale).ends(), self._verdict_of(row)])
        return rows


def _compared(key: str, values: Numbers, model: ModelledSpread, tolerance: float) -> Iterator[_Comparison]:
    pairs = {"mean": (observed_mean(values), model.mean)} | {
        name: (observed_quantile(values, share), model.quantiles[share])
        for name, share in _QUANTILES.items()
        if share in model.quantiles
    }
    # A short stretch of a busy queue may be calm throughout, and so hide how much it could vary. The model knows that.
    own, expected = pairs["mean"][0].reach, model.mean.reach * math.sqrt(model.items / len(values))
    factor = expected / own if 0 < own < expected and not model.is_drifting else 1
    for name, (narrow, simulated) in pairs.items():
        seen = narrow.widened(factor)
        if model.is_drifting:
            simulated = simulated.without_ends()
        elif model.items and not simulated.has_ends:
            # If the model is true, one run is as noisy as so many observations would be.
            reach = seen.reach * math.sqrt(len(values) / model.items)
            simulated = Interval(simulated.mean, simulated.mean - reach, simulated.mean + reach)
        # A median wait may be nothing at all, and then the mean says what is small.
        allowed = tolerance * max(abs(seen.mean), abs(float(values.mean())))
        yield _Comparison(key, name, len(values), seen, simulated, _minus(simulated, seen), allowed)


def _minus(model: Interval, seen: Interval) -> Interval:
    """The two are independent, so the arms of their intervals add as squares."""
    mean = model.mean - seen.mean
    below, above = (
        math.hypot(model.mean - model.low, seen.high - seen.mean),
        math.hypot(model.high - model.mean, seen.mean - seen.low),
    )
    return Interval(mean, mean - below, mean + above)


def _arm(interval: Interval) -> float:
    return interval.reach if interval.has_ends else math.inf
