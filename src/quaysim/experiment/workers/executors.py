"""The places where runs can be done: this machine, any executor, or a Dask cluster."""

import queue
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from quaysim.experiment.outcomes import Outcome
from quaysim.experiment.workers import hosting
from quaysim.experiment.workers.bundle import Bundle
from quaysim.experiment.workers.pool import WorkerPool
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.real_time.wall_clock import LONGEST_WAIT
from quaysim.version import __version__

K = TypeVar("K")

# Enough to keep a large cluster busy.
_MOST_SUBMITTED = 2048
_MOST_WORKERS = 1024


class Backend(NamedTuple):
    submit: Callable[..., Future[Any]]
    """Takes a function of the worker module, and its arguments."""
    most_submitted: int
    reads_copies: bool = False
    """Whether runs read copies of the input files, so that the originals may change meanwhile."""
    losses: tuple[type[Exception], ...] = ()
    """The errors with which the executor gives up on one call, as the machines that took it were lost."""

    def answers(self, waiting: deque[K], call: Callable[[K], tuple[Any, ...]]) -> Generator[tuple[K, Any], None, None]:
        """Submit `call(key)` for each key, also for those added meanwhile, and give the answers as they come."""
        submitted: dict[Future[Any], K] = {}
        done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        try:
            while waiting or submitted:
                while waiting and len(submitted) < self.most_submitted and done.empty():
                    future = self.submit(*call(key := waiting.popleft()))
                    submitted[future] = key
                    future.add_done_callback(done.put)
                try:
                    future = done.get(timeout=LONGEST_WAIT)
                except queue.Empty:
                    continue
                try:
                    answer = future.result()
                except self.losses:
                    answer = Outcome(error="The cluster lost its worker each time that it was tried.")
                yield submitted.pop(future), answer
        except (BrokenExecutor, CancelledError) as error:
            raise RunError(
                f"The executor has stopped working: {error!r}. With a store, start again to go on."
            ) from None
        finally:
            for future in submitted:
                future.cancel()


def check_executor(executor: object) -> None:
    if not callable(getattr(executor, "submit", None)):
        raise ModelError(f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}.")
    if _is_dask(executor) and getattr(executor, "status", None) != "running":
        raise RunError("The Dask client is not connected to a scheduler. Make a new one.")


def worker_count(workers: int | None) -> int:
    # Unlike Python's own count, loky's heeds a container's quota.
    from loky import cpu_count

    return cpu_count() if workers is None else whole_number("workers", workers, 1, _MOST_WORKERS)


@contextmanager
def this_machine(packed_setup: bytes, time_limit: float | None, workers: int) -> Iterator[Backend]:
    pool, threads = WorkerPool(packed_setup, time_limit), ThreadPoolExecutor(workers)
    try:
        yield Backend(lambda *call: threads.submit(pool.perform, *call), 2 * workers)
    finally:
        pool.close()
        threads.shutdown(cancel_futures=True)


@contextmanager
def elsewhere(executor: Any, packed_setup: bytes, time_limit: float | None, files: Iterable[str]) -> Iterator[Backend]:
    bundle = Bundle.of(files) if _is_dask(executor) else None
    host_setup = hosting.HostSetup(uuid.uuid4().hex, __version__, packed_setup, time_limit, bundle)
    try:
        if bundle:
            yield from _on_dask(executor, host_setup)
        else:
            yield Backend(partial(executor.submit, hosting.perform, host_setup), _MOST_SUBMITTED)
    finally:
        hosting.close(host_setup.key)


def _on_dask(client: Any, host_setup: hosting.HostSetup) -> Iterator[Backend]:
    import dask.config
    from distributed import KilledWorker

    # As the result of a task, the setup travels once to each worker, and outlives the loss of them all.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        shared_host_setup = client.submit(lambda: host_setup, key=f"setup-{host_setup.key}")
    executor = client.get_executor(pure=False)
    submit = partial(executor.submit, hosting.perform, shared_host_setup)
    try:
        yield Backend(submit, _MOST_SUBMITTED, reads_copies=True, losses=(KilledWorker,))
    finally:
        if client.status == "running":
            executor.shutdown(wait=False)
            client.run(hosting.close, host_setup.key, on_error="ignore")


def _is_dask(executor: object) -> bool:
    return hasattr(executor, "get_executor")
