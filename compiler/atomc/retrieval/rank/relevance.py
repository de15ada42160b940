"""Which atoms a task is really about. A ranking always has a first; this says whether that is worth reading."""

import math

from atomc.retrieval.index import terms
from atomc.retrieval.store.database import Store

_CANDIDATES = 12
#: A hit must score this share of the best one.
_NEAR_THE_BEST = 0.35
#: The share of a task's weight that an atom must match, by whether it matches several words, and one in its head.
_ENOUGH = {(True, True): 0.25, (True, False): 0.55, (False, True): 0.45, (False, False): 0.75}
#: A word that no atom has may be the task's subject or only its setting, so it counts for this share of a rare one.
_UNKNOWN_WORD = 0.6
#: A long task has many words that no atom has, so beyond the weight of this many rare words, more count for nothing.
_LONGEST_TASK = 4


def direct_hits(store: Store, task: str, labels: list[list[str]]) -> list[str]:
    """The ids of the atoms that a task is about, best first."""
    words = terms.query_terms(task)
    with store.transaction():
        if not (live := store.live()) or not words:
            return []
        scores = {it.chunk: it.score for it in live.matches(words, labels, _CANDIDATES)}
        if not scores:
            return []
        size, total = live.chunk_count(), 0.0
        matched: dict[int, list[tuple[float, bool]]] = {chunk: [] for chunk in scores}
        for word in words:
            count, having = live.postings(word, list(scores))
            total += (weight := _weight(count, size))
            _, in_head = live.postings(word, list(having), in_head=True)
            for chunk in having:
                matched[chunk].append((weight, chunk in in_head))
        total = min(total, _LONGEST_TASK * _weight(1, size))
        good = [chunk for chunk in scores if _is_about(matched[chunk], total)]
        near = (chunk for chunk in good if scores[chunk] >= _NEAR_THE_BEST * scores[good[0]])
        return list(dict.fromkeys(live.chunk(chunk).document_id for chunk in near))


def _weight(count: int, size: int) -> float:
    return math.log(1 + (size + 1) / max(1, count)) * (1 if count else _UNKNOWN_WORD)


def _is_about(matched: list[tuple[float, bool]], total: float) -> bool:
    """`matched` has each word's weight, and whether it is in the atom's head: its name, id, tags or claim."""
    enough = _ENOUGH[len(matched) > 1, any(is_in_head for _, is_in_head in matched)]
    return sum(weight for weight, _ in matched) >= enough * total
