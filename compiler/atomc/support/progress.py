"""How long work tells its caller where it is."""

from collections.abc import Callable
from typing import TypeAlias

#: Called with the name of a stage, how much of it is done, and how much there is (None if that is unknown).
Progress: TypeAlias = Callable[[str, int, int | None], None]


def unwatched(stage: str, done: int, total: int | None) -> None:
    """The progress of work that nobody watches."""
