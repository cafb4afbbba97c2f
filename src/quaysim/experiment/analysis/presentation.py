"""Turns a study's runs into the plain data that charts and reports are made from."""

from collections.abc import Mapping, Sequence
from typing import Any

from quaysim.experiment.analysis.best import Best
from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.analysis.warnings import flaws_by_point
from quaysim.experiment.outcomes import Figure, Outcome, Run
from quaysim.experiment.points import Shown, baselines
from quaysim.experiment.stores.manifest import Manifest
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.report.charts.plotting import as_plotly
from quaysim.report.charts.sweep_charts import difference_chart, effect_caption, effect_chart
from quaysim.report.pages.page import default_title
from quaysim.report.pages.study_page import write_study_report
from quaysim.report.sweep import Interval, Outcomes, Sweep, describe_point, spelled_value
from quaysim.report.text.spelling import count, with_unit
from quaysim.stats.figures import is_a_time
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning

_MOST_VALUES_LISTED = 12


class Presentation:
    def __init__(
        self,
        manifest: Manifest,
        outcomes: Mapping[Run, Outcome],
        samples: Sequence[Sample],
        baseline: Mapping[str, Any] | None,
    ) -> None:
        self._manifest, self._samples, self._baseline = manifest, samples, baseline
        points = [point.values for point in manifest.points]
        self._sweep = Sweep(points, {} if baseline is None else baselines(points, baseline), flaws_by_point(outcomes))
        self._differences = {index: samples[index].minus(samples[to]) for index, to in self._sweep.baselines.items()}
        layouts = {id(outcome.units): outcome for outcome in outcomes.values() if outcome.units}
        self._units = [dict(zip(outcome.figures, outcome.units, strict=True)) for outcome in layouts.values()]

    def plot(self, figure: Figure, against: str | None) -> Any:
        sweep, outcomes = self._sweep, self._outcomes(figure)
        if self._baseline is not None:
            if against is not None:
                raise ModelError(
                    "A plot of differences has a row for each point. Give against= or baseline=, not both."
                )
            title = f"{outcomes.label}: {outcomes.name}, minus that with {describe_point(self._baseline)}"
            return as_plotly(difference_chart(sweep, outcomes), title)
        if against is not None and against not in sweep.points[0]:
            raise UnknownNameError(f"{against!r} is not varied. {suggest(against, sweep.points[0])}")
        against = against or next(iter(sweep.varied), None)
        title = f"{outcomes.label}: {effect_caption(sweep, outcomes, against)}"
        return as_plotly(effect_chart(sweep, outcomes, against), title)

    def report(
        self,
        path: FilePath,
        figures: Sequence[Figure],
        best: Best | None,
        warnings: Sequence[ResultWarning],
        title: str | None,
        overwrite: bool,
    ) -> None:
        manifest, sweep = self._manifest, self._sweep
        if not (best is None or isinstance(best, Best)):
            raise ModelError(f"best takes what study.best() returns, not {best!r:.200}.")
        write_study_report(
            sweep,
            [self._outcomes(figure) for figure in figures],
            manifest.description,
            {index: busiest for index, sample in enumerate(self._samples) if (busiest := _busiest(sample))},
            [best.message] if best else [],
            path,
            overwrite,
            title=title or ", ".join(map(default_title, manifest.scenarios)),
            lead=self._lead(),
            warnings=warnings,
            baseline=describe_point(self._baseline or {})
            + ", with the other parameters equal" * (len(set(sweep.baselines.values())) > 1),
            drawn_for=f"As it is built with {describe_point(manifest.described)}." if manifest.described else "",
            varied={name: _listed([point[name] for point in sweep.points]) for name in sweep.points[0]},
            fixed=manifest.defaults | manifest.fixed,
            settings=self._settings(),
        )

    def _outcomes(self, figure: Figure) -> Outcomes:
        is_share = figure[1].partition(".")[0] == "utilization"

        def interval(sample: Sample) -> Interval:
            return Interval(*(value * (100 if is_share else 1) for value in sample.interval(figure)))

        differences = {index: interval(sample) for index, sample in self._differences.items()}
        unit = "%" if is_share else self._unit(figure)
        traits = next((part.traits for part in self._manifest.description.parts if part.path == figure[0]), Trait.NONE)
        return Outcomes(*figure, unit, [interval(sample) for sample in self._samples], differences, traits)

    def _unit(self, figure: Figure) -> str:
        """Scenarios may differ in it, and the reader must then see so."""
        units = dict.fromkeys(layout[figure] for layout in self._units if figure in layout)
        return " or ".join(filter(None, units)) if units else self._manifest.time_unit * is_a_time(figure[1])

    def _lead(self) -> str:
        points, varied = len(self._sweep.points), self._sweep.varied
        replications = max(point.replications for point in self._manifest.points)
        runs = f"{replications:,} replication{'s' * (replications > 1)}"
        where = f" at each of {points:,} settings of {' and '.join(varied)}" if varied else ""
        return f"{runs}{where}, with seed {self._manifest.seed}." + " Intervals need at least 2." * (replications < 2)

    def _settings(self) -> dict[str, str]:
        manifest = self._manifest
        until = manifest.own_until if manifest.until is None else manifest.until
        warmup = manifest.own_warmup if manifest.warmup is None else manifest.warmup
        replications = [point.replications for point in manifest.points]
        settings = {
            "Scenario": ", ".join(manifest.scenarios),
            "Each run ends at": "its own end" if until is None else self._time(until),
            "Warm-up": self._time(warmup) if warmup else "none",
            "Replications": " to ".join(map(count, sorted({min(replications), max(replications)}))),
            "Repeats": count(manifest.repeats) if manifest.repeats > 1 else "",
            "Seed": str(manifest.seed),
        }
        return {name: value for name, value in settings.items() if value}

    def _time(self, given: Any) -> str:
        return with_unit(f"{given:,.10g}", self._manifest.time_unit) if is_number(given) else str(given)


def _busiest(sample: Sample) -> tuple[str, float] | None:
    """Of the parts that work, such as services and pools, the one with the highest utilization."""
    services = [label for label, measure in sample.figures if measure == "busy_time"]
    shares = {label: share for label in services if (share := sample.interval((label, "utilization")).mean) > 0}
    return max(shares.items(), key=lambda pair: pair[1], default=None)


def _listed(values: Sequence[Shown]) -> str:
    distinct = [spelled_value(value) for value in dict.fromkeys(values)]
    if len(distinct) <= _MOST_VALUES_LISTED:
        return ", ".join(distinct)
    return f"{distinct[0]}, {distinct[1]}, …, {distinct[-1]} ({len(distinct):,} values)"
