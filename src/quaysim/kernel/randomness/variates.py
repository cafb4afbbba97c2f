"""Random numbers, drawn from NumPy in blocks and handed out one at a time. Compiled."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import Distribution, as_distribution
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import END_OF_TIME

# Blocks start small, as a large model has many streams that are hardly used.
_FIRST_BLOCK: Final[i64] = 32
_LARGEST_BLOCK: Final[i64] = 4096
_MOST_FAMILIAR: Final = 32
_MOST_KNOWN: Final[i64] = 8
_MOST_TRIES: Final[i64] = 1000
# A float this large has no fraction, so adding it rounds to the nearest whole number.
_ROUNDER: Final = 2.0**52

# Stands for a time that cannot be used, until its turn comes.
BAD_TIME: Final[i64] = -1


class DrawnAhead:
    """It keeps a block of values that were drawn before they are needed."""

    def forget(self) -> None:
        """Throw the rest of the block away. A copy that looks ahead must not know it."""


@final
class Stream(DrawnAhead):
    """A generator that is made on first use, as that takes longer than building a node."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make: Final = make
        self._generator: Any = None
        self._block = vec[float]()
        self._used: i64 = 0

    def generator(self) -> Any:
        if self._generator is None:
            self._generator = self._make()
        return self._generator

    def uniform(self) -> float:
        """A number in [0, 1)."""
        if self._used == len(self._block):
            self._block = vec[float](self.generator().random(next_block_size(self._used)))
            self._used = 0
        self._used += 1
        return self._block[self._used - 1]

    def forget(self) -> None:
        self._used = len(self._block)

    def below(self, count: i64) -> i64:
        return i64(self.uniform() * float(count))


def next_block_size(size: i64) -> i64:
    return min(max(2 * size, _FIRST_BLOCK), _LARGEST_BLOCK)


@final
class Samples(DrawnAhead):
    """The values of one distribution."""

    def __init__(self, distribution: Distribution[Any], stream: Stream) -> None:
        self._distribution: Final = distribution
        self._stream: Final = stream
        self._block: list[object] = []
        self._used: i64 = 0

    def __iter__(self) -> "Samples":
        return self

    def __next__(self) -> Any:
        if self._used == len(self._block):
            size = self._distribution.block_size(next_block_size(self._used))
            self._block, self._used = self._distribution.samples(self._stream.generator(), size), 0
        self._used += 1
        return self._block[self._used - 1]

    def forget(self) -> None:
        self._used = len(self._block)


@final
class Durations(DrawnAhead):
    """Times in microseconds from one distribution, or one constant."""

    def __init__(self, source: Any, stream: Stream, scale: Timescale) -> None:
        self.source: Final[object] = source
        self._distribution: Final[Distribution[Any] | None] = as_distribution(source)
        self._stream: Final = stream
        self._scale: Final = scale
        self._block = vec[i64]()
        self._used: i64 = 0
        self._first_bad = 0.0
        if self._distribution is None:
            self._block = vec[i64]([scale.duration(source)] * _FIRST_BLOCK)
        else:
            self._distribution.check_as_time(scale.unit)

    def next(self) -> i64:
        """The next time, or `BAD_TIME`."""
        used = self._used
        if used == len(self._block):
            self._refill()
            used = 0
        self._used = used + 1
        return self._block[used]

    def forget(self) -> None:
        self._used = len(self._block)

    def rest_after(self, passed: i64, rest: i64) -> i64:
        """What is left of a new time that is at least `passed`. If none turns up, `rest` is as good a draw as any."""
        if self._distribution is None or self._distribution.block_size(2) == 1:  # it would be used up
            return rest
        for _ in range(_MOST_TRIES):
            time = self.next()
            if time > passed or (time == passed and rest == 0):
                return time - passed
        return rest

    def complaint(self) -> str:
        """What is wrong with the time that came out as `BAD_TIME`."""
        return _complaint(self._distribution, self._first_bad, self._scale)

    def _refill(self) -> None:
        if self._distribution is None:
            return
        size = next_block_size(self._used)
        drawn = vec[float](self._distribution.draw_micros(self._stream.generator(), size, self._scale.unit))
        if len(drawn) != len(self._block):
            self._block = zeros(len(drawn))
        block, latest = self._block, float(END_OF_TIME)
        for i in range(len(drawn) - 1, -1, -1):
            micros = drawn[i]
            if 0.0 <= micros <= latest:
                block[i] = i64(micros + _ROUNDER - _ROUNDER if micros < _ROUNDER else micros)
            else:
                block[i], self._first_bad = BAD_TIME, micros


@final
class Answers:
    """Turns what a user's function returns into microseconds: a duration, or a distribution to draw one from."""

    def __init__(self, stream: Stream, scale: Timescale) -> None:
        self._stream: Final = stream
        self._scale: Final = scale
        # A function mostly picks among a few distributions, which are then drawn from in blocks too.
        self._familiar: Final[dict[object, Durations]] = {}
        # The first few of them, which are found without hashing their parameters.
        self._known = vec[Durations]()

    def micros(self, answer: Any) -> i64:
        for known in self._known:
            if known.source is answer:
                return _next_of(known)
        if isinstance(answer, (float, int)):
            return self._scale.duration(answer)
        key = getattr(answer, "_key", None)
        durations = self._familiar.get(key) if isinstance(key, tuple) else None
        if durations is None:
            distribution = as_distribution(answer)
            if distribution is None:
                return self._scale.duration(answer)
            if key is None or len(self._familiar) >= _MOST_FAMILIAR:
                return self._draw_one(distribution)
            durations = self._familiar[key] = Durations(distribution, self._stream, self._scale)
            if len(self._known) < _MOST_KNOWN:
                self._known = append(self._known, durations)
        return _next_of(durations)

    def rest_after(self, answer: Any, passed: i64, rest: i64) -> i64:
        """As `Durations.rest_after`, for a time that came from this answer."""
        if isinstance(answer, (float, int)) or as_distribution(answer) is None:
            return rest
        return Durations(answer, self._stream, self._scale).rest_after(passed, rest)

    def _draw_one(self, distribution: Any) -> i64:
        micros: float = distribution.draw_micros(self._stream.generator(), None, self._scale.unit)
        if not 0.0 <= micros <= END_OF_TIME:
            raise ModelError(_complaint(distribution, micros, self._scale))
        return i64(micros + 0.5)


def _next_of(durations: Durations) -> i64:
    time = durations.next()
    if time == BAD_TIME:
        raise ModelError(durations.complaint())
    return time


def _complaint(distribution: object, micros: float, scale: Timescale) -> str:
    return (
        f"{distribution!r} gave {micros / float(scale.unit):.6g} {scale.symbol}, which cannot be a time. Use a"
        " distribution that stays finite and at or above zero, such as qs.lognormal, or qs.normal with low=0."
    )
