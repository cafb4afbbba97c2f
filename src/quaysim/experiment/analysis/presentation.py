"""Turns a study's runs into the plain data that charts and reports are made from."""

from collections.abc import Mapping, Sequence
from typing import Any

from quaysim.experiment.analysis.evidence import Evidence
from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.asked import Constraint
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import Shown, baselines, by_file_names
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.report.charts.plotting import as_plotly
from quaysim.report.charts.sweep_charts import difference_chart, effect_caption, effect_chart
from quaysim.report.pages.assumptions import assumptions_of
from quaysim.report.pages.page import default_title
from quaysim.report.pages.study_page import Background
from quaysim.report.sweep import DESIGN, Outcomes, Sweep, describe_point, spelled_value
from quaysim.report.text.settings import without_folders
from quaysim.report.text.spelling import count, in_a_list, with_unit
from quaysim.stats.warnings import ResultWarning

_MOST_VALUES_LISTED = 12


class Presentation:
    """`targets` are drawn in the charts of their figures, and `marks` has a word for some of the points."""

    def __init__(
        self,
        evidence: Evidence,
        baseline: Mapping[str, Any] | None = None,
        targets: Sequence[Constraint] = (),
        marks: Mapping[int, str] = {},
    ) -> None:
        self._evidence, self._manifest, self._baseline, self._targets = evidence, evidence.manifest, baseline, targets
        pairs = {} if baseline is None else baselines(evidence.keys, baseline)
        self.sweep = Sweep(evidence.named, pairs, evidence.flaws, marks)
        self._samples = [evidence.as_told(index) for index in range(len(evidence.points))]
        self._differences = {index: evidence.as_told(index, to) for index, to in pairs.items()}

    def plot(self, figure: Figure, against: str | None) -> Any:
        sweep, outcomes = self.sweep, self.outcomes(figure)
        heading = outcomes.quantity.heading
        if self._baseline is not None:
            if against is not None:
                raise ModelError(
                    "A plot of differences has a row for each point. Give against= or baseline=, not both."
                )
            title = f"{heading}: {outcomes.quantity.name}, minus that with {describe_point(self._baseline)}"
            return as_plotly(difference_chart(sweep, outcomes), title)
        if against is not None and against not in sweep.points[0]:
            raise UnknownNameError(f"{against!r} is not varied. {suggest(against, sweep.points[0])}")
        against = against or next(iter(sweep.varied), None)
        return as_plotly(
            effect_chart(sweep, outcomes, against), f"{heading}: {effect_caption(sweep, outcomes, against)}"
        )

    def outcomes(self, figure: Figure) -> Outcomes:
        evidence, quantity = self._evidence, self._evidence.quantity(figure)
        targets = [each for each in self._targets if each.figure == figure] or [
            each for each in evidence.declared_targets if each.figure == figure
        ]
        return Outcomes(
            quantity,
            [sample.interval(figure).times(quantity.scale) for sample in self._samples],
            {index: sample.interval(figure).times(quantity.scale) for index, sample in self._differences.items()},
            {index for index in evidence.overloaded if evidence.drifts(index, figure)},
            [each.limit * quantity.scale for each in targets],
        )

    def busiest(self) -> dict[int, dict[str, float]]:
        """For each point, the utilization of its busiest part, and of those that the runs cannot tell from it."""
        return {index: parts for index, sample in enumerate(self._evidence.samples) if (parts := _busiest(sample))}

    def baseline_in_words(self) -> str:
        has_several = len(set(self.sweep.baselines.values())) > 1
        return (
            describe_point(by_file_names([self._baseline or {}])[0]) + ", with the other parameters equal" * has_several
        )

    def background(
        self, title: str | None, warnings: Sequence[ResultWarning], varied: Mapping[str, Any] | None = None
    ) -> Background:
        """`varied` has what to say of the varied parameters, if not all their values."""
        manifest, keys = self._manifest, self._evidence.keys
        values = {value for at in (manifest.defaults, manifest.fixed, *self._evidence.points) for value in at.values()}
        given = {value: value for value in values if isinstance(value, str)}
        described = {name: value for name, value in manifest.described.items() if name in keys[0]}
        return Background(
            title or ", ".join(map(default_title, manifest.scenarios)),
            self._lead(),
            [without_folders(warning, given) for warning in warnings],
            manifest.description,
            f"As it is built with {describe_point(by_file_names([described])[0])}." if described else "",
            assumptions_of(self._assumed(varied or {}), manifest.description.parameters),
            self._settings(),
        )

    def _assumed(self, given: Mapping[str, Any]) -> dict[str, dict[str, Shown]]:
        """The parameters' values: in a column for each design, or else in one."""
        manifest, points = self._manifest, self._evidence.points
        is_named = bool(manifest.set_by_design)
        varied = {
            name: _listed([point[name] for point in self._evidence.named])
            for name in self._evidence.keys[0]
            if not (is_named and name == DESIGN)
        }
        common = manifest.defaults | manifest.fixed | varied | dict(given)
        if not is_named:
            return {"Value": common}
        return {str(point[DESIGN]): common | {name: point[name] for name in manifest.set_by_design} for point in points}

    def _lead(self) -> str:
        points, varied = len(self.sweep.points), self.sweep.varied
        where = f" at each of {points:,} settings of {in_a_list(varied)}" if varied else ""
        if varied == [DESIGN]:
            where = f" of each of {points:,} designs"
        too_few = " Intervals need at least 2." * (self._evidence.most_replications < 2)
        return f"{self._evidence.extent(where)}, with seed {self._manifest.seed}.{too_few}"

    def _settings(self) -> dict[str, str]:
        manifest = self._manifest
        until = manifest.own_until if manifest.until is None else manifest.until
        warmup = manifest.own_warmup if manifest.warmup is None else manifest.warmup
        settings = {
            "Scenario": ", ".join(manifest.scenarios),
            "Each run ends at": "its own end" if until is None else self._time(until),
            "Warm-up": self._time(warmup) if warmup else "none",
            "Replications": self._evidence.replications_done,
            "Repeats": count(manifest.repeats) if manifest.repeats > 1 else "",
            "Seed": str(manifest.seed),
        }
        return {name: value for name, value in settings.items() if value}

    def _time(self, given: Any) -> str:
        return with_unit(f"{given:,.10g}", self._manifest.time_unit) if is_number(given) else str(given)


def _busiest(sample: Sample) -> dict[str, float]:
    """Of the parts that work, such as services and pools."""
    services = [label for label, measure in sample.figures if measure == "busy_time"]
    shares = {label: each for label in services if (each := sample.interval((label, "utilization"))).mean > 0}
    ranked = sorted(shares, key=lambda label: -shares[label].mean)
    if not ranked:
        return {}
    top = shares[ranked[0]]
    return {
        label: shares[label].mean for label in ranked if shares[label].mean == top.mean or shares[label].high >= top.low
    }


def _listed(values: Sequence[Shown]) -> str:
    unique = list(dict.fromkeys(values))
    in_order = sorted(unique, key=lambda value: float(value or 0)) if all(map(is_number, unique)) else unique
    distinct = [spelled_value(value) for value in in_order]
    if len(distinct) <= _MOST_VALUES_LISTED:
        return ", ".join(distinct)
    return f"{distinct[0]}, {distinct[1]}, …, {distinct[-1]} ({len(distinct):,} values)"
