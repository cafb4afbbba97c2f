"""Worker pools kept in the processes of an executor that is not ours."""

import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from quaysim.experiment.outcomes import Outcome
from quaysim.experiment.workers.bundle import Bundle
from quaysim.experiment.workers.pool import WorkerPool
from quaysim.kernel.errors import RunError
from quaysim.version import __version__

T = TypeVar("T")

_IDLE_SECONDS = 2.0


@dataclass(frozen=True)
class HostSetup:
    """All that a machine needs to do the runs of one experiment."""

    key: str
    version: str
    packed_setup: bytes
    time_limit: float | None
    bundle: Bundle | None


class _HostedPool:
    def __init__(self, host_setup: HostSetup) -> None:
        if host_setup.version != __version__:
            raise RunError(
                f"A worker has quaysim {__version__}. Install {host_setup.version} there, as on this machine."
            )
        self.folder = tempfile.TemporaryDirectory(prefix="quaysim-")
        mirror = host_setup.bundle.unpack(self.folder.name) if host_setup.bundle else None
        self.pool = WorkerPool(host_setup.packed_setup, host_setup.time_limit, mirror)
        self.busy = 0
        self.last_used = time.monotonic()


_hosts: dict[str, _HostedPool] = {}
_lock = threading.RLock()


def perform(host_setup: HostSetup, task: Callable[..., T], *arguments: object) -> T | Outcome:
    with _lock:
        if host_setup.key not in _hosts:
            _hosts[host_setup.key] = _HostedPool(host_setup)
            threading.Thread(target=_close_when_idle, args=(host_setup.key,), daemon=True).start()
        host = _hosts[host_setup.key]
        host.busy += 1
    try:
        return host.pool.perform(task, *arguments)
    finally:
        with _lock:
            host.busy -= 1
            host.last_used = time.monotonic()


def close(key: str) -> None:
    with _lock:
        if host := _hosts.pop(key, None):
            host.pool.close()
            host.folder.cleanup()


def _close_when_idle(key: str) -> None:
    """An executor does not tell its processes that an experiment is over, and a killed sweep tells nobody."""
    while host := _hosts.get(key):
        with _lock:
            if not host.busy and time.monotonic() - host.last_used > _IDLE_SECONDS:
                close(key)
        time.sleep(_IDLE_SECONDS / 10)
