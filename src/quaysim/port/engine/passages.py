"""One ship's passage through a fairway, which is its wish of both the fairway and the tide."""

from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.port.engine.berths import metres
from quaysim.port.engine.tides import NO_WINDOW


@final
class Passage:
    def __init__(self, ship: object, is_inbound: bool, micros: i64, draught: object, water: float, naming: Any) -> None:
        """`water` is the greatest draught that may sail while the tide's level is 0."""
        self.ship: Final[Any] = ship
        self.is_inbound: Final = is_inbound
        self.micros: Final = micros
        self.draught: Final = metres("draught", draught, ship, True)
        self.least_level: Final = self.draught - water
        self.naming: Final[Any] = naming
        # The window in which it may start, as far as that has been looked up.
        self.opens: i64 = NO_WINDOW
        self.closes: i64 = NO_WINDOW
        # Its place in the order of coming. One that has joined a convoy has that of the ship which leads it.
        self.turn: i64 = 0
        self.is_follower = False
