"""The connection to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from quaysim.kernel.errors import InputError
from quaysim.kernel.extras import require_extra

_SECONDS_TO_CONNECT = 3
_SECONDS_FOR_A_WORKER = 30


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    require_extra("dask", "--dask")
    from distributed import Client

    if not address.strip():
        raise InputError("--dask takes the address of a scheduler, as in --dask tcp://HOST:8786.")
    untyped_client: Any = Client
    try:
        client = untyped_client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"The scheduler has no workers. Start some with `dask worker {address}`.") from None
        yield client
