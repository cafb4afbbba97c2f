"""A worker process, from the inside."""

import importlib
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from quaysim.kernel.workers.channel import Channel


class Parent:
    """The process that started this one."""

    def __init__(self) -> None:
        self.on_message: Callable[[], object] = lambda: None
        """Called on another thread, as soon as a message can be received."""
        self._inbox: SimpleQueue[bytes] = SimpleQueue()
        # What the user's code prints or reads must not get into the pipes, nor into JSON on the standard output.
        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._channel = Channel(incoming, outgoing, self._arrive)

    def send(self, message: object) -> None:
        """It does not wait."""
        self._channel.send(message)

    def receive(self) -> Any:
        return pickle.loads(self._inbox.get())

    @property
    def unread(self) -> int:
        return self._inbox.qsize()

    def _arrive(self, message: bytes | None) -> None:
        if message is None:
            # A parent that is killed cannot end its workers, but its pipes close.
            os._exit(0)
        self._inbox.put(message)
        self.on_message()


def main(module: str, function: str) -> None:
    # On Windows, Ctrl-C reaches every process of the console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Parent()
    try:
        getattr(importlib.import_module(module), function)(parent)
    except SystemExit as stop:
        os._exit(stop.code if isinstance(stop.code, int) else 1)
    except BaseException:
        traceback.print_exc()
    # Threads that the user's code has left must not keep the process alive.
    os._exit(1)
