"""The yard: blocks at right angles to the quay, each with two gantry cranes, and as long as their boxes need."""

import math
from operator import attrgetter

import quaysim as qs

from . import layout
from .cargo import FORTY_FOOT_SHARE, Box, Cargo

ROWS = 8
# Transshipment has blocks of its own. If exports could fill them, ships could neither discharge nor get on to loading.
USES = {"I": "import", "X": "export", "T": "transshipment", "E": "empty"}
# What the blocks are for, from west to east.
PLAN = "XITXIE" * 4
# Boxes come by the shipload, and no trucks come on Sundays, so at the peak a block holds this many days' more boxes.
PEAK_DAYS, PEAK_OCCUPANCY = 2, 0.9


def build(cargo: Cargo, tiers: int, boxes: list[Box]) -> qs.Yard:
    blocks = []
    for number, use in enumerate(PLAN):
        # Little's law gives the boxes in the yard.
        held = cargo.per_day[USES[use]] * (cargo.dwell_days[USES[use]] + PEAK_DAYS)
        slots = held * (1 + FORTY_FOOT_SHARE) / PEAK_OCCUPANCY / PLAN.count(use)
        bays = 2 * max(math.ceil(slots / (ROWS * tiers - (tiers - 1)) / 2), 2)
        middle = layout.block_middle(number, bays)
        blocks.append(qs.Block(f"{use}{number + 1}", bays=bays, takes=USES[use], at=middle, angle=90))
    return qs.Yard(
        "Yard",
        blocks,
        rows=ROWS,
        tiers=tiers,
        stacking="by_group",
        group=attrgetter("call"),
        kind=attrgetter("kind"),
        feet=attrgetter("feet"),
        initial=boxes,
        cranes=2,
        lift=qs.gamma(mean="90 s", std="20 s"),
        rehandle=qs.gamma(mean="90 s", std="20 s"),
        gantry_speed=3,
    )
