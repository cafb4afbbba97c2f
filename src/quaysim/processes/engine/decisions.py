"""A choice that the model leaves to somebody else."""

from collections.abc import Callable
from typing import Any, Final, final

from quaysim.kernel.errors import ModelError, RunError
from quaysim.resources.engine.waits import Wait


@final
class Decision(Wait):
    """A choice among `options` that is due. Answer it with `choose`. Left unanswered, it takes its default."""

    def __init__(
        self, label: str, options: list[Any], default: Callable[[Any], Any] | None, subject: object, time: float
    ) -> None:
        super().__init__()
        self.label: Final = label
        self.options: Final = options
        self.subject: Final[Any] = subject
        self.time: Final = time
        self._default: Final = default

    def choose(self, option: object) -> None:
        """Take one of the options. The model goes on with it when the simulator next runs."""
        if self.is_over:
            raise RunError(f"{self!r} has been made already. Get the next one from next_decision().")
        self.finish(self._among_options(option))

    def default(self) -> Any:
        """The option that the model's own rule takes."""
        return self.options[0] if self._default is None else self._among_options(self._default(self.options))

    def _among_options(self, option: object) -> object:
        for each in self.options:
            if each is option:
                return each
        for each in self.options:
            if each == option:
                return each
        raise ModelError(f"{self!r} cannot be {option!r:.200}. Choose from {self.options!r:.400}.")

    def __repr__(self) -> str:
        return f"The decision {self.label!r} at {self.time:,.10g}"
