"""Atoms that say nearly the same, found in time that grows with the corpus and not with its square."""

import re
import zlib
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from atomc.build.projections.parts import BOOKKEEPING
from atomc.language.atom import Atom
from atomc.language.entry import AtomEntry
from atomc.language.syntax.tree import scalars
from atomc.support.diagnostics import Diagnostic, Related, diagnose
from atomc.support.text.prose import CJK

#: The share of their pairs of words that two atoms must have in common.
_ALIKE = 0.7
_FEWEST_WORDS = 8
# Alike atoms share most of their smallest hashes, so only those are indexed. The last two
# numbers bound the work when all atoms carry the same boilerplate.
_INDEXED = 16
_REMEMBERED = 24
_COMPARED = 4
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
_IGNORED = frozenset({*BOOKKEEPING, "source", "sources"})


def shingles(atom: Atom) -> bytes:
    """The sorted hashes of each two neighbouring words of an atom's content."""
    fields = (found for key, found in atom.by_key.items() if key not in _IGNORED and key not in atom.verbs)
    text = " ".join([scalar.content for field in chain.from_iterable(fields) for scalar in scalars(field.value)])
    words = " ".join(_WORD.findall(text.casefold())).encode().split()
    pairs = set(map(zlib.crc32, map(b" ".join, pairwise(words)))) if len(words) >= _FEWEST_WORDS else set()
    return array("I", sorted(pairs)).tobytes()


def check_duplicates(atoms: Iterable[tuple[AtomEntry, bytes]]) -> Iterator[Diagnostic]:
    """Each atom that is like an earlier one. A group of n gives n - 1 diagnostics."""
    originals: list[tuple[AtomEntry, memoryview]] = []
    index: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
    for entry, packed in atoms:
        hashes = memoryview(packed).cast("I")
        keys, own = hashes[:_INDEXED], set(hashes)
        for at, shared in Counter(chain.from_iterable(index.get(key, ()) for key in keys)).most_common(_COMPARED):
            other, theirs = originals[at]
            common = len(own.intersection(theirs)) if shared * 4 >= len(keys) and other.id != entry.id else 0
            if (share := common / (len(own) + len(theirs) - common)) >= _ALIKE:
                yield diagnose(
                    "near-duplicate",
                    f"`{entry.id}` has {share:.0%} of its wording in common with `{other.id}`",
                    entry.place,
                    atom=entry.id,
                    hint="merge them, or move what they share to an atom that both link to",
                    related=[Related(other.place, "the other atom is here")],
                )
                break
        else:
            for key in keys:
                index[key].append(len(originals))
            originals.append((entry, hashes))
