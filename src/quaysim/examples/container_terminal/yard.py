"""The yard: blocks at right angles to the quay, each with two gantry cranes, and as long as their boxes need."""

import math
from operator import attrgetter

import quaysim as qs

from . import layout
from .cargo import FORTY_FOOT_SHARE, Box, Cargo

ROWS = 8
USES = {"I": ("import",), "X": ("export", "transshipment"), "E": ("empty",)}
# What the blocks are for, from west to east.
PLAN = "XIXEXIXI" * 3
PLANNED_OCCUPANCY = 0.7
# No import is collected from Saturday noon to Monday, so their blocks need room for this many more days.
WEEKEND_DAYS = 2


def build(cargo: Cargo, tiers: int, boxes: list[Box]) -> qs.Yard:
    blocks = []
    for number, use in enumerate(PLAN):
        # Little's law gives the boxes in the yard.
        held = sum(cargo.per_day[kind] * (cargo.dwell_days[kind] + WEEKEND_DAYS * (use == "I")) for kind in USES[use])
        slots = held * (1 + FORTY_FOOT_SHARE) / PLANNED_OCCUPANCY / PLAN.count(use)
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
        lift=qs.gamma(mean="60 s", std="15 s"),
        rehandle=qs.gamma(mean="75 s", std="20 s"),
        gantry_speed=3,
    )
