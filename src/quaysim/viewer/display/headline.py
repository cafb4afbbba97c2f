"""What stands at the top of the page while a model runs: key figures, causes of waiting, and warnings."""

from collections import Counter, defaultdict
from typing import Any

from quaysim.kernel.time.units import Moment
from quaysim.report.sweep import capitalized
from quaysim.report.text.key_figures import spelled_target
from quaysim.report.text.lanes import set_paths
from quaysim.report.text.spelling import count, printable, with_unit
from quaysim.report.text.wording import Wording
from quaysim.simulation.result import Result
from quaysim.stats.key_figures import KeyValue
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import WarningCategory

# The others are about the statistics of a finished run, and would show at the start of every one.
_URGENT = {WarningCategory.OVERLOAD, WarningCategory.STUCK, WarningCategory.INPUT, WarningCategory.OTHER}
_MOST_CAUSES, _LEAST_SHARE = 3, 0.01


def headline(result: Result, warmup: Moment | None) -> dict[str, Any]:
    """`warmup` is the model's own. During one of a given length, queues are expected to grow."""
    is_warming_up = bool(warmup) and not result.warmup
    urgent = _URGENT - {WarningCategory.OVERLOAD} if is_warming_up and warmup != "auto" else _URGENT
    tiles = [_tile(figure.read(result.nodes)) for figure in result.description.key_figures]
    return {
        "figures": tiles,
        "isWarmingUp": is_warming_up,
        "causes": _causes(result),
        "warnings": [printable(warning.finding) for warning in result.warnings if warning.category in urgent],
    }


def _tile(key: KeyValue) -> dict[str, Any]:
    # Many figures have to share one line.
    target = spelled_target(key.figure).replace("at most", "≤").replace("at least", "≥")
    target = target.removesuffix(key.figure.unit).rstrip()
    return {
        "name": printable(key.figure.name),
        "value": "not yet known" if key.value is None else printable(with_unit(count(key.value), key.figure.unit)),
        "note": printable(f"{'misses ' * (key.is_met is False)}target {target}" if target else ""),
        "isMissed": key.is_met is False,
    }


def _causes(result: Result) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each sort of item, a heading and each cause's share of its waiting. Like lanes count as one."""
    parts = [part for part in result.nodes.values() if Trait.SUBSET not in part.traits]
    names = set_paths(parts)
    waited: dict[str, Counter[str]] = defaultdict(Counter)
    wording = Wording(result.description, result.time_unit)
    for part in parts:
        is_in_store = Trait.WAITS in part.traits and not wording.is_a_wait(part)
        for cause, time in () if is_in_store else part.waited_for.items():
            name = " or ".join(wording.watched_by(part)) if cause == part.path else ""
            waited[wording.items(part).many].update({name or names.get(cause, cause): time * part.left})
    sorts = [(items, times) for items, times in waited.items() if times.total() > 0][:_MOST_CAUSES]
    return [
        (printable(f"{capitalized(items)} wait for"), _shares(times, _MOST_CAUSES // len(sorts)))
        for items, times in sorts
    ]


def _shares(times: Counter[str], most: int) -> list[tuple[str, str]]:
    shares = ((cause, time / times.total()) for cause, time in times.most_common(most))
    return [(printable(cause), f"{share:.0%}") for cause, share in shares if share >= _LEAST_SHARE]
