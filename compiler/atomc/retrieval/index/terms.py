"""Words as the lexical index sees them.

FTS5 folds case and accents, and stems English. It cannot part CJK or `camelCase`, so those parts
are indexed in a column of their own, and asked for in the same way.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from atomc.support.text.prose import CJK, HUMP
from atomc.support.text.words import STOP_WORDS

_UNSPACED = CJK + "\u0e00-\u0eff\uac00-\ud7a3"
_RUN = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff])+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_MOST_TERMS = 64
LONGEST_QUERY = 20_000


def hidden_terms(text: str) -> str:
    """The terms in a text that FTS5 would not find by itself."""
    usual = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if usual == text and not _HAS_HUMP.search(text) and (text.isascii() or not _HAS_UNSPACED.search(text)):
        return ""
    terms: list[str] = []
    for run in _RUN.finditer(usual):
        start, end = run.span()
        if run[1]:
            terms += [*run[1], *map("".join, pairwise(run[1]))]
            continue
        if _HAS_UNSPACED.search(usual, max(0, start - 1), end + 1) or (usual != text and run[0] not in text):
            terms.append(run[0])
        terms += HUMP.split(run[0]) if _HAS_HUMP.search(run[0]) else ()
    return " ".join(terms)


def words_of(text: str) -> Iterator[str]:
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text)):
        if run[1]:
            yield from map("".join, pairwise(run[1])) if run[1][1:] else run[1]
        else:
            yield run[0].lower()
            yield from map(str.lower, HUMP.split(run[0])) if _HAS_HUMP.search(run[0]) else ()


def query_terms(query: str) -> list[str]:
    """What to look for. Common words count only in a query that has no others, and a long one keeps its most used."""
    words = [*words_of(query[:LONGEST_QUERY])]
    counts = Counter([word for word in words if word not in STOP_WORDS] or words)
    return sorted(counts, key=lambda word: (-counts[word], -min(len(word), 8)))[:_MOST_TERMS]
