"""What a yard reports, and what it looks like on the site plan."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.cranes import BlockCranes, RoamingCranes, YardCrane, YardCraneWork
from quaysim.port.yard.engine.yard import YardCore
from quaysim.port.yard.layout import BAY_METRES, Block
from quaysim.scene.live import Details
from quaysim.scene.marks import BlockMark, CraneMark
from quaysim.stats.chart_data import ChartData, ChartLayer
from quaysim.stats.engine.meters import LevelMeter
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_level, read_times, total_time
from quaysim.stats.traits import Trait

YARD_TRAITS = Trait.SHARED | Trait.STORES | Trait.STOCKS
CRANE_TRAITS = Trait.SHARED | Trait.LENDS
# With more blocks than this, a row or a line for each would bury the rest.
_MOST_BLOCKS_REPORTED = 100
_MOST_BLOCKS_CHARTED = 30
_MOST_COLOURS = 6
_MOST_POINTS_OF_A_BLOCK = 500


def cranes_label(yard: str) -> str:
    return f"{yard} cranes"


def block_path(yard: str, block: Block) -> str:
    return f"{yard}/{block.name}"


def capacity_of(core: YardCore) -> int:
    return sum(int(rail.block.capacity) for rail in core.rails)


def crane_count(core: YardCore, roaming: RoamingCranes | None) -> int:
    return sum(len(rail.cranes) for rail in core.rails) if roaming is None else len(roaming.cranes)


def yard_figures(core: YardCore, blocks: Sequence[Block], work: YardCraneWork) -> Figures:
    now, unit, digs = core.calendar.now, core.calendar.scale.unit, work.digs
    measures = {
        "rehandles": Measure(sum(int(rail.block.rehandles) for rail in core.rails)),
        "rehandles_per_retrieval": Measure(digs.total / int(digs.count) if digs.count else None, is_total=False),
    }
    return Figures(
        core.label,
        "yard",
        entered=core.left + core.inside,
        left=core.left,
        inside=core.inside,
        time=read_times(core.dwell, unit),
        wait=read_times(core.slot_waits, unit),
        occupancy=read_level(core.teu, now),
        utilization=_share(core.teu, now, capacity_of(core)),
        unit="TEU",
        capacity=capacity_of(core),
        measures=measures,
        traits=YARD_TRAITS,
        charts=[_occupancy_chart(core, blocks)],
    )


def crane_figures(core: YardCore, work: YardCraneWork, roaming: RoamingCranes | None) -> Figures:
    calendar, count = core.calendar, crane_count(core, roaming)
    now, unit = calendar.now, calendar.scale.unit
    measures = {"gantry_distance": Measure(sum(int(rail.bays_travelled) for rail in core.rails) * BAY_METRES, "m")}
    if roaming is not None:
        measures["block_changes"] = Measure(int(roaming.changes))
    return Figures(
        cranes_label(core.label),
        "cranes",
        entered=work.times.count + work.busy.value,
        left=work.times.count,
        inside=work.busy.value,
        time=read_times(work.times, unit),
        wait=read_times(work.waits, unit),
        occupancy=read_level(work.busy, now),
        utilization=_share(work.busy, now, count),
        busy_time=total_time(work.busy, now),
        duty_time=count * calendar.scale.number(now - calendar.measured_from),
        capacity=count,
        measures=measures,
        traits=CRANE_TRAITS,
    )


def block_figures(core: YardCore, blocks: Sequence[Block], roaming: RoamingCranes | None) -> Iterator[Figures]:
    now, unit = core.calendar.now, core.calendar.scale.unit
    for block, rail in zip(blocks, core.rails, strict=True) if len(blocks) <= _MOST_BLOCKS_REPORTED else ():
        stacks, cranes = rail.block, 1 if roaming is not None else len(rail.cranes)
        measures = {
            "rehandles": Measure(int(stacks.rehandles)),
            "crane_moves": Measure(int(rail.lifts)),
            "crane_utilization": Measure(_share(rail.busy, now, cranes).mean, is_total=False),
            "gantry_distance": Measure(int(rail.bays_travelled) * BAY_METRES, "m"),
        }
        yield Figures(
            block.name,
            "block",
            core.label,
            entered=stacks.left + stacks.boxes,
            left=stacks.left,
            inside=stacks.boxes,
            wait=read_times(rail.waits, unit),
            occupancy=read_level(stacks.teu, now),
            utilization=_share(stacks.teu, now, stacks.capacity),
            unit="TEU",
            capacity=int(stacks.capacity),
            measures=measures,
            lane_set=f"{core.label}: {block.takes!r}, {stacks.capacity} TEU, {cranes} cranes",
            traits=YARD_TRAITS,
        )


def _share(level: LevelMeter, now: int, of: int) -> Estimate:
    share = read_level(level, now, of, with_series=False)
    return replace(share, high=share.high and min(share.high, 1.0))


def _occupancy_chart(core: YardCore, blocks: Sequence[Block]) -> ChartData:
    """A large yard's blocks are drawn in runs of neighbours, and those that are kept for one use share a colour."""
    together, layers = math.ceil(len(blocks) / _MOST_BLOCKS_CHARTED), []
    by_use: dict[str, list[tuple[str, BlockCore]]] = defaultdict(list)
    for block, rail in zip(blocks, core.rails, strict=True):
        by_use[_kept_for(block)].append((block.name, rail.block))
    if not 1 < len(by_use) <= _MOST_COLOURS < len(blocks):
        by_use = {"": [(block.name, rail.block) for block, rail in zip(blocks, core.rails, strict=True)]}
    for use, alike in by_use.items():
        for first in range(0, len(alike), together):
            names, run = zip(*alike[first : first + together], strict=True)
            name, (times, shares) = " to ".join(dict.fromkeys((names[0], names[-1]))), _fullness(run, core.calendar.now)
            if len(by_use) == 1:
                layers.append(ChartLayer("line", name, times, shares))
            else:
                layers.append(ChartLayer("line", use or "other", times, shares, [name] * len(times)))
    caption = "A block's colour says what it is kept for." * (len(by_use) > 1)
    return ChartData("Occupancy by block", layers, "Slots taken (%)", caption=caption, y_range=(0, 100))


