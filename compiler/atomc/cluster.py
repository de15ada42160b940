"""A Dask cluster as an executor."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor

from atomc.diagnostics import AtomcError, diagnose
from atomc.extras import require

_PATIENCE_SECONDS = 20


@contextlib.contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many tasks the cluster runs at once. Dask itself runs a lost worker's tasks again."""
    distributed = require("distributed", extra="cluster", purpose="`--scheduler`")
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AtomcError(diagnose("worker-lost", f"cannot reach the scheduler at {address}: {error}")) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            # Equal tasks must not be taken for one, and a server's passing failure is the task's to retry.
            yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
        except Exception as error:
            # Dask has several exceptions for this, and they differ between its releases.
            if client.status != "running":
                raise AtomcError(diagnose("worker-lost", f"the scheduler at {address} was lost")) from None
            if isinstance(error, distributed.KilledWorker | distributed.CancelledError | TimeoutError):
                hint = "its workers need this release of atomc, and the same models"
                raise AtomcError(diagnose("worker-lost", f"the cluster gave up: {error}", hint=hint)) from None
            raise
