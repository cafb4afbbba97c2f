"""What some kinds of part mean for the wording and the order of a report. Any other kind gets neutral words."""

PASSING_KINDS = frozenset({"fork", "join", "map", "match", "split", "pump", "dead end"})
WAITING_KINDS = frozenset({"queue", "gate", "batch"})
SHARED_KINDS = frozenset({"pool", "fleet", "tokens"})
"""Items hold these while they are somewhere else, so their times are no steps of the way."""
ROOM_KINDS = WAITING_KINDS | {"subnetwork", "tokens"}
"""Their utilization is room that is taken. That of all others is work."""


def time_name(kind: str, otherwise: str) -> str:
    return "wait" if kind in WAITING_KINDS else "time from arrival" if kind == "sink" else otherwise


def server_noun(kind: str) -> str:
    return "vehicle" if kind == "fleet" else "server"


def is_unnamed(path: str) -> bool:
    """Whether its label is one in brackets, which the user did not give. Such a part is no outcome of theirs."""
    return path.rpartition("/")[2].startswith("(")
