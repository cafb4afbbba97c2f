"""What devices pass to each other."""

from collections.abc import Iterator
from typing import Any, Final, final


@final
class Message:
    """Every recipient of a broadcast gets this same object. It unpacks as `sender, contents`."""

    def __init__(self, sender: Any, contents: Any, to: Any, reach: float) -> None:
        self.sender: Final = sender
        self.contents: Final = contents
        # None for a broadcast.
        self.to: Final = to
        self.range: Final = reach

    def __iter__(self) -> Iterator[Any]:
        return iter([self.sender, self.contents])

    def __repr__(self) -> str:
        to = "all" if self.to is None else type(self.to).__name__
        return f"<{self.contents!r} from {type(self.sender).__name__} to {to}>"
