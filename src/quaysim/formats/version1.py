"""Brings what was saved in format 1 up to date.

That format kept warnings and reasons as text alone. The texts here are those of its files, so they never change.
"""

import re
from typing import Any

# How each warning opens, and its category.
_OPENINGS = {
    r"Overload: ": "overload",
    r"Unfinished: ": "unfinished",
    r"Nothing is left to happen|The run was given up|At the end, edits of the graph|Traffic is at a standstill"
    r"|The last [\d,]+ carriers left|.* has no slot left for those|.*, which is not on its way anywhere": "stuck",
    r"[\d,]+ of the [\d,]+ items that entered": "still_inside",
    r"There are no intervals, as nothing was drawn": "not_random",
    r"There are no intervals, as the run covers|The run is too short for intervals": "no_intervals",
    r"The start of the run makes|The model had not settled": "start_up",
    r"A precision of|After [\d,]+ replications": "precision",
    r"Interrupted by Ctrl-C": "interrupted",
    r"The problem is meant for a tick": "input",
}
# The last sentences, which say what to change. A label in quotes is passed over.
_REMEDY = re.compile(
    r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(?<=\.) (?P<remedy>(?:Run for|If you|Add capacity|Check """
    r"""|Give |Raise |Let it run|Set tick=|Keep ways).*\.)$"""
)
_REASONS = {
    "there are too few observations": "too_few",
    "the run covers fewer than 8 periods of its schedules": "few_periods",
    "it is zero in most parts of the run": "too_rare",
    "the run is too short for its parts to be independent": "correlated",
    "it did not vary": "constant",
    "the level keeps growing": "growing",
    "nothing in the model is random": "not_random",
    "it is one total for the whole run": "one_total",
    "it is one figure for the run": "one_figure",
}


def warning_details(text: str) -> dict[str, Any]:
    category = next((category for opening, category in _OPENINGS.items() if re.match(opening, text)), "other")
    remedy = next((found["remedy"] for found in _REMEDY.finditer(text) if found["remedy"]), "")
    finding = text.removesuffix(f" {remedy}") if remedy else text
    return {"category": category, "finding": finding, "remedy": remedy, "parts": [], "scope": ""}


def reason_code(text: str) -> str:
    return _REASONS.get(text, "")