def _fullness(run: Sequence[BlockCore], now: int) -> tuple[list[float], list[float]]:
    """Times, and the per cent of these blocks' slots that is taken then."""
    levels = [read_level(block.teu, now) for block in run]
    teu, ends = list(map(sum, zip(*(level.series for level in levels), strict=True))), levels[0].series_times
    step, capacity = math.ceil(len(teu) / _MOST_POINTS_OF_A_BLOCK) or 1, sum(int(block.capacity) for block in run)
    middles = [(start + end) / 2 for start, end in zip((0, *ends), ends, strict=False)]
    return middles[::step], [100 * amount / capacity for amount in teu[::step]]


def _kept_for(block: Block) -> str:
    takes = block.takes
    return "" if takes is None else takes if isinstance(takes, str) else ", ".join(sorted(map(str, takes)))


def marks(core: YardCore, blocks: Sequence[Block], roaming: RoamingCranes | None) -> Iterator[BlockMark | CraneMark]:
    for block, rail in zip(blocks, core.rails, strict=True):
        stacks, path = rail.block, block_path(core.label, block)
        facts = {"boxes": f"{stacks.boxes:,}", "waiting for a crane": f"{rail.line.length:,}"}
        if block.takes is not None:
            facts["kept for"] = _kept_for(block)
        size = int(stacks.teu.value), int(stacks.capacity), int(stacks.bays), int(stacks.rows)
        yield BlockMark(path, *size, at=block.at, angle=block.angle, details=Details(facts=facts))
        for crane in rail.cranes if roaming is None else ():
            yield _crane_mark(core, crane, rail, f"{block.name}, crane {crane.number + 1}", path)
    for crane in sorted(roaming.cranes, key=lambda crane: crane.bay) if roaming is not None else ():
        path = block_path(core.label, blocks[crane.block])
        yield _crane_mark(core, crane, core.rails[crane.block], f"{core.label} crane {crane.number + 1}", path)


def _crane_mark(core: YardCore, crane: YardCrane, rail: BlockCranes, name: str, on: str) -> CraneMark:
    now, job, bay = core.calendar.now, crane.job, float(crane.bay)
    is_moving = job is not None and now < crane.arrives
    if is_moving:
        done = float(max(now - crane.sets_off, 0)) / float(max(crane.arrives - crane.sets_off, 1))
        bay = float(crane.from_bay) + float(crane.bay - crane.from_bay) * done
    box = None if job is None else job.box
    task = "" if job is None or box is None else f"{'stacks' if job.is_stacking else 'retrieves'} {box.value!s:.80}"
    began = min(crane.sets_off if is_moving else crane.arrives, now)
    return CraneMark(
        name,
        on,
        "idle" if job is None else "moving" if is_moving else "working",
        (bay + 0.5) / int(rail.block.bays),
        path=cranes_label(core.label),
        details=Details(job=task, since=None if job is None else core.calendar.scale.number(began)),
    )
