"""Named random streams."""

import hashlib

import numpy as np
from numpy.random import BitGenerator, Generator, SeedSequence

from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.model import Model

DEFAULT_SEED = 0


class RandomModel(Model):
    """Gives each consumer of randomness a stream of its own, derived from the seed, the replication and a name.

    Associated type: none. Provides: `RandomModel`. Needs: nothing.
    """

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

    def stream(self, name: str) -> Generator:
        """The generator with this name: the same one on each call, whatever other streams there are."""
        if not isinstance(name, str):
            raise ModelError(f"A random stream is named by text, not by {name!r}.")
        if name not in self._streams:
            digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=16).digest()
            key = (self.replication, *np.frombuffer(digest, "<u4").tolist())
            self._streams[name] = Generator(self._bit_generator(SeedSequence(self.seed, spawn_key=key)))
        return self._streams[name]
