"""Cutting one text into spans that fit a budget.

A chunk takes whole blocks while they fit. A block that must be cut offers its lines, then its
sentences, and so on down. Parts are counted one by one, and the finished chunk once more, exactly.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atomc.documents import boundaries
from atomc.documents.boundaries import IN_LINES, IN_PROSE, Splitter
from atomc.documents.budget import Budget
from atomc.documents.contexts import Contexts
from atomc.documents.overlap import overlap_start
from atomc.models.tokens import Tokenizer
from atomc.models.tokens.ranges import ruler
from atomc.support.diagnostics import quoted
from atomc.support.text.blocks import Block, with_lf

#: In characters a token: how much of a huge block is looked at for one chunk, and how much is counted at first.
_REACH = 24
_FIRST_LOOK = 6
#: The share of the target that makes a chunk worth ending for the sake of a paragraph's boundary.
_AMPLE = 0.25
#: How far the count of a part may be off, since a word that is cut counts otherwise than a whole one.
_MARGIN = 12


class Span(NamedTuple):
    start: int
    end: int
    context: str
    #: The exact count of the context and the text together.
    tokens: int


class TooSmallError(Exception):
    """One character, at `offset`, has more tokens than the maximum."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(slots=True)
class _Draft:
    #: Where its text starts, where the part that is not overlap starts, and where it ends so far.
    start: int
    body: int
    end: int
    limit: int
    #: Whether to count it anew for every part.
    is_careful: bool
    #: Whether it starts inside a line, and so holds the end of a paragraph that was cut.
    is_tail: bool
    context: str = ""
    #: The tokens so far, of all and of the body; and by how many the first may be too high.
    used: int = 0
    own: int = 0
    doubt: int = 1
    #: The end before the headings that it ends with, which want something under them. None if there are none.
    before_heading: int | None = None
    #: Its `end`, `used` and `own` before the latest paragraph that could open a chunk.
    clean_end: tuple[int, int, int] = (0, 0, 0)


