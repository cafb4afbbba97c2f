"""Messages over a pair of pipes, so that neither end ever waits for the other."""

import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO


class Channel:
    """Calls `receive` on a thread of its own with the pickle of each message, and with None when the other end goes.

    That thread unpickles no message, as doing so can import modules that the main thread is importing too.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], receive: Callable[[bytes | None], object]) -> None:
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._threads = [
            threading.Thread(target=self._read, args=(incoming, receive), daemon=True),
            threading.Thread(target=self._write, args=(outgoing,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def send(self, message: object) -> None:
        self._unsent.put(pickle.dumps(message))

    def close(self) -> None:
        """Close both pipes, once the other end has gone."""
        self._unsent.put(None)
        for thread in self._threads:
            thread.join(timeout=1)

    def _read(self, pipe: IO[bytes], receive: Callable[[bytes | None], object]) -> None:
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
                while True:
                    receive(pickle.load(pipe))
        finally:
            receive(None)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (message := self._unsent.get()) is not None:
                pickle.dump(message, pipe)
                pipe.flush()
