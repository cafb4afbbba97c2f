"""A worker process, as its parent sees it."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from quaysim.kernel.real_time.wall_clock import LONGEST_WAIT
from quaysim.kernel.workers import child
from quaysim.kernel.workers.channel import Channel


class WorkerDiedError(Exception):
    """The process has ended, and all that it sent has been received."""


class WorkerProcess:
    """Calls `serve(parent)` in a new interpreter, on `processors` or on any if there are none.

    It does not import the user's script, which therefore needs no `__main__` guard. It ends when its parent does.
    """

    def __init__(
        self,
        serve: Callable[[child.Parent], object],
        processors: Collection[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        program = (
            f"import sys; sys.path[:] = {[os.path.abspath(folder) for folder in sys.path]!a}; del sys.argv[0];"
            f" from {child.__name__} import main; main({serve.__module__!a}, {serve.__name__!a})"
        )
        self._process = subprocess.Popen(
            [sys.executable, "-c", program, *sys.argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(environment or {})},
            # Ctrl-C is for the parent, which then ends the worker.
            start_new_session=True,
        )
        if processors and hasattr(os, "sched_setaffinity"):
            with suppress(OSError):
                os.sched_setaffinity(self._process.pid, processors)
        assert self._process.stdout is not None
        assert self._process.stdin is not None
        self._inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._channel = Channel(self._process.stdout, self._process.stdin, self._inbox.put)
        self._closing = threading.Lock()
        self._is_closed = False

    def send(self, message: object) -> None:
        """It does not wait."""
        self._channel.send(message)

    @property
    def unread(self) -> int:
        return self._inbox.qsize()

    def receive(self, timeout: float = math.inf) -> Any:
        """The next message. Raises `TimeoutError` or `WorkerDiedError` if none comes."""
        deadline = monotonic() + timeout
        while True:
            try:
                message = self._inbox.get(timeout=max(0, min(deadline - monotonic(), LONGEST_WAIT)))
            except Empty:
                if self._process.poll() is not None:
                    # A process that it forked may be holding the pipe open.
                    self.close()
                    self._inbox.put(None)
                elif monotonic() >= deadline:
                    raise TimeoutError from None
            else:
                if message is not None:
                    return pickle.loads(message)
                self.close()
                raise WorkerDiedError(f"exit code {self._process.returncode}")

    def close(self) -> None:
        """End the process, whatever it is doing. Any thread may call it."""
        with self._closing:
            if self._is_closed:
                return
            if sys.platform != "win32":
                # The group also has any programs that the worker has started.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            self._channel.close()
            self._is_closed = True
