"""Time-window policies, which say whether a service may start."""

from collections.abc import Callable

from quaysim.kernel.checks import check_option

Policy = Callable[[float, float, float], object]
"""`policy(time, begin, end)`: whether a service with the window from `begin` to `end` may start at `time`."""

_BY_NAME: dict[str, Policy] = {
    "liberal": lambda time, begin, end: True,
    "tardy_allowed": lambda time, begin, end: begin <= time,
    "strict": lambda time, begin, end: begin <= time < end,
}


def as_policy(policy: str | Policy) -> Policy:
    if callable(policy):
        return policy
    check_option("policy", policy, _BY_NAME)
    return _BY_NAME[policy]
