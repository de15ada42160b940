"""Using a Dask cluster as an executor."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from typing import Any, TypeVar

from atomc.support.diagnostics import AtomcError, diagnose
from atomc.support.extras import require

R = TypeVar("R")
_TIMEOUT_SECONDS = 20
_POLL_SECONDS = 0.2


@contextlib.contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield a cluster's executor and how many tasks it runs at once. Dask reruns the tasks of a lost worker."""
    distributed = require("distributed", extra="cluster", purpose="`--scheduler`")
    # Dask would log a traceback for each failure that we report in one line.
    for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AtomcError(diagnose("worker-lost", f"cannot reach the scheduler at {address}: {error}")) from None
    with client, _WatchedExecutor(client) as executor:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
            yield executor, max(2, sum(client.nthreads().values()))
        except Exception as error:
            # Dask has several exceptions for this, and they differ between its releases.
            if client.status != "running":
                raise AtomcError(diagnose("worker-lost", f"the scheduler at {address} was lost")) from None
            if isinstance(error, distributed.KilledWorker | distributed.CancelledError | TimeoutError):
                hint = "its workers need this release of atomc, and the same models"
                raise AtomcError(diagnose("worker-lost", f"the cluster gave up: {error}", hint=hint)) from None
            raise


class _WatchedExecutor(Executor):
    """Wraps Dask's executor to fail pending tasks when the scheduler is lost. Dask can leave them waiting for ever."""

    def __init__(self, client: Any) -> None:
        self._client = client
        # Without `pure=False`, Dask would merge tasks that have equal arguments.
        self._executor: Executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        own: Future[R] = Future()
        self._pending.add(own)
        own.add_done_callback(self._pending.discard)

        def relay(done: Future[R]) -> None:
            with contextlib.suppress(InvalidStateError):
                try:
                    result = done.result()
                except BaseException as error:
                    own.set_exception(error)
                else:
                    own.set_result(result)

        self._executor.submit(fn, *args, **kwargs).add_done_callback(relay)
        return own

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop watching the scheduler. The tasks end when the client is closed."""
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            if self._client.status == "running":
                continue
            for future in list(self._pending):
                with contextlib.suppress(InvalidStateError):
                    future.set_exception(ConnectionError())
