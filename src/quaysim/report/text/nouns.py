"""What a part's figures are called, given its traits."""

from quaysim.stats.traits import Trait


def time_name(traits: Trait, otherwise: str) -> str:
    return "wait" if Trait.WAITS in traits else "time from arrival" if Trait.ENDS in traits else otherwise


def server_noun(traits: Trait) -> str:
    return "vehicle" if Trait.MOVES in traits else "server"


def is_unnamed(path: str) -> bool:
    """Whether its label is one in brackets, which the user did not give. Such a part is no outcome of theirs."""
    return path.rpartition("/")[2].startswith("(")
