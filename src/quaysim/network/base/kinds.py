"""The two kinds of channel."""


class Kind:
    """The kind of a channel. It is only ever used as a type, as in `Flow[Truck, Push]`."""


class Push(Kind):
    """The sender hands an item over, and the receiver takes it at once. The receiver opens and closes the channel."""


class Pull(Kind):
    """The sender marks the channel ready, and the receiver takes an item when it wants one."""
