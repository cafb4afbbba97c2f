"""The report of a study."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.formats.output import FilePath
from quaysim.report.charts.sweep_charts import MOST_DIFFERENCES, difference_chart, effect_caption, effect_chart
from quaysim.report.diagram.svg import draw_for_a_page
from quaysim.report.pages.page import Panel, write_page
from quaysim.report.sweep import DesignPoint, Interval, Outcomes, Sweep, describe_point
from quaysim.report.text.spelling import number, percent
from quaysim.scene.description import Description

_MOST_ROWS = 200
_MOST_PARAMETERS = 6
_MOST_FIGURES_TOLD = 4
_MOST_DIFFERENCES_TOLD = 4


class Cell(NamedTuple):
    mean: str
    margin: str
    is_clear: bool = False


def write_study_report(
    sweep: Sweep,
    figures: Sequence[Outcomes],
    description: Description,
    busiest: Mapping[int, tuple[str, float]],
    said_first: Sequence[str],
    path: FilePath,
    overwrite: bool,
    **about: Any,
) -> None:
    """`busiest` has each point's busiest part and its utilization. `about` goes to the template as it is."""
    effects = {
        name: [_effect_panel(sweep, outcomes, name) for outcomes in figures] for name in sweep.varied[:_MOST_PARAMETERS]
    }
    compared = [each for each in figures if any(difference.is_known for difference in each.differences.values())]
    differences = [Panel(each.label, each.name, difference_chart(sweep, each)) for each in compared]
    ranges = [sentence for outcomes in figures[:_MOST_FIGURES_TOLD] for sentence in _range_of(sweep, outcomes)]
    changes = list(_changes(sweep, compared[0])) if compared else []
    write_page(
        path,
        overwrite,
        "study.html",
        [panel for panels in effects.values() for panel in panels],
        [*(part.path for part in description.parts), *(each.label for each in figures), *dict(busiest.values())],
        sweep=sweep,
        figures=figures,
        findings=[*said_first, *ranges[:1], *changes, *_about_busiest(sweep, busiest), *ranges[1:]],
        diagram=draw_for_a_page(description),
        effects=effects,
        differences=differences,
        more_differences=len(sweep.baselines) - MOST_DIFFERENCES,
        means=_rows([dict(enumerate(each.intervals)) for each in figures], are_differences=False),
        paired=_rows([each.differences for each in figures], are_differences=True),
        more_rows=len(sweep.points) - _MOST_ROWS,
        **about,
    )


def _effect_panel(sweep: Sweep, outcomes: Outcomes, against: str) -> Panel:
    return Panel(outcomes.label, effect_caption(sweep, outcomes, against), effect_chart(sweep, outcomes, against))


def _subject(outcomes: Outcomes) -> str:
    if outcomes.measure == "value":
        return repr(outcomes.label)
    name = outcomes.name.replace("items ", "number of items ")
    link = "of" if name.endswith("utilization") else "to" if name.endswith("from arrival") else "at"
    if outcomes.measure.partition(".")[0] == "wait":
        link = "for"
    return f"the {name} {link} {outcomes.label!r}"


def _range_of(sweep: Sweep, outcomes: Outcomes) -> Iterator[str]:
    known = {index: interval for index, interval in enumerate(outcomes.intervals) if interval.is_known}
    if not known:
        return
    subject = _subject(outcomes)
    subject = subject[0].upper() + subject[1:]
    least, most = min(known, key=lambda index: known[index].mean), max(known, key=lambda index: known[index].mean)

    def at(index: int) -> str:
        where = f" with {sweep.name_of(index)}" if sweep.varied else ""
        doubt = f", where runs {sweep.flaws[index]}" if index in sweep.flaws else ""
        return f"{known[index].spelled(outcomes.unit)}{where}{doubt}"

    if len(known) == 1:
        yield f"{subject} is {at(least)}."
    elif least == most:
        yield f"{subject} is {known[least].spelled(outcomes.unit)} wherever it was measured."
    else:
        # Intervals may overlap where the paired difference, which is the sharper test, is clear.
        paired = [outcomes.differences[a] for a, b in ((least, most), (most, least)) if sweep.baselines.get(a) == b]
        is_unclear = known[least].high >= known[most].low and not any(each.leaves_out_zero for each in paired)
        overlap = " The two intervals overlap." * is_unclear
        yield f"{subject} is lowest at {at(least)}. It is highest at {at(most)}.{overlap}"


