"""Packs an atom's fields into the core level, by priority and within the token ceiling.

A field is taken in units that are never split: sentences, list items and code blocks.
"""

from collections.abc import Callable, Iterator

from atomc.build.projections.parts import Part

#: In the first pass, a field's first unit may take this share of the ceiling.
_OPENING_SHARE = 0.3
#: An estimate of the tokens that a title's markup and line break add. The rendered text is counted afterwards.
_TITLE_MARKUP_TOKENS = 3
#: Text with more characters than this for each available token is rejected without being tokenized.
_MAX_CHARACTERS_PER_TOKEN = 24


class CoreField:
    """A field's units, divided into those that core includes so far and those still to come."""

    def __init__(self, part: Part, units: Iterator[str]) -> None:
        self.part = part
        self.taken: list[str] = []
        self._units = units
        self._returned: list[str] = []
        self.next = next(units, None)

    @property
    def text(self) -> str:
        return "".join(self.taken)

    @property
    def ends_in_lead_in(self) -> bool:
        """Whether the last unit taken ends in a colon, and the unit that it introduces is left out."""
        return self.next is not None and bool(self.taken) and self.taken[-1].endswith((":", "："))

    def take(self) -> None:
        assert self.next is not None
        self.taken.append(self.next)
        self.next = self._returned.pop() if self._returned else next(self._units, None)

    def put_back(self) -> None:
        if self.next is not None:
            self._returned.append(self.next)
        self.next = self.taken.pop()


class CorePacker:
    """Adds units while their estimated size fits in `room` tokens. `put_back` undoes the latest addition."""

    def __init__(self, count: Callable[[str], int], used: int, aim: int, room: int) -> None:
        self._count = count
        self._used = used
        self._aim = aim
        self._room = room
        self._history: list[CoreField] = []

    def fill(self, fields: list[CoreField]) -> None:
        """Give each field its first unit, so that a long field cannot crowd out others, then add by priority."""
        for rank, field in enumerate(fields):
            if not field.taken and field.part.key not in ("label", "tags"):
                max_tokens = self._room * _OPENING_SHARE if rank else self._room
                if self._take(field, max_tokens) and field.ends_in_lead_in:
                    self._take(field, max_tokens)
        for field in fields:
            while self._used < self._aim and self._take(field, self._room):
                pass
        # Units beyond the token aim are kept only if they complete every field.
        at_aim = len(self._history)
        if not all(map(self._take_rest, fields)):
            while len(self._history) > at_aim:
                self.put_back()
        for field in fields:
            if field.ends_in_lead_in and len(field.taken) > 1:
                field.put_back()
                del self._history[max(at for at, other in enumerate(self._history) if other is field)]

    def put_back(self) -> None:
        self._history.pop().put_back()

    def _take_rest(self, field: CoreField) -> bool:
        """Take as much of a field as fits, and return whether it is complete. Tags may be left out."""
        while self._take(field, self._room):
            pass
        return field.next is None or field.part.key == "tags"

    def _take(self, field: CoreField, max_tokens: float) -> bool:
        if field.next is None or len(field.next) > self._room * _MAX_CHARACTERS_PER_TOKEN:
            return False
        tokens = self._count(field.next)
        if not field.taken:
            tokens += len(field.part.title) // 6 + _TITLE_MARKUP_TOKENS if field.part.title else 1
        if tokens > min(max_tokens, self._room - self._used):
            return False
        self._used += tokens
        field.take()
        self._history.append(field)
        return True
