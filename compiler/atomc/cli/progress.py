"""A progress bar, on a terminal and for work that turns out to be long."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from atomc.support.progress import Progress, unwatched

if TYPE_CHECKING:
    import rich.progress

_PATIENCE_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(*, unless: bool = False) -> Iterator[Progress]:
    if unless or not sys.stderr.isatty():
        yield unwatched
        return
    bar: rich.progress.Progress | None = None
    due = time.monotonic() + _PATIENCE_SECONDS

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal bar, due
        if time.monotonic() >= due:
            bar = bar or _start()
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        if bar:
            bar.stop()


def _start() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    # It is redrawn by hand, because a process with a thread of its own cannot safely fork workers.
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("", total=None)
    bar.start()
    return bar
