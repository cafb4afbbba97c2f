"""What is raised in a process that is interrupted."""

from typing import Any, NamedTuple


class Disruption(NamedTuple):
    """The `cause` of an interrupt that comes from a claim."""

    reason: str
    """It is "preemption", "shift end" or "breakdown"; or "withdrawal" if somebody else has released the claim."""
    resource: str
    """The label of what was claimed."""
    since: float
    """When the claim was granted."""


class Interrupted(Exception):  # noqa: N818 - it is no error
    """Raised at the `yield` of a process, with the `cause` that was given and the time that was `left`.

    `left` is in the time unit. It is None unless the process was waiting for a duration.
    """

    def __init__(self, cause: Any = None, left: float | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.left = left
