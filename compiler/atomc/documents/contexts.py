"""The prefix that makes a chunk readable alone: a subject, a heading path, a table's header."""

from collections.abc import Callable

from atomc.support.text.blocks import Block
from atomc.support.text.prose import cut

#: The shares of the maximum that the path, and the path with a table's header, may take.
_PATH_SHARE = 4
_WHOLE_SHARE = 2


class Contexts:
    def __init__(self, subject: str, count: Callable[[str], int], maximum: int) -> None:
        self._subject = (f"Subject: {subject}",) if subject else ()
        self._count = count
        self._maximum = maximum
        self._last: tuple[object, str] = (None, "")

    def at(self, block: Block, start: int, room: int | None = None) -> str:
        """The context of a chunk that starts at `start` in `block`, in at most `room` tokens."""
        is_whole = start <= block.start
        path = block.path[:-1] if block.shape == "heading" and is_whole else block.path
        lead = "" if is_whole else block.lead
        room = self._maximum // _WHOLE_SHARE if room is None else min(room, self._maximum // _WHOLE_SHARE)
        if self._last[0] != (path, lead, room):
            self._last = (path, lead, room), self._make([*self._subject, *filter(None, path)], lead, room)
        return self._last[1]

    def _make(self, titles: list[str], lead: str, room: int) -> str:
        if lead and not self._fits(lead, room):
            first = cut(lead.partition("\n")[0], lambda text: self._fits(f"{text}\n", room))
            return f"{first}\n" if first else ""
        room = min(room - (self._count(lead) if lead else 0), self._maximum // _PATH_SHARE)
        # The nearest heading says most, so the outer ones go first.
        for outer in range(len(titles)):
            if self._fits(path := " > ".join(titles[outer:]) + "\n\n", room):
                return path + lead
        nearest = titles and room > 0 and cut(titles[-1], lambda text: self._fits(f"{text}\n\n", room))
        return f"{nearest}\n\n{lead}" if nearest else lead

    def _fits(self, text: str, room: int) -> bool:
        return len(text) <= 100 * room and self._count(text) <= room
