"""The terms of the word index, for texts and for queries.

FTS5's tokenizer folds case and Latin accents, and stems English. What it misses is indexed as *hidden terms*, in
columns of their own, and queried in the same form: the parts of CJK text and of `camelCase`, letters such as `ł` and
`ß`, words with optional or Indic marks, and identifiers such as `3.1.4`, `drain_tank` and `C++`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from atomc.support.text.prose import CJK, HUMP
from atomc.support.text.words import STOP_WORDS

#: Raise this when `hidden_terms` changes. The next `atomc index` then updates a store's terms in place.
VERSION = 2
LONGEST_QUERY = 20_000
_MAX_QUERY_TERMS = 64
_UNSPACED = CJK + "\u0e00-\u0eff\uac00-\ud7a3"
#: Hebrew points, and Arabic vowel marks and the tatweel: writers usually leave them out.
_OPTIONAL_MARKS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
_WORD = re.compile(
    rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff{_OPTIONAL_MARKS}])+"
)
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_FOLDED_MARK = re.compile(f"(?<=[a-z\u0370-\u03ffе])[\u0300-\u036f]+|[{_OPTIONAL_MARKS}]")
#: The letters that Unicode does not decompose.
_FOLDED_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ٱ": "ا"}
)
_IDENTIFIER = re.compile(r"(?<![^\W_])[^\W_]{1,40}+(?:(?:\\?(?:[._-]|::|__)[^\W_]{1,40}+)+|(?:\\?\+){2}|\\?#(?!\w))")
_HAS_IDENTIFIER = re.compile(r"[._:+#-](?:(?<=\S.)[\w+]|(?<=\w#))")
_SEPARATOR = re.compile(r"([._:-]+)")
#: FTS5 splits words at symbols and marks, but not at private-use characters. Those therefore stand in for them.
_PRIVATE_USE = 0xE000


def hidden_terms(text: str) -> str:
    """Return the terms of a text that FTS5 does not find by itself."""
    normal = text if text.isascii() else unicodedata.normalize("NFKC", text)
    terms = list(_identifiers(normal))
    if not text.isascii() or _HAS_HUMP.search(text):
        for found in _WORD.finditer(normal):
            word, (start, end) = found[0], found.span()
            if found[1]:
                terms += [*word, *map("".join, pairwise(word))]
                continue
            if not word.isascii() and (folded := _fold(word)) != word.lower():
                terms.append(folded)
            elif _HAS_UNSPACED.search(normal, max(0, start - 1), end + 1) or (normal != text and word not in text):
                terms.append(word)
            if _HAS_HUMP.search(word):
                terms += HUMP.split(word)
    return " ".join(terms)


def query_terms(query: str, version: int = VERSION) -> list[str]:
    """Return the terms to look for, in an index of this version.

    Stop words count only in a query that has no other words, and a long query keeps its most frequent terms.
    """
    query = unicodedata.normalize("NFKC", query[:LONGEST_QUERY])
    words = [_fold(word) if version > 1 and not word.isascii() else word.lower() for word in _words(query)]
    counts = Counter([word for word in words if word and word not in STOP_WORDS] or filter(None, words))
    counts.update(_identifiers(query))
    return sorted(counts, key=lambda term: (-counts[term], -min(len(term), 8)))[:_MAX_QUERY_TERMS]


def stems(query: str) -> list[str]:
    """Return the starts of a query's words, for finding them in lower-case text without the index."""
    words = [word[: max(4, len(word) - 2)] if word.isalpha() else word for word in query_terms(query)]
    return [*words, *(found[0].lower() for found in _IDENTIFIER.finditer(query[:LONGEST_QUERY]))]


def is_exact(term: str) -> bool:
    """Return whether a term is a name that only its own spelling matches, such as `3.1.4`, `drain_tank` or `E408`.

    A number alone is not, and nor are words that only hyphens join.
    """
    bare = term.replace(_as_one_token("-"), "")
    return is_identifier(bare) or (any(map(str.isdigit, bare)) and any(map(str.isalpha, bare)))


def is_identifier(term: str) -> bool:
    """Return whether a term is an exact identifier, whose parts are terms as well."""
    return any(_PRIVATE_USE <= ord(char) < _PRIVATE_USE + 128 for char in term)


def _words(text: str) -> Iterator[str]:
    for found in _WORD.finditer(text):
        word = found[0]
        if found[1] and len(word) > 1:
            yield from map("".join, pairwise(word))
        else:
            yield word
            if _HAS_HUMP.search(word):
                yield from HUMP.split(word)


def _identifiers(text: str) -> Iterator[str]:
    """Yield each identifier, and each two joined parts of a longer one, so that `a.b` finds `x.a.b`."""
    for found in _IDENTIFIER.finditer(text) if _HAS_IDENTIFIER.search(text) else ():
        identifier = found[0].replace("\\", "").lower()
        yield _as_one_token(identifier)
        if len(parts := _SEPARATOR.split(identifier)) > 3:
            yield from (_as_one_token("".join(parts[at : at + 3])) for at in range(0, len(parts) - 2, 2))


def _fold(word: str) -> str:
    bare = _FOLDED_MARK.sub("", unicodedata.normalize("NFKD", word.casefold()).translate(_FOLDED_LETTERS))
    return _as_one_token(unicodedata.normalize("NFC", bare))


def _as_one_token(term: str) -> str:
    return "".join([char if char.isalnum() else chr(_PRIVATE_USE + ord(char) % 0x1000) for char in term])
