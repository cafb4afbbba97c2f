"""The weekly services. Calls are numbered on through the weeks, and a box is booked on a call by its number."""

from bisect import bisect_right
from itertools import accumulate

import quaysim as qs

HOUR, DAY, WEEK = 60, 24 * 60, 7 * 24 * 60
CLASSES = {
    "Feeder": {"metres": 200, "draught": 10.0, "cranes": 2, "size": 4},
    "Regional": {"metres": 310, "draught": 13.0, "cranes": 3, "size": 10},
    "Mainline": {"metres": 410, "draught": 15.0, "cranes": 4, "size": 17},
}
ROTATION = ["Feeder", "Regional", "Feeder", "Mainline", "Feeder", "Regional", "Regional"] * 2
SIZE_OF_A_WEEK = sum(CLASSES[name]["size"] for name in ROTATION)
# The larger a ship, the longer until the next one is due.
WINDOWS = [
    HOUR * round(WEEK / HOUR * before / SIZE_OF_A_WEEK)
    for before in accumulate((CLASSES[name]["size"] for name in ROTATION[:-1]), initial=0)
]


def services() -> qs.LinerServices:
    days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    rows = [
        {"service": f"{name} {number}", "window": f"{days[due // DAY]} {due % DAY // HOUR:02}:00", **CLASSES[name]}
        for number, (name, due) in enumerate(zip(ROTATION, WINDOWS, strict=True), 1)
    ]
    return qs.LinerServices("Services", rows, lateness=qs.exponential(mean="4h"))


def call_before(time: float) -> int:
    """The number of the last call that is due by this time."""
    return int(time // WEEK) * len(WINDOWS) + bisect_right(WINDOWS, time % WEEK) - 1
