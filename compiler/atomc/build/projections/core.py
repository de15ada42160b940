"""Fitting core: whole units, by priority, within the ceiling."""

from collections.abc import Callable, Iterator

from atomc.build.projections.parts import Part

#: In the first round, a field's opening unit may take this share of the ceiling.
_OPENING_SHARE = 0.3
#: The tokens that a title's markup and a line break usually add. Only an estimate: the result is counted.
_TITLE_MARKUP = 3
#: No tokenizer worth using packs more characters than this into a token of real text.
_DENSEST = 24


class Filling:
    """One field, and how many of its units core holds so far."""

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
    def dangles(self) -> bool:
        """Whether the last unit introduces one that is not taken."""
        return self.next is not None and bool(self.taken) and self.taken[-1].endswith((":", "："))

    def take(self) -> None:
        assert self.next is not None
        self.taken.append(self.next)
        self.next = self._returned.pop() if self._returned else next(self._units, None)

    def put_back(self) -> None:
        if self.next is not None:
            self._returned.append(self.next)
        self.next = self.taken.pop()


class Budget:
    """Takes units while they seem to fit in `room`, and remembers the order so that the last can be put back."""

    def __init__(self, count: Callable[[str], int], used: int, aim: int, room: int) -> None:
        self._count = count
        self._used = used
        self._aim = aim
        self._room = room
        self._history: list[Filling] = []

    def fill(self, fillings: list[Filling]) -> None:
        """Give each field its opening unit, so that a long one cannot crowd out the others; then go by priority."""
        for rank, filling in enumerate(fillings):
            if not filling.taken and filling.part.key not in ("label", "tags"):
                most = self._room * _OPENING_SHARE if rank else self._room
                if self._take(filling, most) and filling.dangles:
                    self._take(filling, most)
        for filling in fillings:
            while self._used < self._aim and self._take(filling, self._room):
                pass
        # Past the aim, more is worth it only if that completes core.
        at_aim = len(self._history)
        if not all(map(self._complete, fillings)):
            while len(self._history) > at_aim:
                self.put_back()
        for filling in fillings:
            if filling.dangles and len(filling.taken) > 1:
                filling.put_back()
                del self._history[max(at for at, other in enumerate(self._history) if other is filling)]

    def put_back(self) -> None:
        self._history.pop().put_back()

    def _complete(self, filling: Filling) -> bool:
        while self._take(filling, self._room):
            pass
        return filling.next is None or filling.part.key == "tags"

    def _take(self, filling: Filling, most: float) -> bool:
        if filling.next is None or len(filling.next) > self._room * _DENSEST:
            return False
        tokens = self._count(filling.next)
        if not filling.taken:
            tokens += len(filling.part.title) // 6 + _TITLE_MARKUP if filling.part.title else 1
        if tokens > min(most, self._room - self._used):
            return False
        self._used += tokens
        filling.take()
        self._history.append(filling)
        return True
