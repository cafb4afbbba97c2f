"""Crews kept in the processes of an executor that is not ours."""

import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from quaysim.experiment.outcomes import Outcome
from quaysim.experiment.workers.bundle import Bundle
from quaysim.experiment.workers.processes import WorkerPool
from quaysim.kernel.errors import RunError
from quaysim.version import __version__

T = TypeVar("T")

_IDLE_SECONDS = 2.0


@dataclass(frozen=True)
class Kit:
    """All that a machine needs to do the runs of one experiment."""

    key: str
    version: str
    packed_job: bytes
    time_limit: float | None
    bundle: Bundle | None


class _Host:
    def __init__(self, kit: Kit) -> None:
        if kit.version != __version__:
            raise RunError(f"A worker has quaysim {__version__}. Install {kit.version} there, as on this machine.")
        self.folder = tempfile.TemporaryDirectory(prefix="quaysim-")
        mirror = kit.bundle.unpack(self.folder.name) if kit.bundle else None
        self.crew = WorkerPool(kit.packed_job, kit.time_limit, mirror)
        self.busy = 0
        self.last_used = time.monotonic()


_hosts: dict[str, _Host] = {}
_lock = threading.RLock()


def perform(kit: Kit, task: Callable[..., T], *arguments: object) -> T | Outcome:
    with _lock:
        if kit.key not in _hosts:
            _hosts[kit.key] = _Host(kit)
            threading.Thread(target=_dismiss_when_idle, args=(kit.key,), daemon=True).start()
        host = _hosts[kit.key]
        host.busy += 1
    try:
        return host.crew.perform(task, *arguments)
    finally:
        with _lock:
            host.busy -= 1
            host.last_used = time.monotonic()


def dismiss(key: str) -> None:
    with _lock:
        if host := _hosts.pop(key, None):
            host.crew.dismiss()
            host.folder.cleanup()


def _dismiss_when_idle(key: str) -> None:
    """An executor does not tell its processes that an experiment is over, and a killed sweep tells nobody."""
    while host := _hosts.get(key):
        with _lock:
            if not host.busy and time.monotonic() - host.last_used > _IDLE_SECONDS:
                dismiss(key)
        time.sleep(_IDLE_SECONDS / 10)
