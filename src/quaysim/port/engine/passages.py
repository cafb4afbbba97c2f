"""One ship's passage through a fairway, which is its wish of both the fairway and the tide."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.variates import BAD_TIME, Answers, Durations, Stream
from quaysim.network.engine.holding.delay import is_function
from quaysim.network.engine.items import Items
from quaysim.port.engine.berths import metres
from quaysim.port.engine.tides import FOR_EVER
from quaysim.resources.engine.claims import Claim
from quaysim.resources.engine.own_kinds import TimedWish


@final
class Passage(TimedWish):
    def __init__(self, ship: object, is_inbound: bool, micros: i64, draught: object, water: float, naming: Any) -> None:
        """`water` is the greatest draught that may sail while the tide's level is 0."""
        super().__init__()
        self.ship: Final[Any] = ship
        self.is_inbound: Final = is_inbound
        self.micros: Final = micros
        self.draught: Final = metres("draught", draught, ship, True)
        self.least_level: Final = self.draught - water
        self.naming: Final[Any] = naming
        # Its place in the order of coming. One that has joined a convoy has that of the ship which leads it.
        self.turn: i64 = 0
        self.is_follower = False
        # When it is due at the far end, once it has started.
        self.ends: i64 = 0

    def spare_tide(self, lowest: float) -> None:
        """Most ships have water at every state of the tide, which then need not be asked."""
        if self.least_level <= lowest:
            self.opens, self.closes, self.may_close = 0, FOR_EVER, False


@final
class Pilotage:
    """Makes the passage of each ship at one node. Its time is drawn beforehand, as the tide must last for it."""

    def __init__(self, items: Items, stream: Stream, time: Any, make: Callable[[Any, int], Passage]) -> None:
        self._items: Final = items
        self._make: Final = make
        self._function: Final[Callable[[Any], object] | None] = time if is_function(time) else None
        self._durations: Final = Durations(0 if is_function(time) else time, stream, items.calendar.scale)
        self._answers: Final = Answers(stream, items.calendar.scale)
        self._latest: Passage | None = None

    def passage(self, ship: object) -> Passage:
        if self._function is None:
            micros = self._durations.next()
            if micros == BAD_TIME:
                raise ModelError(self._durations.complaint())
        else:
            answer = self._function(ship)
            try:
                micros = self._answers.micros(answer)
            except ModelError as error:
                raise ModelError(f"its function gave no usable time for {ship!r:.200}: {error}") from None
        passage = self._latest = self._make(ship, micros)
        return passage

    def same_passage(self, ship: object) -> Passage | None:
        """For the second need of a claim."""
        return self._latest

    def time(self, ship: object) -> float:
        """For the ship that has just come in. The token that it got last is its claim."""
        items = self._items
        need = cast(Claim, items.values[items.token[items.at_hand]]).first
        assert need is not None
        return items.calendar.scale.number(cast(Passage, need.wish).micros)
