"""Named random streams."""

import hashlib
from collections import Counter
from functools import cache
from typing import Any, NoReturn

import numpy as np
from numpy.random import BitGenerator, Generator
from numpy.random.bit_generator import ISpawnableSeedSequence

from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.model import Model, set_attribute

DEFAULT_SEED = 0


class RandomProvider:
    """Offered to an entity while it is being registered. It may take exactly one of these four things."""

    def __init__(self, model: "RandomModel", entity: object, name: str, index: int) -> None:
        self._model, self._name, self._index = model, name, index
        self._taker = type(entity).__name__
        self.is_open = True

    def seed(self) -> int:
        """A whole number of its own, derived from the simulator's seed."""
        return int(self.private().integers(2**63))

    def private(self) -> Generator:
        """A generator of its own, named by its class and its index in that class."""
        return self._take().derive(f"entity: {self._name} {self._index}")

    def shared(self, kind: type | None = None) -> Generator:
        """The generator that all entities of its class, or all who ask for `kind`, draw from."""
        return self._take().shared_stream(f"class: {self._name if kind is None else kind.__qualname__}")

    def master(self) -> Generator:
        """The generator that all entities who ask for it draw from."""
        return self._take().shared_stream("entity: master")

    def _take(self) -> "RandomModel":
        if not self.is_open:
            raise ModelError(f"A {self._taker} may take one source of randomness, and only within take_random().")
        self.is_open = False
        return self._model


class RandomUser:
    """An entity with a `random` generator. By default it is its own, so adding other entities does not change it."""

    random: Generator

    def take_random(self, provider: RandomProvider) -> None:
        """Called at registration. Override it to take something else: `self.random = provider.shared()`."""
        set_attribute(self, "random", provider.private())


class _SharedGenerator(Generator):
    """Others draw from it too, so it does not give out the means to set it back."""

    @property
    def bit_generator(self) -> NoReturn:
        raise ModelError("A shared generator cannot be reset or reseeded. Take a private one for that.")

    def __str__(self) -> str:
        return "Generator(shared)"


class _HashedSeed(ISpawnableSeedSequence):
    """Does the job of NumPy's `SeedSequence` in a fraction of its time and memory, which counts with many entities."""

    __slots__ = ("_spawned", "_text")

    def __init__(self, text: str) -> None:
        self._text, self._spawned = text, 0

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        kind = _little_endian(dtype)
        digest = hashlib.shake_128(self._text.encode(errors="surrogatepass")).digest(n_words * kind.itemsize)
        return np.frombuffer(digest, kind).astype(dtype, copy=False)

    def spawn(self, n_children: int) -> list[Any]:
        self._spawned += n_children
        return [_HashedSeed(f"{self._text} / {child}") for child in range(self._spawned - n_children, self._spawned)]


@cache
def _little_endian(dtype: Any) -> Any:
    return np.dtype(dtype).newbyteorder("<")


class RandomModel(Model):
    """Gives each consumer of randomness a stream of its own, derived from the seed, the replication and a name.

    Associated type: `RandomUser`. Provides: `RandomModel`. Needs: nothing.
    """

    accepts = RandomUser

    def __init__(
        self, seed: int | None = None, generator: type[BitGenerator] | None = None, replication: int = 0
    ) -> None:
        if not (generator is None or (isinstance(generator, type) and issubclass(generator, BitGenerator))):
            raise ModelError(f"generator must be a class such as numpy.random.PCG64, not {generator!r}.")
        self.provides = (RandomModel,)
        self.seed = DEFAULT_SEED if seed is None else whole_number("seed", seed, most=2**128)
        self.replication = whole_number("replication", replication, most=2**32 - 1)
        self._bit_generator = generator or np.random.PCG64
        self._streams: dict[str, Generator] = {}
        self.is_used = False
        self.future: int | None = None
        """In a copy that looks ahead, its number."""
        self._shared: dict[str, Generator] = {}
        self._registered: Counter[str] = Counter()

    def stream(self, name: str) -> Generator:
        """The generator with this name: the same one on each call, whatever other streams there are."""
        if not isinstance(name, str):
            raise ModelError(f"A random stream is named by text, not by {name!r}.")
        if name not in self._streams:
            self._streams[name] = self.derive(name)
        return self._streams[name]

    def shared_stream(self, name: str) -> Generator:
        if name not in self._shared:
            self._shared[name] = _SharedGenerator(self.derive(name).bit_generator)
        return self._shared[name]

    def derive(self, name: str) -> Generator:
        """A new generator at the start of the stream with this name."""
        return Generator(self._bit_generator(self._seed_of(name)))

    def _seed_of(self, name: str) -> Any:
        self.is_used = True
        name = name if self.future is None else f"future {self.future}: {name}"
        return _HashedSeed(f"{self.seed} {self.replication} {name}")

    def register(self, entity: RandomUser) -> None:
        name = type(entity).__qualname__
        provider = RandomProvider(self, entity, name, self._registered[name])
        try:
            entity.take_random(provider)
        finally:
            provider.is_open = False
        self._registered[name] += 1

    def withdraw(self, entity: RandomUser) -> None:
        self._registered[type(entity).__qualname__] -= 1