class Chunker:
    def __init__(
        self, text: str, blocks: Sequence[Block], budget: Budget, tokenizer: Tokenizer, subject: str = ""
    ) -> None:
        self._text = text
        self._plain = with_lf(text)
        self._blocks = blocks
        self._ends = [block.end for block in blocks]
        self._budget = budget
        self._ruler = ruler(tokenizer, text)
        self._contexts = Contexts(subject, tokenizer.count, budget.maximum)
        self._reach = max(4096, budget.maximum * _REACH)
        # The last part that was measured: its start, its end, and its tokens or None if they are too many.
        self._measured: tuple[int, int, int | None] = (-1, -1, None)
        self._characters_a_token = 4.0
        #: How much to search for boundaries at a time. It shrinks while there are none to be found.
        self._window = self._reach

    def spans(self) -> Iterator[Span]:
        """One chunk is held back, in case the next is too small to stand alone."""
        earlier: _Draft | None = None
        held = self._next(None)
        while held:
            following = self._next(held)
            if following and following.own < self._budget.minimum:
                if self._merge(held, following):
                    continue
                held, following = self._share(earlier, held, following) or (held, following)
            yield Span(held.start, held.end, held.context, held.used)
            earlier, held = held, following

    def _merge(self, held: _Draft, small: _Draft) -> bool:
        for start in dict.fromkeys((held.start, held.body)):
            tokens = self._ruler.exact(start, small.end, held.context) if small.end - start < 4 * self._reach else None
            if tokens is not None and tokens <= self._budget.maximum:
                held.start, held.end, held.used, held.own = start, small.end, tokens, held.own + small.own
                return True
        return False

    def _share(self, earlier: _Draft | None, held: _Draft, small: _Draft) -> tuple[_Draft, _Draft] | None:
        """End `held` sooner, so that the small chunk after it grows past the minimum."""
        if self._block_at(small.body).opens and small.end < self._ends[-1]:
            return None
        for limit in (held.used - (self._budget.minimum - small.own) - 2, held.used * 2 // 3):
            shorter = self._next(earlier, limit) if limit > held.used - held.own + self._budget.minimum else None
            longer = shorter and self._next(shorter)
            if shorter and longer and longer.end >= small.end and min(shorter.own, longer.own) >= self._budget.minimum:
                return shorter, longer
        return None

    def _block_at(self, offset: int) -> Block:
        return self._blocks[bisect_right(self._ends, offset)]

    def _next(self, previous: _Draft | None, limit: int | None = None) -> _Draft | None:
        at = previous.end if previous else 0
        first = bisect_right(self._ends, at)
        if first == len(self._blocks):
            return None
        block = self._blocks[first]
        start = body = block.start if block.start >= at else boundaries.after_gap(self._plain, at, block.end)
        if previous and self._budget.overlap and not (block.opens and body == block.start) and body - at < 1000:
            span = previous.start, at
            start = (
                overlap_start(self._plain, self._blocks, first, span, self._budget.overlap, self._ruler.exact) or body
            )
        for is_careful in (False, True):
            draft = _Draft(
                start,
                body,
                body,
                limit or self._budget.maximum,
                is_careful,
                body > block.start and self._plain[body - 1] != "\n",
            )
            self._restart(draft, start)
            self._fill(draft, first)
            if draft.end == draft.body:
                self._take_one_character(draft, body, block.end)
            if draft.doubt:
                draft.used = self._ruler.exact(draft.start, draft.end, draft.context)
            if draft.used <= self._budget.maximum:
                break
        return draft

    def _restart(self, draft: _Draft, start: int, room: int | None = None) -> None:
        """Move a draft's start, and give it the context of that place in at most `room` tokens."""
        draft.start, draft.context = start, self._contexts.at(self._block_at(start), start, room)
        draft.used = self._ruler.exact(start, draft.end, draft.context) if draft.context or start < draft.end else 0

    def _fill(self, draft: _Draft, index: int) -> None:
        blocks = self._blocks
        while index < len(blocks):
            block = blocks[index]
            if block.opens and draft.end > draft.body and self._is_enough(draft):
                break
            before, is_fresh = draft.end, block.start >= draft.body
            if block.item_end > block.end and is_fresh and self._measure(block.start, block.item_end) is not None:
                goes_on = self._add(draft, block.start, block.item_end, IN_LINES, is_whole=True)
                index = bisect_right(self._ends, block.item_end)
            else:
                splitters = IN_LINES if block.lead or block.shape == "code" else IN_PROSE
                is_whole = block.shape != "prose" or block.item_end > 0
                add = self._add if is_fresh else self._split
                goes_on = add(draft, max(block.start, draft.body), block.end, splitters, is_whole=is_whole and is_fresh)
                index += 1
            if block.shape == "heading" and goes_on and draft.before_heading is None:
                draft.before_heading = before
            if not goes_on:
                break
        if draft.before_heading is not None and draft.before_heading > draft.body and draft.end < self._ends[-1]:
            draft.end, draft.doubt = draft.before_heading, 1

    def _is_enough(self, draft: _Draft) -> bool:
        return draft.end > draft.body and draft.own >= self._budget.minimum and draft.before_heading is None

    def _add(self, draft: _Draft, start: int, end: int, splitters: Sequence[Splitter], *, is_whole: bool) -> bool:
        """Add as much of a part as is right. Returns whether that was all of it. `is_whole` keeps one that fits."""
        is_enough, is_paragraph = self._is_enough(draft), len(splitters) > 1
        is_ample = draft.used >= self._budget.target * _AMPLE
        if is_enough and (
            draft.limit > self._budget.target <= draft.used or (is_paragraph and is_ample and draft.is_tail)
        ):
            return False
        if start - draft.end > self._reach:
            return False
        if is_enough and is_paragraph and not boundaries.refers_back(self._plain, start):
            draft.clean_end = draft.end, draft.used, draft.own
        tokens = self._measure(start, end)
        if tokens is not None and self._take(draft, start, end, tokens):
            return True
        if is_enough and (tokens is not None or is_ample or not is_paragraph):
            if is_paragraph and draft.clean_end[1] >= draft.used * (1 - _AMPLE):
                draft.end, draft.used, draft.own, draft.doubt = *draft.clean_end, 1
            return False
        if tokens is not None:
            if self._make_room(draft, start, end, tokens, is_whole):
                return True
            if is_whole:
                return False
        return self._split(draft, start, end, splitters)

    def _split(self, draft: _Draft, start: int, end: int, splitters: Sequence[Splitter], **_: bool) -> bool:
        if not splitters:
            return self._cut(draft, start, end)
        while start < end:
            stop = end if end - start <= self._window else self._boundary(start, start + self._window)
            for first, last in splitters[0](self._plain, start, stop):
                if not self._add(draft, first, last, splitters[1:], is_whole=False):
                    return False
            start = boundaries.after_gap(self._plain, stop, end)
        return True

    def _measure(self, start: int, end: int) -> int | None:
        """A part's tokens, or None if it is larger than any chunk. The tokenizer sees only enough to tell."""
        was_start, was_end, tokens = self._measured
        if start == was_start and (end == was_end or (tokens is None and end > was_end)):
            return tokens
        maximum, stop = self._budget.maximum, start + self._budget.maximum * _FIRST_LOOK + 64
        while stop < end and stop - start < 8 * self._reach and self._ruler.about(start, stop) <= maximum + _MARGIN:
            stop += stop - start
        tokens = None if stop < end else self._ruler.about(start, end)
        if tokens is not None and abs(tokens - maximum) <= _MARGIN:
            tokens = self._ruler.exact(start, end)
        self._measured = start, min(stop, end), None if tokens is None or tokens > maximum else tokens
        return self._measured[2]

    def _take(self, draft: _Draft, start: int, end: int, tokens: int) -> bool:
        gap = start - draft.end
        used, doubt = draft.used + tokens + (gap > 1) + gap // 16, draft.doubt + 2 + gap // 16
        if used - doubt > draft.limit:
            return False
        if draft.is_careful or used + 2 > draft.limit:
            used, doubt = self._ruler.exact(draft.start, end, draft.context), 0
        if used > draft.limit:
            return False
        self._window = self._reach
        draft.own += max(1, used - draft.used)
        draft.end, draft.used, draft.doubt = end, used, doubt
        if draft.before_heading is not None and self._block_at(end - 1).shape != "heading":
            draft.before_heading = None
        return True

    def _make_room(self, draft: _Draft, start: int, end: int, tokens: int, is_whole: bool) -> bool:
        """Take a part at the cost of the overlap; or, if it is the first and must stay whole, of the context."""
        if draft.start < draft.body:
            room = draft.limit - draft.own - tokens - self._ruler.count(draft.context) - 2
            index, span = bisect_right(self._ends, draft.body), (draft.start, draft.body)
            shorter = room > 0 and overlap_start(self._plain, self._blocks, index, span, room, self._ruler.exact)
            was = draft.start
            for first in dict.fromkeys((shorter or draft.body, draft.body)):
                self._restart(draft, first)
                if self._take(draft, start, end, tokens):
                    return True
            self._restart(draft, was)
        if is_whole and draft.end == draft.body:
            draft.limit = self._budget.maximum
            for room in (draft.limit - tokens, 0):
                self._restart(draft, draft.body, room)
                draft.is_careful = True
                if self._take(draft, start, end, tokens):
                    return True
        return False

    def _boundary(self, start: int, limit: int) -> int:
        """The last end of a word up to `limit`, unless that wastes most of the way; else of a character."""
        end = boundaries.word_end(self._plain, start, limit)
        return end if end > start + (limit - start) // 4 else boundaries.grapheme_end(self._plain, start, limit)

    def _cut(self, draft: _Draft, start: int, end: int) -> bool:
        """End the draft inside a run of text that has no better boundary than a word's."""
        goal = min(draft.limit, max(self._budget.target, draft.used + self._budget.minimum + 1))
        best, tokens = self._longest(draft, start, end, goal)
        if best > start:
            self._window = min(self._reach, max(1024, int(2 * self._characters_a_token * self._budget.maximum)))
            draft.own += tokens - draft.used
            draft.end, draft.used, draft.doubt, draft.before_heading = best, tokens, 0, None
            return best == end
        if draft.end == draft.body:
            self._take_one_character(draft, start, end)
        return False

    def _longest(self, draft: _Draft, start: int, end: int, goal: int) -> tuple[int, int]:
        """The last boundary at which the draft has at most `goal` tokens, or nearly the last; and those tokens."""
        best, best_tokens, beyond = start, draft.used, end + 1
        while goal - best_tokens > goal // 50:
            guess = best + int((goal - best_tokens) * self._characters_a_token * 0.99)
            guess = guess if guess < beyond else (best + beyond) // 2 if beyond <= end else end
            stop = end if guess == end else boundaries.word_end(self._plain, start, guess)
            if stop <= best and guess < end:
                # A word that would fit in the next chunk is not cut to fill this one.
                word = next(boundaries.words(self._plain, max(best, start), min(end, best + self._reach)), (0, 0))
                stop = word[1]
                if (best == start and draft.end == draft.body and stop >= beyond) or self._is_long(*word):
                    stop = boundaries.grapheme_end(self._plain, start, guess)
            elif stop < guess and guess - stop > self._budget.maximum:
                stop = boundaries.grapheme_end(self._plain, start, guess)
            if not best < stop < beyond or self._plain[stop - 1].isspace():
                break
            tokens = self._ruler.exact(draft.start, stop, draft.context)
            self._characters_a_token = max(0.2, (stop - start) / max(1, tokens - draft.used))
            best, best_tokens, beyond = (stop, tokens, beyond) if tokens <= goal else (best, best_tokens, stop)
        return best, best_tokens

    def _is_long(self, start: int, end: int) -> bool:
        return end - start > self._budget.maximum // 4 and self._measure(start, end) is None

    def _take_one_character(self, draft: _Draft, start: int, end: int) -> None:
        """The last resort: the overlap, the context and the indentation all give way."""
        text = self._plain
        start = boundaries.visible_from(text, start)
        stop = min(end, boundaries.grapheme_end(text, start, start))
        tokens = self._measure(start, stop)
        if tokens is None:
            what = f"the character {quoted(self._text[start:stop], 20)}"
            raise TooSmallError(f"{what} alone has more tokens than the maximum, {self._budget.maximum}", start)
        draft.start = draft.body = start
        draft.context, draft.used, draft.end = "", 0, start
        best, used = self._longest(draft, start, end, min(draft.limit, self._budget.target))
        draft.end, draft.used = (best, used) if best > start else (stop, tokens)
        draft.own, draft.doubt = draft.used, 0