def _changes(sweep: Sweep, outcomes: Outcomes) -> Iterator[str]:
    known = {index: change for index, change in outcomes.differences.items() if change.has_ends}
    subject = _subject(outcomes)
    if len(known) > _MOST_DIFFERENCES_TOLD:
        lower, higher = sum(each.high < 0 for each in known.values()), sum(each.low > 0 for each in known.values())
        counts = {
            "clearly lower": lower,
            "clearly higher": higher,
            "not clearly different": len(known) - lower - higher,
        }
        verdicts = ", and ".join(f"{verdict} in {many:,}" for verdict, many in counts.items() if many)
        yield f"Of {len(known):,} comparisons with the baseline, {subject} is {verdicts}."
        return
    for index, change in known.items():
        step = _step(sweep, sweep.points[sweep.baselines[index]], sweep.points[index])
        doubt = sweep.flaws.get(index) or sweep.flaws.get(sweep.baselines[index])
        end = f", though some of these runs {doubt}." if doubt else "."
        if change.leaves_out_zero:
            size = Interval(abs(change.mean), *sorted((abs(change.low), abs(change.high))))
            verb = "lowers" if change.mean < 0 else "raises"
            yield f"{step} {verb} {subject} by {size.spelled(outcomes.difference_unit)}{end}"
        elif change.low == change.high:
            yield f"{step} does not change {subject}{end}"
        else:
            by = change.spelled(outcomes.difference_unit)
            yield f"{step} changes {subject} by {by}, which these runs cannot tell from no change{end}"


def _step(sweep: Sweep, start: DesignPoint, end: DesignPoint) -> str:
    same = {name: start[name] for name in sweep.varied if start[name] == end[name]}
    before, after = ({name: point[name] for name in sweep.varied if name not in same} for point in (start, end))
    opening = f"With {describe_point(same)}, going" if same else "Going"
    return f"{opening} from {describe_point(before)} to {describe_point(after)}"


def _about_busiest(sweep: Sweep, busiest: Mapping[int, tuple[str, float]]) -> Iterator[str]:
    where: dict[str, list[int]] = defaultdict(list)
    for index, (label, _) in busiest.items():
        where[label].append(index)
    phrases = []
    for label, indices in sorted(where.items(), key=lambda pair: -len(pair[1]))[:_MOST_FIGURES_TOLD]:
        shares = [busiest[index][1] for index in indices]
        span = " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))
        some = f" with {sweep.name_of(indices[0])}" if len(indices) == 1 else f" at {len(indices):,} points"
        phrases.append(f"{label!r}{some * (len(where) > 1)} (at work {span}% of the time)")
    if phrases:
        yield f"The busiest part is {'; '.join(phrases)}."


def _rows(columns: Sequence[Mapping[int, Interval]], are_differences: bool) -> dict[int, list[Cell]]:
    indices = list(columns[0])[:_MOST_ROWS] if columns else []
    return {index: [_cell(column[index], are_differences) for column in columns] for index in indices}


def _cell(interval: Interval, is_difference: bool) -> Cell:
    if not interval.is_known:
        return Cell("not known", "")
    sign = "+" if is_difference and interval.mean > 0 else ""
    margin = f"± {number(interval.high - interval.mean, 2)}" if interval.has_ends else ""
    return Cell(sign + number(interval.mean), margin, is_difference and interval.leaves_out_zero)
