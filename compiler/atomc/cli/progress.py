"""A progress bar, shown on a terminal once an operation has run for half a second."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from atomc.cli.streams import unescaped
from atomc.support.progress import Progress, unwatched

if TYPE_CHECKING:
    import rich.progress

_DELAY_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(*, unless: bool = False) -> Iterator[Progress]:
    """Yield a progress callback that draws on stderr. With `unless`, or without a terminal, it draws nothing."""
    if unless or not sys.stderr.isatty():
        yield unwatched
        return
    bar: rich.progress.Progress | None = None
    next_redraw = time.monotonic() + _DELAY_SECONDS

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal bar, next_redraw
        if time.monotonic() >= next_redraw:
            bar = bar or _start()
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)
            next_redraw = time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        if bar:
            bar.stop()


def _start() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    console = Console(file=unescaped(sys.stderr))
    # Automatic refresh would start a thread, and a process with threads cannot safely fork workers.
    bar = Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("", total=None)
    bar.start()
    return bar
