"""A Dask cluster as an executor."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from typing import Any, TypeVar

from atomc.support.diagnostics import AtomcError, diagnose
from atomc.support.extras import require

R = TypeVar("R")
_PATIENCE_SECONDS = 20
_LOOK_SECONDS = 0.2


@contextlib.contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many tasks the cluster runs at once. Dask itself runs a lost worker's tasks again."""
    distributed = require("distributed", extra="cluster", purpose="`--scheduler`")
    # Dask logs a traceback for each failure that is reported here in a line.
    for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AtomcError(diagnose("worker-lost", f"cannot reach the scheduler at {address}: {error}")) from None
    with client, _Watched(client) as executor:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            yield executor, max(2, sum(client.nthreads().values()))
        except Exception as error:
            # Dask has several exceptions for this, and they differ between its releases.
            if client.status != "running":
                raise AtomcError(diagnose("worker-lost", f"the scheduler at {address} was lost")) from None
            if isinstance(error, distributed.KilledWorker | distributed.CancelledError | TimeoutError):
                hint = "its workers need this release of atomc, and the same models"
                raise AtomcError(diagnose("worker-lost", f"the cluster gave up: {error}", hint=hint)) from None
            raise


class _Watched(Executor):
    """Dask's executor, but for one thing: there, a task that is handed over just as the scheduler goes never ends."""

    def __init__(self, client: Any) -> None:
        self._client = client
        # Equal tasks must not be taken for one.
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
        """Closing the client is what ends its tasks."""
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            for future in list(self._pending) if self._client.status != "running" else ():
                with contextlib.suppress(InvalidStateError):
                    future.set_exception(ConnectionError())
