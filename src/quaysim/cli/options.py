"""Options that several commands read alike."""

from typing import Annotated

from cyclopts import Parameter

# Cyclopts would round 2.5 to a whole number.
WHOLE = Parameter(converter=lambda _, tokens: int(tokens[0].value))
RealTime = Annotated[list[float] | None, Parameter(consume_multiple=(0, 1), metavar="[FACTOR]")]


def real_time_factor(given: list[float] | None) -> float | None:
    """What `--real-time [FACTOR]` asks for."""
    return None if given is None else [1.0, *given][-1]
