"""Pairs the events of a trace into the stays of items in nodes. Compiled."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64


@final
class Stays:
    """Keeps them as columns, which it hands to `write` whenever they have `most_rows` rows.

    `unseen` counts the items in each node that the trace has not shown enter. They did so at `unseen_entered`.
    """

    def __init__(
        self,
        nodes: set[str],
        unseen: dict[str, int],
        unseen_entered: float | None,
        most_rows: i64,
        write: Callable[[list[list[Any]]], object],
    ) -> None:
        self._nodes = nodes
        self._unseen: Final = unseen
        self._unseen_entered: Final[Any] = unseen_entered
        self._most_rows: Final = most_rows
        self._write: Final = write
        # By item and node. Keys and times stay the objects that they are, which spares copying them.
        self._entered: Final[dict[Any, Any]] = {}
        self._blocked_since: Final[dict[Any, Any]] = {}
        self._columns = _no_rows()

    def see(self, row: Any) -> None:
        cells: tuple[Any, ...] = row
        time, node, item = cells[0], cells[1], cells[3]
        if node not in self._nodes:
            return
        event: str = cells[2]
        if event == "enter" or event == "emit":
            self._entered[item, node] = time
        elif event == "leave" or event == "lose":
            self._end_stay(item, node, time, event == "lose")
        elif event == "block":
            self._blocked_since.setdefault((item, node), time)
        elif event == "end":
            self._add(item, node, time, time, 0.0, False)

    def stop(self) -> None:
        """A trace cannot be taken off again, so from now on it is ignored."""
        self._nodes = set()

    def finish(self) -> None:
        """Write the rest, with the stays that have not ended."""
        for (item, node), entered in self._entered.items():
            self._add(item, node, entered, None, None, False)
        for node, count in self._unseen.items():
            for _ in range(count):
                self._add(None, node, self._unseen_entered, None, None, False)
        self._flush()

    def _end_stay(self, item: Any, node: Any, time: Any, is_lost: bool) -> None:
        key: Any = (item, node)
        entered = self._entered.pop(key, None)
        if entered is None:
            entered = self._unseen_entered
            self._unseen[node] = self._unseen.get(node, 0) - 1
        since = self._blocked_since.pop(key, None) if self._blocked_since else None
        blocked = time - since if since is not None else None if entered is None else 0.0
        self._add(item, node, entered, time, blocked, is_lost)

    def _add(self, item: Any, node: Any, entered: Any, left: Any, blocked: Any, is_lost: bool) -> None:
        columns = self._columns
        columns[0].append(item)
        columns[1].append(node)
        columns[2].append(entered)
        columns[3].append(left)
        columns[4].append(blocked)
        columns[5].append(is_lost)
        if len(columns[0]) >= self._most_rows:
            self._flush()

    def _flush(self) -> None:
        self._write(self._columns)
        self._columns = _no_rows()


def _no_rows() -> list[list[Any]]:
    return [[] for _ in range(6)]
