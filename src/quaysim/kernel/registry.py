"""A simulator's set of models, and the entities registered with them."""

from collections.abc import Iterable
from typing import TypeVar, cast

from quaysim.kernel.errors import ModelError, listing
from quaysim.kernel.model import Model, Services, is_kind

M = TypeVar("M")


class Registry:
    def __init__(self) -> None:
        self.models: list[Model] = []
        self.is_fixed = False
        self._hosts: dict[type, list[Model]] = {}
        self._failure: BaseException | None = None
        self._providers: dict[type, Model] = {}
        # By identity, as entities may be equal or unhashable. Holding the entity keeps its id from being reused.
        self._entities: dict[int, object] = {}
        self._in_transit: set[int] = set()

    def add(self, model: Model) -> None:
        """Add a model and its children, or nothing."""
        if not isinstance(model, Model):
            fix = f"Did you mean {model.__name__}()?" if isinstance(model, type) else "Entities go to register()."
            raise ModelError(f"add_model takes a model, not {model!r}. {fix}")
        if self.is_fixed:
            raise ModelError(
                f"{_name(model)} comes too late. Add all models before the first entity is registered and before"
                " time first moves."
            )
        _check_initialised(model)
        models, providers = list(self.models), dict(self._providers)
        family = [model]
        for member in family:
            if any(member is other for other in models):
                raise ModelError(f"This {_name(member)} has been added already. Add each model once.")
            for service in member.provides:
                if service in providers:
                    raise ModelError(
                        f"{_name(providers[service])} and {_name(member)} both provide {service.__name__}."
                        " Keep one of them."
                    )
                providers[service] = member
            models.append(member)
            family += member.children()
        self.models, self._providers = models, providers

    def provider(self, service: type[M]) -> M | None:
        return cast(M | None, self._providers.get(service))

    def find(self, kind: type[M]) -> M:
        """The one model of this type."""
        found = [model for model in self.models if is_kind(model, kind)]
        if not found:
            raise ModelError(f"This simulator has no {kind.__name__}. Add one with add_model().")
        if len(found) > 1:
            raise ModelError(f"{listing(map(_name, found))} are all a {kind.__name__}. Ask for a narrower type.")
        return cast(M, found[0])

    def fix(self) -> None:
        """Set the models up, providers first, and offer them to each other."""
        if self._failure is not None:
            raise self._failure
        if self.is_fixed:
            return
        self.models = self._in_order_of_need()
        self.is_fixed = True
        try:
            for model in self.models:
                provided = {service: self._providers[service].provide(service) for service in model.needs}
                model.setup(Services(model, provided))
            for guest in self.models:
                for host in self.models:
                    if host is not guest and is_kind(guest, host.accepts):
                        host.register(guest)
        except BaseException as error:
            self._failure = error
            raise

    def check_new(self, entity: object, coming: Iterable[type[Model]] = ()) -> None:
        """Refuse an entity that the models, with those that are `coming`, cannot take."""
        if isinstance(entity, Model):
            raise ModelError(f"{_name(entity)} is a model. Add it with add_model(), not register().")
        if id(entity) in self._entities:
            raise ModelError(f"This {_name(entity)} is registered already.")
        if type(entity) in self._hosts:
            return
        # A base such as `RoadUser` is of no use without its model, though another model may accept the entity.
        for base in type(entity).__mro__:
            needed = vars(base).get("_needs_model")
            if needed and not any(_serves(model, base) for model in self.models):
                raise ModelError(f"A {_name(entity)} needs {needed}. Add that with add_model() first.")
        accepted = [model.accepts for model in self.models] + [model.accepts for model in coming]
        if not any(isinstance(entity, kinds) for kinds in accepted):
            raise ModelError(f"No model accepts a {_name(entity)}. First add a model whose `accepts` covers it.")

    def register(self, entity: object) -> None:
        """Offer an entity to every model that accepts its type. If one refuses it, none keeps it."""
        self.check_new(entity)
        self.fix()
        if type(entity) not in self._hosts:
            self._hosts[type(entity)] = [model for model in self.models if isinstance(entity, model.accepts)]
            _announce_attributes(entity)
        self._entities[id(entity)] = entity
        self._in_transit.add(id(entity))
        done: list[Model] = []
        try:
            for host in self._hosts[type(entity)]:
                host.register(entity)
                done.append(host)
        except BaseException:
            for host in reversed(done):
                host.withdraw(entity)
            del self._entities[id(entity)]
            raise
        finally:
            self._in_transit.remove(id(entity))

    def check_registered(self, entity: object) -> None:
        if id(entity) not in self._entities:
            raise ModelError(f"This {_name(entity)} is not registered, so it cannot be unregistered.")

    def unregister(self, entity: object) -> None:
        self.check_registered(entity)
        if id(entity) in self._in_transit:
            raise ModelError(
                f"This {_name(entity)} cannot be unregistered while models are taking it in or letting it go."
                " Do it just afterwards, with sim.after(0, ...)."
            )
        self._in_transit.add(id(entity))
        try:
            for host in reversed(self._hosts[type(entity)]):
                host.unregister(entity)
        finally:
            self._in_transit.remove(id(entity))
        del self._entities[id(entity)]

    def _in_order_of_need(self) -> list[Model]:
        """As they were added, wherever their needs allow."""
        ordered: dict[int, Model] = {}

        def place(model: Model, users: list[Model]) -> None:
            for position, user in enumerate(users):
                if user is model:
                    cycle = " needs ".join(map(_name, [*users[position:], model]))
                    raise ModelError(f"These models depend on each other: {cycle}. Drop one of the needs.")
            for service in model.needs:
                if service not in self._providers:
                    raise ModelError(f"{_name(model)} needs {service.__name__}. Add a model that provides it.")
                if id(provider := self._providers[service]) not in ordered:
                    place(provider, [*users, model])
            ordered[id(model)] = model

        for model in self.models:
            place(model, [])
        return list(ordered.values())


def _announce_attributes(entity: object) -> None:
    """Let Python see the attributes that instances will set later, such as `goal` with `goal = None` in the class.

    It then keeps room for them in every later instance, which saves each a dictionary of about 400 bytes.
    """
    state = getattr(entity, "__dict__", {})
    for name, default in vars(type(entity)).items():
        if name not in state and not name.startswith("__") and not hasattr(default, "__get__"):
            state[name] = default
            del state[name]


def _serves(model: Model, base: type) -> bool:
    kinds = model.accepts if isinstance(model.accepts, tuple) else (model.accepts,)
    return any(issubclass(kind, base) for kind in kinds)


def _check_initialised(model: Model) -> None:
    """The `__init__` of each built-in model sets `provides`."""
    for base in type(model).__mro__[1:]:
        is_built_in = base.__module__.startswith("quaysim.") and not base.__module__.startswith("quaysim.examples.")
        if is_built_in and issubclass(base, Model) and "__init__" in vars(base) and "provides" not in vars(model):
            raise ModelError(
                f"{type(model).__name__}.__init__ must call super().__init__(), to set up its {base.__name__}."
            )


def _name(thing: object) -> str:
    return type(thing).__name__
