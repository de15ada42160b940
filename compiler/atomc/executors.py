"""Running work here or in other processes, behind `concurrent.futures.Executor`."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from itertools import islice
from typing import Any, TypeVar

from atomc.diagnostics import AtomcError, diagnose

T = TypeVar("T")
R = TypeVar("R")


class Inline(Executor):
    """Does the work at once, in this thread."""

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        future: Future[R] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processes(count: int) -> Executor:
    """A pool of processes. With a count of 0, or on a system without pools, the work is done inline."""
    if count:
        with contextlib.suppress(OSError, NotImplementedError, ImportError):
            from atomc.pool import Pool

            return Pool(count)
    return Inline()


def results(executor: Executor, work: Callable[[T], R], tasks: Iterable[T], in_flight: int) -> Generator[R, None, None]:
    """`map`, in order, with at most `in_flight` tasks handed over at a time. When it ends, none still runs."""
    waiting, futures = iter(tasks), deque[Future[R]]()
    in_flight = 1 if isinstance(executor, Inline) else in_flight
    try:
        with losses_explained():
            while True:
                futures.extend(executor.submit(work, task) for task in islice(waiting, in_flight - len(futures)))
                if not futures:
                    return
                result = futures[0].result()
                futures.popleft()
                yield result
    finally:
        wait([future for future in futures if not future.cancel()])


@contextlib.contextmanager
def losses_explained() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        hint = "if memory ran out, try fewer `--jobs`"
        raise AtomcError(diagnose("worker-lost", "a worker process was killed or crashed", hint=hint)) from error


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
