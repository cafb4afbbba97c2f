"""Settings that may differ from item to item, such as where it is going."""

from collections.abc import Callable
from typing import Any, Final, final

from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import Samples, Stream
from quaysim.network.engine.holding.delay import is_function
from quaysim.roads.motion.legs import Place


@final
class Values:
    """A value for each item: a constant, a distribution, or a function of the item that gives either."""

    def __init__(self, given: Any, stream: Stream) -> None:
        self._given: Final = given
        self._function: Final[Callable[[Any], object] | None] = given if is_function(given) else None
        distribution = as_distribution(given)
        self._samples: Final = None if distribution is None else Samples(distribution, stream)
        self._stream: Final = stream

    def is_constant(self) -> bool:
        return self._function is None and self._samples is None

    def draw(self, client: Core, item: object) -> object:
        if self._function is not None:
            answer = client.call(self._function, item)
            distribution = None if isinstance(answer, (str, tuple, int, float)) else as_distribution(answer)
            return answer if distribution is None else distribution.sample(self._stream.generator())
        return self._given if self._samples is None else next(self._samples)


@final
class Places:
    """An origin or a destination for each item."""

    def __init__(self, name: str, given: Any, stream: Stream, controller: MotionController) -> None:
        self._name: Final = name
        self._values: Final = Values(given, stream)
        self._controller: Final = controller
        # An object on the road stands for wherever it is at the time.
        is_fixed = self._values.is_constant() and not hasattr(given, "_body")
        self.fixed: Final[Place | None] = look_up(controller, f"its {name}", given) if is_fixed else None

    def draw(self, client: Core, item: object) -> Place:
        fixed = self.fixed
        return self._look_up(client, item, self._values.draw(client, item)) if fixed is None else fixed

    def draw_if_any(self, client: Core, item: object) -> Place | None:
        if self.fixed is not None:
            return self.fixed
        position = self._values.draw(client, item)
        return None if position is None else self._look_up(client, item, position)

    def _look_up(self, client: Core, item: object, position: object) -> Place:
        try:
            return self._controller.place(position)
        except (ModelError, UnknownNameError) as error:
            raise client.failure(f"the {self._name} of {item!r:.200} cannot be used. {error}") from None


def look_up(controller: MotionController, what: str, position: object) -> Place:
    try:
        return controller.place(position)
    except (ModelError, UnknownNameError) as error:
        raise ModelError(f"{what} cannot be used. {error}") from None
