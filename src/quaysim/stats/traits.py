"""What a part declares about itself, so that tables, reports and studies need not know its kind."""

from collections.abc import Iterable
from enum import Flag, auto

from quaysim.kernel.checks import check_kind


class Trait(Flag):
    """What a part does, which decides how its figures are read and worded. Join several with `|`."""

    NONE = 0
    """It gets neutral words."""
    WAITS = auto()
    """Items wait here, so its time is a wait."""
    QUEUES = auto()
    """What they wait for is the part that follows."""
    SERVES = auto()
    """It works on items, and only on so many at once."""
    DELAYS = auto()
    """It holds any number of items, each for a time that the model gives."""
    MOVES = auto()
    """Its items are under way, and its servers are vehicles."""
    STORES = auto()
    """Its utilization is room that is taken, and not work."""
    STOCKS = auto()
    """What it holds is meant to be there, so a lot of it is no backlog."""
    SHARED = auto()
    """Items hold it while they are somewhere else, so its time is no step of their way."""
    LENDS = auto()
    """Its occupancy is the amount in use, in its `unit`."""
    ENDS = auto()
    """Items end here, and its time is their whole stay."""
    PASSES = auto()
    """It only passes items on, so it needs no row in the table."""
    CONNECTS = auto()
    """It only stands for a connection, and is drawn small."""
    PAIRS = auto()
    """It gives each item a partner."""
    VISITED = auto()
    """Each stay in it is a row of the visits."""
    SUBSET = auto()
    """Its figures are for some of the items of the part before it."""
    VALUE = auto()
    """It holds no items, and its figure is its `value`."""
    TOTAL = auto()
    """That value is one number for the whole run."""
    DERIVED = auto()
    """That number is worked out from the other figures."""
    FINITE = auto()
    """It gives the run an end of its own, so there is no long run to estimate."""
    ROADS = auto()
    """It speaks for the road model: its distance is that of all vehicles, and its table lists the edges."""


# For parts that declare no traits, as all do in files of format 1. A new kind declares its own, and is not added here.
_IMPLIED = {
    "queue": Trait.WAITS | Trait.QUEUES | Trait.STORES | Trait.VISITED,
    **dict.fromkeys(("gate", "batch"), Trait.WAITS | Trait.STORES | Trait.VISITED),
    "tokens": Trait.STORES | Trait.STOCKS | Trait.SHARED | Trait.VISITED,
    "subnetwork": Trait.STORES | Trait.VISITED,
    "service": Trait.SERVES | Trait.VISITED,
    "delay": Trait.DELAYS | Trait.VISITED,
    "transport": Trait.SERVES | Trait.MOVES | Trait.VISITED,
    "drive": Trait.MOVES | Trait.VISITED,
    "sink": Trait.ENDS | Trait.VISITED,
    **dict.fromkeys(("custom", "unbatch", "load", "unload", "each"), Trait.VISITED),
    **dict.fromkeys(("fork", "join", "map", "split", "pump", "dead end"), Trait.PASSES),
    "match": Trait.PASSES | Trait.PAIRS,
    "connection": Trait.CONNECTS,
    "pool": Trait.SHARED | Trait.LENDS,
    "fleet": Trait.SHARED | Trait.MOVES,
    "share": Trait.SUBSET,
    **dict.fromkeys(("tally", "level"), Trait.VALUE),
    "counter": Trait.VALUE | Trait.TOTAL,
    "measure": Trait.VALUE | Trait.TOTAL | Trait.DERIVED,
    "problem": Trait.FINITE,
    **dict.fromkeys(("roads", "edges"), Trait.ROADS),
}


def declared_traits(traits: Trait, kind: str) -> Trait:
    """The traits that a part has declared, or else those that its kind implies."""
    check_kind("traits", traits, Trait, "a qs.Trait, such as qs.Trait.WAITS | qs.Trait.STORES")
    return traits or _IMPLIED.get(kind, Trait.NONE)


def trait_names(traits: Trait) -> list[str]:
    return [str(trait.name).lower() for trait in traits]


def named_traits(names: Iterable[str]) -> Trait:
    """Names that this version does not know are passed over."""
    return Trait(sum({Trait[name.upper()].value for name in names if name.upper() in Trait.__members__}))
