"""Counting many overlapping stretches of one text."""

import re
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate
from operator import itemgetter

from atomc.models.tokens import Tokenizer, o200k
from atomc.models.tokens.vocabulary import vocabulary

# Places where o200k_base always starts a piece, whatever comes before or after.
_PIECE_START = r"(?<=\S) |(?<=[\u3041-\u3096\u4e00-\u9fa5])[，。、]"
_FIRST_START = re.compile(_PIECE_START)
_LAST_START = re.compile(rf"(?s:.*)(?:{_PIECE_START})")
#: Below the length at which a run of blanks makes tiktoken panic.
_WINDOW = 99_000
_BEHIND = 4000
_LONGEST_WORD = 120
_CONTINUATIONS = bytes(range(0x80, 0xC0))


class Ruler:
    """Counts each stretch anew, which works with any tokenizer."""

    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        self.count = tokenizer.count
        self._text = text

    def exact(self, start: int, end: int, prefix: str = "") -> int:
        """The tokens of `prefix + text[start:end]`."""
        return self.count(prefix + self._text[start:end])

    def about(self, start: int, end: int) -> int:
        """The same, give or take what the two ends add when they are cut from their neighbours."""
        return self.exact(start, end)


class _MarkedRuler(Ruler):
    """Tokenizes each window of the text once, and then counts by where its tokens end."""

    _first = _last = 0
    _ends: list[int]

    def exact(self, start: int, end: int, prefix: str = "") -> int:
        head = _FIRST_START.search(self._text, start + 1, min(end, start + _LONGEST_WORD))
        tail = head and _LAST_START.match(self._text, max(head.start(), end - _LONGEST_WORD), end)
        if not head or not tail or not self._covers(start, end):
            return super().exact(start, end, prefix)
        first, last = head.start(), tail.end() - 1
        inner = bisect_right(self._ends, last) - bisect_right(self._ends, first)
        return super().exact(start, first, prefix) + inner + super().exact(last, end)

    def about(self, start: int, end: int) -> int:
        if not (self._first <= start < end <= self._last or self._covers(start, end)):
            return super().exact(start, end)
        first = bisect_right(self._ends, start)
        return bisect_left(self._ends, end, first) - first + 1

    def _covers(self, start: int, end: int) -> bool:
        if not (self._first <= start and end <= self._last) and end - start < _WINDOW // 2:
            first = max(0, start - _BEHIND)
            window = self._text[first : first + _WINDOW]
            # The two zeros make sure of a tuple, and are dropped.
            lengths = itemgetter(0, 0, *o200k.encoding().encode_ordinary(window))(_lengths())[2:]
            ends = [*accumulate(lengths, initial=first)]
            # They differ only if tiktoken joined two halves of a surrogate pair.
            if ends[-1] == first + len(window):
                self._first, self._last, self._ends = first, ends[-1], ends
        return self._first <= start < end <= self._last


def ruler(tokenizer: Tokenizer, text: str) -> Ruler:
    return (_MarkedRuler if isinstance(tokenizer, o200k.O200k) else Ruler)(tokenizer, text)


@cache
def _lengths() -> bytes:
    """For each token, how many characters start in it."""
    table = vocabulary()
    lengths = bytearray(len(table.ranks))
    for token, rank in zip(table.tokens, table.ranks, strict=True):
        lengths[rank] = len(token.translate(None, _CONTINUATIONS))
    return bytes(lengths)
