"""What a part's figures are called, given its traits."""

import re

from quaysim.stats.traits import Trait

_PLURAL = re.compile(r"(?!(?:n|num|number|max|min|per)_)((?:[a-z]+_)??[a-z]+[^su_]s)(_per_[a-z]+|)")


def time_name(traits: Trait, otherwise: str) -> str:
    return "wait" if Trait.WAITS in traits else "time from arrival" if Trait.ENDS in traits else otherwise


def server_noun(traits: Trait) -> str:
    return "vehicle" if Trait.MOVES in traits else "server"


def is_unnamed(path: str) -> bool:
    """Whether its label is one in brackets, which the user did not give. Such a part is no outcome of theirs."""
    return path.rpartition("/")[2].startswith("(")


def counted_nouns(parameter: str) -> tuple[str, str] | None:
    """The singular and the plural, if the name reads as that of things that are counted, as "gate_lanes" does."""
    if not (found := _PLURAL.fullmatch(parameter)):
        return None
    many, rest = (each.replace("_", " ") for each in found.groups())
    return re.sub("ies$", "y", re.sub("(?<=x|h)es$|(?<=ss)es$|(?<=bus)es$|(?<!ie)s$", "", many)) + rest, many + rest
