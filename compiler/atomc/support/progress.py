"""Progress callbacks for long operations."""

from collections.abc import Callable
from typing import TypeAlias

#: Called with the name of a stage, the number of items done, and the total (None if it is unknown).
Progress: TypeAlias = Callable[[str, int, int | None], None]


def unwatched(stage: str, done: int, total: int | None) -> None:
    """Ignore a progress update. This is the default callback."""
