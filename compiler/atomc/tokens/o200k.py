"""The shipped tokenizer, o200k_base, made quick to start for little text and quick to run for much.

Its pattern always starts a new piece at a space that follows anything but white space. So a text's
count is the sum of the counts of its words, each with its space, and tiktoken need see a word only once.
"""

import binascii
import gzip
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import tiktoken

from atomc.config import DEFAULT_TOKENIZER
from atomc.tokens.openai import count_with

RANKS = Path(__file__).with_name("o200k_base.tiktoken.gz")

# How o200k_base splits text before merging. A test holds this equal to tiktoken's own definition.
_PREFIX = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERN = (
    rf"{_PREFIX}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_PREFIX}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

_WORD = re.compile(r"\s*+\S++(?:[^\S ]\s*+\S*+)*+|\s+")
_LONGEST_KEPT = 80
_MOST_KEPT = 150_000
#: Stands for the count of a word after which a space does not start a piece.
_IRREGULAR = 1 << 40


class _Counts(dict[str, int]):
    """Counts that are worked out when first asked for, in bounded memory."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count

    def __missing__(self, text: str) -> int:
        count = self._count(text)
        if len(text) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[text] = count
        return count


class O200k:
    name = DEFAULT_TOKENIZER

    def __init__(self) -> None:
        count = count_with(encoding())
        self._exact = _Counts(count)
        self._spaced = _Counts(lambda word: count(" " + word) if word and not word[-1].isspace() else _IRREGULAR)

    def count(self, text: str) -> int:
        words = text.split(" ")
        if len(words) == 1:
            return self._exact[text]
        inner = sum(map(self._spaced.__getitem__, words[1:-1]))
        if inner < _IRREGULAR and not words[0][-1:].isspace():
            return self._exact[words[0]] + inner + self._exact[" " + words[-1]]
        return sum(map(self._exact.__getitem__, _WORD.findall(text)))


class Excerpt:
    """Counts with only the tokens that occur in the text, which are all that merging looks up.

    That starts in a third of the time. When much text comes after all, it hands over to `whole`.
    """

    name = DEFAULT_TOKENIZER
    #: The work that it may do, in look-ups, and what making an encoding counts for.
    _ALLOWANCE = 400_000
    _REMAKING = 15_000

    def __init__(self, whole: Callable[[], Callable[[str], int]]) -> None:
        self._whole = whole
        self._table = {token: rank for rank, token in enumerate(_tokens())}
        self._ranks: dict[bytes, int] = {}
        self._seen: set[str] = set()
        self._left = self._ALLOWANCE
        self._count: Callable[[str], int] = len  # Right for the empty text, the only one that needs no token.

    def count(self, text: str) -> int:
        if self._left >= 0 and (words := set(_WORD.findall(text)) - self._seen):
            self._learn(words)
        return self._count(text)

    def _learn(self, words: set[str]) -> None:
        # Lone surrogates are replaced as tiktoken replaces them.
        spellings = [word.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode() for word in words]
        self._left -= self._REMAKING + sum(len(word) ** 2 // 2 for word in spellings)
        if self._left < 0:
            self._count = self._whole()
            return
        parts = {word[at:end] for word in spellings for end in range(len(word) + 1) for at in range(end)}
        for part in parts - self._ranks.keys():
            if (rank := self._table.get(binascii.b2a_base64(part, newline=False))) is not None:
                self._ranks[part] = rank
        self._seen |= words
        self._count = count_with(_encoding(self._ranks))


@cache
def encoding() -> tiktoken.Encoding:
    tokens = _tokens()
    return _encoding(dict(zip(map(binascii.a2b_base64, tokens), range(len(tokens)), strict=True)))


def _tokens() -> list[bytes]:
    # Each line is a token in base64 and its rank, which is also its line number.
    return gzip.decompress(RANKS.read_bytes()).split()[::2]


def _encoding(ranks: dict[bytes, int]) -> tiktoken.Encoding:
    return tiktoken.Encoding(DEFAULT_TOKENIZER, pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
