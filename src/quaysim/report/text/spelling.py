"""Numbers and users' text, as a report spells them."""

import html
import math
import re
import unicodedata
from collections.abc import Sequence

from quaysim.stats.estimate import Estimate

# Control characters, line separators, marks that reverse the direction of writing, and what is no character at all.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A right-to-left letter that is followed by a number, unless that ends the text as in "Gate 2".
_BEFORE_A_NUMBER = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc](?=\W*[0-9])(?! ?[0-9]+$)")
# What is left when equal sums are taken from each other. A microsecond, even counted in weeks, is more.
_ROUNDING_ERROR = 1e-12


def printable(text: str) -> str:
    """`text` on one line, with an escape in place of each character that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def isolated(text: str) -> str:
    """For plain text: a right-to-left label gets a left-to-right mark, or it would draw in the number after it."""
    return text + "\u200e" * any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def readable(text: str) -> str:
    """`printable`, and with a left-to-right mark wherever a right-to-left word would draw in the number after it."""
    return _BEFORE_A_NUMBER.sub("\\g<0>\u200e", printable(text))


def number(value: float | None, significant: int = 3) -> str:
    """So many significant digits, or every whole digit of a number below a million millions. None is blank."""
    if value is None:
        return ""
    if abs(value) < _ROUNDING_ERROR:
        return "0"
    if not math.isfinite(value):
        return f"{value:g}"
    digits, _, exponent = f"{value:.{significant - 1}e}".partition("e")
    power = int(exponent)
    return f"{value:,.{max(significant - 1 - power, 0)}f}" if -5 <= power < 12 else f"{digits}e{power}"


def count(value: float | None) -> str:
    """A whole number in full."""
    return "" if value is None else f"{value:,.0f}" if value % 1 == 0 else number(value)


def percent(share: float | None) -> str:
    """A share in per cent, without the sign. Only nothing at all reads as 0."""
    if share is None:
        return ""
    return "0" if share == 0 else "<0.1" if share < 0.0005 else f"{100 * share:.1f}"


def shortened(text: str, most: int) -> str:
    """`text` with its middle left out if it is too long. The end may be all that tells it from the next."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"


def in_a_list(words: Sequence[str], last: str = "and") -> str:
    """Such as "gates, places and stacks"."""
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def html_text(text: str) -> str:
    """`text` as it may stand in HTML or SVG, between tags or in an attribute."""
    return html.escape(printable(text))


def with_unit(amount: str, unit: str) -> str:
    return f"{amount}{unit}" if unit in ("", "%") else f"{amount} {unit}"


def mean_of(estimate: Estimate, unit: str, size: float = 1) -> str:
    """Such as "6.61 min on average (5.80 to 7.61)", in a unit that is `size` times the estimate's."""
    mean, low, high = (number(value and value / size) for value in (estimate.mean, estimate.low, estimate.high))
    return f"{with_unit(mean, unit)} on average" + f" ({low} to {high})" * bool(low)
