"""Combining the word and vector rankings, and raising chunks whose neighbours rank well."""

from collections import defaultdict

from atomc.retrieval.store.records import Scored

#: At least this many chunks of each ranking are fused.
DEPTH = 50
_VECTOR_WEIGHT = 0.45
#: An answer often runs past the end of a chunk, so each chunk gains this share of its better neighbour's score.
_NEIGHBOUR_WEIGHT = 0.3


def fuse(lexical: list[Scored], vector: list[Scored]) -> list[Scored]:
    """Scale each ranking from 1 for its first to 0 for its last, and add them. A clear lead thus counts for more."""
    scores: dict[tuple[int, int], float] = defaultdict(float)
    for ranking, weight in ((lexical, 1 - _VECTOR_WEIGHT), (vector, _VECTOR_WEIGHT)):
        # A short ranking has every match, so its last chunk is still better than no match.
        floor = ranking[-1].score if len(ranking) >= DEPTH else min([0, *(it.score for it in ranking)])
        for chunk, document, score in ranking:
            scores[chunk, document] += weight * (score - floor) / (ranking[0].score - floor or 1)
    return sorted((Scored(*key, score) for key, score in scores.items()), key=lambda it: -it.score)


def boost_neighbours(ranking: list[Scored]) -> list[Scored]:
    lead = {(chunk, document): score - ranking[-1].score for chunk, document, score in ranking}
    boosted = []
    for chunk, document, score in ranking:
        best = max(lead.get((chunk - 1, document), 0), lead.get((chunk + 1, document), 0))
        boosted.append(Scored(chunk, document, score + _NEIGHBOUR_WEIGHT * best))
    return sorted(boosted, key=lambda it: -it.score)
