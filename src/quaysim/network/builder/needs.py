"""What a step or a region claims of pools."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias, TypeVar

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.builder.context import BuildContext
from quaysim.network.engine.claim import Claim
from quaysim.network.engine.pool import millionths
from quaysim.network.engine.stores import Keys
from quaysim.network.pools import Pool

T = TypeVar("T")

NeedsOf: TypeAlias = Pool | Mapping[Pool, float | Callable[[T], float]]


class Needs:
    def __init__(self, needs: Any, priority: Any = None) -> None:
        if priority is not None:
            check_function("priority", priority, arguments=1)
        self.priority = priority
        needs = {} if needs is None else {needs: 1} if isinstance(needs, Pool) else needs
        if not (isinstance(needs, Mapping) and all(isinstance(pool, Pool) for pool in needs)):
            raise ModelError(f"needs= takes a qs.Pool, or pools and amounts as in {{tugs: 2}}, not {needs!r:.200}.")
        self.amounts: dict[Pool, Any] = {pool: _checked(pool, amount) for pool, amount in needs.items()}

    def design(self) -> Hashable:
        return tuple(getattr(amount, "__code__", repr(amount)) for amount in self.amounts.values())

    def build(self, site: BuildContext, path: str) -> Claim | None:
        cores = []
        for pool in self.amounts:
            pool._join(site)
            assert pool._core is not None
            cores.append(pool._core)
        if not cores:
            return None
        claim = site.add(Claim(site.items, path, cores, list(self.amounts.values())))
        if self.priority is not None:
            claim.priorities = site.add(Keys(site.items, path, self.priority, True))
        return claim


def checked_amount(name: str, amount: Any) -> Any:
    """A function of the item, or a number in millionths."""
    if callable(amount) and as_distribution(amount) is None:
        check_function(name, amount, arguments=1)
        return amount
    if not is_number(amount) or (counted := millionths(amount)) < 0:
        raise ModelError(f"{name} must be a number of at least zero, or a function of the item, not {amount!r}.")
    return counted


def _checked(pool: Pool, amount: Any) -> Any:
    name = f"the amount of {pool.label!r}"
    if as_distribution(amount) is not None:
        raise ModelError(f"{name} cannot be a distribution. Draw it on arrival, and give a function of the item.")
    counted = checked_amount(name, amount)
    if not callable(counted) and counted > pool._largest:
        raise ModelError(
            f"it needs {amount} of {pool.label!r}, which never has more than {pool._largest / 1e6:g}. Make the pool"
            " larger, or ask for less."
        )
    return counted
