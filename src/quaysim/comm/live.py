"""Messages as lines on the map."""

from collections.abc import Sequence

from quaysim.comm.engine.device import Device
from quaysim.comm.engine.message import Message
from quaysim.scene.live import Signal

_MOST_SIGNALS = 300


class Overhearing:
    """Keeps the first messages after each `take`. Once it is full, or if nobody takes any, it costs nothing."""

    def __init__(self) -> None:
        self.room = 0
        self._signals: list[Signal] = []

    def hear(self, log: Sequence[tuple[str, Device, Message]]) -> None:
        for event, device, message in log[: self.room]:
            sender, receiver = (getattr(user, "_body", None) for user in (message.sender, device.user))
            if event != "send" and sender and receiver:
                self._signals.append(Signal(sender.order, receiver.order, event == "lose"))
        self.room = max(self.room - len(log), 0)

    def take(self) -> list[Signal]:
        signals, self._signals, self.room = self._signals, [], _MOST_SIGNALS
        return signals
