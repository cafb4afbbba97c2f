"""Finds the reasons why a run's figures may mislead."""

from collections.abc import Iterator, Sequence

from quaysim.kernel.errors import listing
from quaysim.stats.diagnosis.overload import measured_series
from quaysim.stats.engine.batches import start_up_bias
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Parts
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

_MANY_AS_A_SHARE = 0.05
_MANY_AS_A_COUNT = 10
_BIAS_THAT_MATTERS = 0.01
_FEWEST_TO_JUDGE = 20


def find_flaws(
    parts: Parts, growing: Sequence[str], is_cut_off: bool, is_within_a_period: bool
) -> Iterator[ResultWarning]:
    """What puts the means themselves in doubt. `is_cut_off` says that the run has begun, and could go on."""
    if growing and is_within_a_period:
        yield ResultWarning(
            f"Overload, or a peak that will pass: the number of items in {listing(growing)} keeps growing, but less"
            " than one period of the schedules has been measured.",
            "Run for longer.",
            WarningCategory.OVERLOAD,
            growing,
        )
    elif growing:
        yield ResultWarning(
            f"Overload: the number of items in {listing(growing)} keeps growing, so more come than can be handled."
            " The waits depend on the length of the run, and have no interval.",
            "Add capacity, or lower the load."
            + (" If they wait for partners, too few of those come." if parts.having(Trait.PAIRS) else ""),
            WarningCategory.OVERLOAD,
            growing,
        )
    elif is_cut_off and (too_short := _little_finished(parts)) and not parts.having(Trait.FINITE):
        yield too_short
    crowded = parts.screened(lambda _traits, inside, _most, _entered: inside >= _MANY_AS_A_COUNT)
    yield from _still_inside([part for part in crowded if part.path not in growing])


def doubts_about_intervals(
    parts: Sequence[Figures], flaws: Sequence[ResultWarning], warmup: float, is_random: bool, is_cut_off: bool
) -> Iterator[ResultWarning]:
    """Why intervals are missing, or are not those of the long run, unless the `flaws` say so already."""
    if not is_random:
        if any(part.time.std or part.value.std for part in parts):
            yield ResultWarning(
                "There are no intervals, as nothing was drawn from the simulator's random streams.",
                "If your own functions are random, have them draw from sim.random(name).",
                WarningCategory.NOT_RANDOM,
            )
        return
    if any(flaw.category in (WarningCategory.OVERLOAD, WarningCategory.TOO_SHORT) for flaw in flaws):
        return
    if any(Trait.FINITE in part.traits for part in parts):  # there is no long run to get closer to
        return
    remedy = "Run for longer, or use replications."
    if any(part.time.reason is Reason.FEW_PERIODS for part in parts):
        yield ResultWarning(f"There are no intervals, as {Reason.FEW_PERIODS}.", remedy, WarningCategory.NO_INTERVALS)
        return
    if short := [part.path for part in parts if _lacks_an_interval(part)]:
        finding = f"The run is too short for intervals at {listing(short)}."
        yield ResultWarning(finding, remedy, WarningCategory.NO_INTERVALS, short)
    biases = {part.path: start_up_bias(measured_series(part.occupancy, warmup)) for part in parts if _may_fill(part)}
    # A run that has worked off a stock and ended, as when a ship is discharged, was meant to start full.
    biases = {path: bias for path, bias in biases.items() if is_cut_off or bias < 0}
    # After a warm-up, a level that began below its mean is high by chance, and not because of how it began.
    began_low = {
        part.path for part in parts if part.path in biases and part.occupancy.series[:1] < (part.occupancy.mean or 0,)
    }
    biases = {path: bias for path, bias in biases.items() if not warmup or (bias < 0) == (path in began_low)}
    if biases and abs(biases[worst := max(biases, key=lambda path: abs(biases[path]))]) > _BIAS_THAT_MATTERS:
        yield ResultWarning(
            f"The start of the run makes the mean number in {worst!r} about {abs(biases[worst]):.0%} too"
            f" {'high' if biases[worst] > 0 else 'low'}.",
            "If you want the long-run figures, give "
            + ("a longer warmup=." if warmup else 'warmup="auto" or a duration.'),
            WarningCategory.START_UP,
            [worst],
        )


def _little_finished(parts: Parts) -> ResultWarning | None:
    """If no item has finished, or only a few and fewer than are under way."""
    ends = parts.having(Trait.ENDS)
    finished = sum(part.left for part in ends)
    if finished >= _FEWEST_TO_JUDGE:
        return None
    groups = {part.group for part in parts.values()}
    skipped = Trait.STOCKS | Trait.SUBSET | Trait.SHARED | Trait.VALUE
    steps = [part for part in parts.values() if part.occupancy.mean is not None and not part.traits & skipped]
    under_way = sum(part.inside for part in steps if part.path not in groups)
    busiest = max((part.left + part.lost for part in steps), default=0)
    # A model may have no sink, or one that only rare items reach.
    is_short = finished < max(under_way, 1) if ends else busiest == 0 < under_way
    if not is_short or busiest >= 5 * _FEWEST_TO_JUDGE:
        return None
    done = f"only {finished:,} item{' has' if finished == 1 else 's have'}" if finished else "no item has"
    rest = f", and {under_way:,} {'is' if under_way == 1 else 'are'} still under way" if under_way else ""
    return ResultWarning(
        f"The run is too short to judge by: {done} finished{rest}.",
        "Run for longer.",
        WarningCategory.TOO_SHORT,
        [part.path for part in ends],
    )


def _lacks_an_interval(part: Figures) -> bool:
    # One lane of many, or a node that sees few items, is no reason to doubt the whole run.
    main = part.value if part.value.std is not None else part.time
    return (main.reason is Reason.CORRELATED and not part.lane_set) or (
        main.reason is Reason.TOO_FEW and Trait.ENDS in part.traits
    )


def _may_fill(part: Figures) -> bool:
    level = part.occupancy
    return Trait.STOCKS not in part.traits and (level.mean or 0) >= 0.5 and level.reason is not Reason.DILUTED


def are_many(unfinished: int, all_items: int) -> bool:
    """Whether times may be too low for leaving these out."""
    return unfinished >= max(_MANY_AS_A_COUNT, _MANY_AS_A_SHARE * all_items)


def _still_inside(parts: Sequence[Figures]) -> Iterator[ResultWarning]:
    crowded = [part for part in parts if are_many(part.inside, part.entered) and not _is_in_flow(part)]
    if crowded:
        worst = max(crowded, key=lambda part: part.inside)
        others = [part.path for part in crowded if part is not worst]
        yield ResultWarning(
            f"{worst.inside:,} of the {worst.entered:,} items that entered {worst.path!r} are still inside"
            + (f", and so are many in {listing(others)}" if others else "")
            + ". Times leave them out, so they may be too low.",
            "Run for longer.",
            WarningCategory.STILL_INSIDE,
            [worst.path, *others],
        )


def _is_in_flow(part: Figures) -> bool:
    """Whether the items inside are just passing through, as in a delay that holds about as many as it usually does."""
    is_steady = part.left > part.inside and part.inside <= 1.5 * (part.occupancy.mean or 0)
    is_passing = bool(part.traits & (Trait.DELAYS | Trait.MOVES))
    return Trait.STOCKS in part.traits or part.occupancy.mean is None or (is_passing and is_steady)
