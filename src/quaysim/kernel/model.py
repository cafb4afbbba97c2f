"""The base of all models, which are the parts that a simulator is made of."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypeVar, cast

from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale

S = TypeVar("S")


class TraceRow(NamedTuple):
    """One line of the event log."""

    time: float
    label: str
    event: str
    identity: str
    item: Any


class Services:
    """The services that one model has said it needs: `services[qs.TimeModel]`."""

    def __init__(self, user: "Model", provided: Mapping[type, object]) -> None:
        self._user = user
        self._provided = provided

    def __getitem__(self, service: type[S]) -> S:
        if service not in self._provided:
            raise ModelError(f"{type(self._user).__name__} asks for {service.__name__}. Add that to its `needs`.")
        return cast(S, self._provided[service])


class Model:
    """One part of a simulated world. A subclass states three properties, and overrides only the methods it uses.

    - `accepts`, its associated type: the class (or classes) of the entities that are registered with it.
    - `provides`: the services, named by their types, that other models can get from it.
    - `needs`: the services that it depends on. Their providers are set up first.
    """

    accepts: type | tuple[type, ...] = ()
    provides: tuple[type, ...] = ()
    needs: tuple[type, ...] = ()

    _wrapper: "Model | None" = None

    @property
    def outermost(self) -> Any:
        """What to hand to entities as this model: itself, or the model that wraps it."""
        return self if self._wrapper is None else self._wrapper.outermost

    def children(self) -> Iterable["Model"]:
        """Models that are added to the simulator along with this one."""
        return ()

    def provide(self, service: type) -> object:
        """The object that serves as one of the services in `provides`."""
        return self

    def setup(self, services: Services) -> None:
        """Receive the services in `needs`. It is called once, when the set of models is fixed."""

    def register(self, entity: Any) -> None:
        """Take in an entity of the associated type, or raise to refuse it."""

    def unregister(self, entity: Any) -> None:
        """Let go of an entity."""

    def withdraw(self, entity: Any) -> None:
        """Undo `register`, as another model has refused the entity."""
        self.unregister(entity)

    def first_date(self) -> datetime | None:
        """The earliest date in this model's data. The earliest of all is time 0, unless `start=` is given."""
        return None

    def first_dates(self, scale: Timescale) -> list[datetime]:
        """In place of `first_date`, for data from several sources, whose dates compare only once the zone is known."""
        return [first] if (first := self.first_date()) else []

    def start(self) -> None:
        """Get ready to run. It is called once, just before time first moves."""

    def report(self) -> Iterable[Any]:
        """The `Figures` of this model's parts so far, which go into the result."""
        return ()

    def describe(self) -> Iterable[Any]:
        """The `Part`s and `Link`s that make up this model's diagram."""
        return ()

    def live(self) -> Iterable[Any]:
        """What the viewer shows of this model now, such as `Status` and `Marker` records. It must change nothing."""
        return ()

    def site_plan(self) -> Iterable[Any]:
        """What this model looks like on the site plan now, as marks such as `QuayMark`. It must change nothing."""
        return ()

    def cautions(self) -> Iterable[str]:
        """Reasons why its figures may mislead, which become the result's warnings: texts or `ResultWarning`s."""
        return ()

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        """From now on, pass what happens to `write`."""


class WrappingModel(Model):
    """Takes the place of another model, to change part of what it does.

    Its associated type, provided services and dependencies are those of the model inside. Whatever a subclass does
    not override is passed on to that model.
    """

    def __init__(self, inner: Model) -> None:
        check_kind("What a WrappingModel wraps", inner, Model, "a model")
        self.inner, inner._wrapper = inner, self
        self.accepts, self.provides, self.needs = inner.accepts, inner.provides, inner.needs

    def __getattr__(self, name: str) -> Any:
        if name == "inner":
            raise AttributeError(f"{type(self).__name__}.__init__ must call super().__init__(model).")
        return getattr(self.inner, name)

    def __contains__(self, item: object) -> bool:
        return item in cast(Any, self.inner)

    def children(self) -> Iterable[Model]:
        return self.inner.children()

    def provide(self, service: type) -> object:
        provided = self.inner.provide(service)
        return self if provided is self.inner else provided

    def setup(self, services: Services) -> None:
        self.inner.setup(services)

    def register(self, entity: Any) -> None:
        self.inner.register(entity)

    def unregister(self, entity: Any) -> None:
        self.inner.unregister(entity)

    def withdraw(self, entity: Any) -> None:
        self.inner.withdraw(entity)

    def first_date(self) -> datetime | None:
        return self.inner.first_date()

    def first_dates(self, scale: Timescale) -> list[datetime]:
        is_overridden = type(self).first_date is not WrappingModel.first_date
        return super().first_dates(scale) if is_overridden else self.inner.first_dates(scale)

    def start(self) -> None:
        self.inner.start()

    def report(self) -> Iterable[Any]:
        return self.inner.report()

    def describe(self) -> Iterable[Any]:
        return self.inner.describe()

    def live(self) -> Iterable[Any]:
        return self.inner.live()

    def site_plan(self) -> Iterable[Any]:
        return self.inner.site_plan()

    def cautions(self) -> Iterable[str]:
        return self.inner.cautions()

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        self.inner.trace(write)


def set_attribute(entity: object, name: str, value: object) -> None:
    """Hand something to an entity, which may be a frozen dataclass."""
    object.__setattr__(entity, name, value)


def is_kind(model: object, kind: type | tuple[type, ...]) -> bool:
    """Whether `model`, or one that it wraps, is of this type."""
    return isinstance(model, kind) or (isinstance(model, WrappingModel) and is_kind(model.inner, kind))
